"""Portlint's jobs as functions: the stages joined up, with no output."""
