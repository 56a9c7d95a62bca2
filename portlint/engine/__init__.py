"""Runs the analysis over a project's files, with workers and caches."""
