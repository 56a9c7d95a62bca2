"""Loads the built-in rules and plug-ins."""
