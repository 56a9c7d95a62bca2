"""Turns one unit into a graph, with libcst."""
