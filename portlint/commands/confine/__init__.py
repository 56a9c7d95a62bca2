"""What a program needs, and what must stay writable for it. `export` and `run` share this."""
