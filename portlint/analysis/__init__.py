"""Evaluates the IR on demand and hands resolved events to the rules."""
