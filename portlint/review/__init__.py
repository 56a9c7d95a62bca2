"""Compares two versions of a project: which assumptions were deleted, and which only declared."""

from portlint.review.compare import compare
from portlint.review.records import VERDICTS, Review

__all__ = ["VERDICTS", "Review", "compare"]
