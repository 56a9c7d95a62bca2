"""Groups diagnostics, so that one undeclared value, or one cause, reads as one problem."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from portlint.model.records import Cause, Finding, Site
from portlint.model.results import Diagnostic, ProjectReport
from portlint.report.paths import file_and_line


class Problem(NamedTuple):
    """The first diagnostic of a group, and the others."""

    first: Diagnostic
    elsewhere: list[Diagnostic]

    @property
    def items(self) -> list[Diagnostic]:
        return [self.first, *self.elsewhere]

    @property
    def cause(self) -> Cause | None:
        """The cause that they share, unless it stands on their only line."""
        return _cause_of(self.first) if any(map(cause_apart, self.items)) else None


def cause_apart(item: Diagnostic | Finding) -> Cause | None:
    """Its cause, if that is on another line."""
    return item.cause if item.cause and item.cause.site[:2] != item.site[:2] else None


def _cause_of(item: Diagnostic) -> Cause | None:
    """Its cause, if an edit there is what settles it. Other rules are settled in the contract."""
    return item.cause if item.rule.endswith(".dynamic") else None


def problems(project: ProjectReport, severity: str) -> list[Problem]:
    """The project's problems of one severity, in the order of their first sites."""
    groups: dict[Hashable, Problem] = {}
    for item in project.diagnostics:
        if item.severity == severity:
            cause = _cause_of(item)
            key = (item.rule, cause.site[:2]) if cause else (item.rule, item.value, item.why)
            problem = groups.setdefault(key, Problem(item, []))
            if problem.first is not item:
                problem.elsewhere.append(item)
    return list(groups.values())


def distinct_lines(items: Iterable[Diagnostic]) -> list[Site]:
    return list({item.site[:2]: item.site for item in items}.values())


def listed(project: ProjectReport, items: list[Diagnostic], most: int) -> tuple[list[str], int]:
    """The first few distinct `file:line` of the diagnostics, and how many more there are."""
    lines = distinct_lines(items)
    return [file_and_line(project, site) for site in lines[:most]], len(lines[most:])
