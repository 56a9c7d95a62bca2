"""What libraries do, as TOML rows."""
