"""Follows a start command through the scripts and servers that it leads to."""
