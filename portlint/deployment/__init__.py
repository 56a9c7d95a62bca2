"""Reads the files that build, configure and start a project. Nothing in them is run."""
