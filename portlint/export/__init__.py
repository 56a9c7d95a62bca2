"""Turns a contract into deployment configuration."""
