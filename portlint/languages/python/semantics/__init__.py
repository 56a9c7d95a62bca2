"""What Python's imports, operators and built-ins evaluate to."""
