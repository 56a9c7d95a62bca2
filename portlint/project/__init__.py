"""Finds a project's contract, settings and first-party files."""
