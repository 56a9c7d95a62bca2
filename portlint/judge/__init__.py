"""Turns findings into diagnostics."""
