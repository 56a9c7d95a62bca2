"""`check` and `scan`, on which the other commands build."""
