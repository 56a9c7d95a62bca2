"""Everything that a rule module may import."""
