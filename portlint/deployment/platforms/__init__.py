"""Turns the files of each platform into the containers and processes that they run."""
