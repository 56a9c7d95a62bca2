"""Separates browser code from server code, in a project that holds both."""
