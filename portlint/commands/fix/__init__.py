"""`check --fix`: sends direct clock and random calls through the contract's providers."""
