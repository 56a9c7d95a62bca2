"""GitHub Actions annotations, then the text report: a step shows only ten of each level."""

from collections.abc import Iterator

from portlint.model.results import Diagnostic, ProjectReport, Report
from portlint.report import Detail, text
from portlint.report.paths import file_and_line, from_repository
from portlint.report.problems import cause_apart, problems
from portlint.report.safe import printable
from portlint.report.wording import CAUSES

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(report: Report, detail: Detail) -> str:
    annotations = "".join(_annotation(report, *pair) for pair in _distinct_first(report))
    return annotations + text.render(report, "check", detail)


def _distinct_first(report: Report) -> Iterator[tuple[ProjectReport, Diagnostic]]:
    """Each problem once before any repeat, so that one value cannot use up the ten."""
    repeats = []
    for project in report.projects:
        for severity in _COMMANDS:
            for first, elsewhere in problems(project, severity):
                yield project, first
                repeats += [(project, item) for item in elsewhere]
    yield from repeats


def _annotation(report: Report, project: ProjectReport, item: Diagnostic) -> str:
    site = item.site
    properties = {
        "title": f"portlint {item.rule}",
        "file": printable(from_repository(report, project, site.file)),
        "line": site.line,
        "endLine": site.end_line,
    }
    if site.line == site.end_line:  # GitHub refuses columns on a stretch of lines.
        properties |= {"col": site.column, "endColumn": site.end_column}
    lines = [item.why, *(f"{file_and_line(project, at)}: {note}" for at, note in item.trace)]
    if cause := cause_apart(item):
        lines.append(f"{file_and_line(project, cause.site)}: {CAUSES[cause.kind]}")
    if item.help:
        lines.append(f"help: {item.help}")
    message = "%0A".join(printable(line).replace("%", "%25") for line in lines)
    settings = ",".join(f"{name}={_escape(str(value))}" for name, value in properties.items())
    return f"::{_COMMANDS[item.severity]} {settings}::{message}\n"


def _escape(value: str) -> str:
    return value.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
