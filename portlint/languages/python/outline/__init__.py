"""Cuts a file into units and lists their words, with `ast`."""
