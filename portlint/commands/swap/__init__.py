"""`swap`: runs a command under two profiles, and compares the results."""
