"""Reads, matches and edits runtime.contract.json."""
