"""Rules that hold the deployment files against the code and the contract."""
