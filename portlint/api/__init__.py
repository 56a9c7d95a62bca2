"""Everything that a rule module may import."""

from portlint.api.rules import (
    Directive,
    Problem,
    Survey,
    about_entry,
    comment_for,
    project_rule,
    rule,
    undeclared,
)
from portlint.contract import DYNAMIC, Change, Contract, Entry, uses
from portlint.records import Finding, Site, Step

__all__ = [
    "DYNAMIC",
    "Change",
    "Contract",
    "Directive",
    "Entry",
    "Finding",
    "Problem",
    "Site",
    "Step",
    "Survey",
    "about_entry",
    "comment_for",
    "project_rule",
    "rule",
    "undeclared",
    "uses",
]
