"""Model triage and the gates around it."""
