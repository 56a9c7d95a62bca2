"""Turns findings into diagnostics."""

from portlint.judge.fixes import changes_for, with_fixes
from portlint.judge.severities import Severities, at_least, require_known
from portlint.judge.sizes import measure
from portlint.judge.verdict import Surroundings, Verdict, judge

__all__ = [
    "Severities",
    "Surroundings",
    "Verdict",
    "at_least",
    "changes_for",
    "judge",
    "measure",
    "require_known",
    "with_fixes",
]
