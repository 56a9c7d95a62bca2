"""Hosts and ports."""
