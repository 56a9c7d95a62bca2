"""`triage`: puts ambiguous diagnostics to a model."""
