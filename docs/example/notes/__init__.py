"""Turns free-text notes into structured records."""
