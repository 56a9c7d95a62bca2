"""The clock and randomness."""
