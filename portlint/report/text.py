"""The report for people: problems for `check`, the inventory for `scan`, sites for `why`."""

from collections.abc import Iterator

from portlint.model.results import ProjectReport, Report
from portlint.model.spelling import counted
from portlint.report import View
from portlint.report.blocks import problem_blocks, remarks, size_table
from portlint.report.inventory import inventory, sites_with_traces
from portlint.report.layout import BLANK, Line, Span, paragraph, plain
from portlint.report.paths import from_cwd
from portlint.report.safe import printable
from portlint.report.wording import next_steps, scope, verdict


def render(report: Report, view: View) -> str:
    return plain(lines(report, view, None))


def lines(report: Report, view: View, width: int | None) -> Iterator[Line]:
    """The report, wrapped to `width` if there is one."""
    return _check(report, width) if view == "check" else _findings(report, view, width)


def _check(report: Report, width: int | None) -> Iterator[Line]:
    for project in report.projects:
        yield from problem_blocks(project, width)
    for project in report.projects:
        if project.sizes:
            yield from _title(project, project.contract or ".")
            yield from size_table(project, width)
        yield from remarks(project, width)
        if project.sizes or project.remarks:
            yield BLANK
    style = "bold red" if report.status else "bold green"
    yield from paragraph(Span(""), Span(verdict(report), style), width)
    for step in next_steps(report):
        yield from paragraph(Span(""), Span(printable(step)), width)


def _findings(report: Report, view: View, width: int | None) -> Iterator[Line]:
    for project in report.projects:
        if len(report.projects) > 1 and project.findings:
            yield from _title(project, ".")
        yield from (inventory if view == "scan" else sites_with_traces)(project, width)
        yield from problem_blocks(project, width)
        yield from remarks(project, width)
    total = sum(len(project.findings) for project in report.projects)
    found = counted(total, "finding" if view == "scan" else "site")
    opening = "Incomplete: " if report.status == 2 else ""
    yield from paragraph(Span(""), Span(f"{opening}{found} in {scope(report)}.", "bold"), width)


def _title(project: ProjectReport, file: str) -> Iterator[Line]:
    yield (Span(printable(from_cwd(project, file)), "bold underline"),)
