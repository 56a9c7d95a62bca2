"""Compares two versions of a project."""
