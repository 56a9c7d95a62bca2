"""`init` and `update`."""
