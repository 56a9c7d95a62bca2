"""Groups diagnostics, so that one undeclared value at twenty sites reads as one problem."""

from typing import NamedTuple

from portlint.model.results import Diagnostic, ProjectReport
from portlint.report.paths import file_and_line

_MOST_SITES_LISTED = 24


class Problem(NamedTuple):
    """The first diagnostic of a group, and the others."""

    first: Diagnostic
    elsewhere: list[Diagnostic]


def problems(project: ProjectReport, severity: str) -> list[Problem]:
    """The project's problems of one severity, in the order of their first sites."""
    groups: dict[tuple[str, str, str], Problem] = {}
    for item in project.diagnostics:
        if item.severity == severity:
            problem = groups.setdefault((item.rule, item.value, item.why), Problem(item, []))
            if problem.first is not item:
                problem.elsewhere.append(item)
    return list(groups.values())


def listed(project: ProjectReport, items: list[Diagnostic]) -> tuple[list[str], int]:
    """The first few distinct `file:line` of the diagnostics, and how many more there are."""
    lines = list({(item.site.file, item.site.line): item.site for item in items}.values())
    shown = lines[:_MOST_SITES_LISTED]
    return [file_and_line(project, site) for site in shown], len(lines) - len(shown)
