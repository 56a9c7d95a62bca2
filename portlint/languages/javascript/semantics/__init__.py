"""What JavaScript's imports, operators and built-ins evaluate to."""
