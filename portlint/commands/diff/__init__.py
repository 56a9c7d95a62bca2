"""Compares two versions of a project: which assumptions were deleted, and which only declared."""

from portlint.commands.diff.compare import compare
from portlint.commands.diff.records import VERDICTS, Review

__all__ = ["VERDICTS", "Review", "compare"]
