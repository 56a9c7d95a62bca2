"""What an expression may be, and where it came from."""
