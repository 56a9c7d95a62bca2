"""Turns a file into a graph."""
