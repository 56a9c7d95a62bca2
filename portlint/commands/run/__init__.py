"""Holds a running program to its contract."""
