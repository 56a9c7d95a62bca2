"""File writes."""
