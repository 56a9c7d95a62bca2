"""The report for people: problems for `check`, the inventory for `scan`, sites for `why`."""

from collections.abc import Iterator

from portlint.model.results import Report
from portlint.model.spelling import counted
from portlint.report import Detail, View, check
from portlint.report.blocks import Blocks, remarks, title
from portlint.report.inventory import blind_spots, inventory, sites_of_values
from portlint.report.layout import BLANK, Line, Span, paragraph, plain
from portlint.report.problems import problems
from portlint.report.wording import LEVELS, scope

_LISTINGS = {"scan": inventory, "why": sites_of_values, "unresolved": blind_spots}


def render(report: Report, view: View, detail: Detail = "brief") -> str:
    return plain(lines(report, view, None, detail))


def lines(
    report: Report, view: View, width: int | None, detail: Detail = "brief"
) -> Iterator[Line]:
    """The report, wrapped to `width` if there is one."""
    return check.lines(report, width, detail) if view == "check" else _findings(report, view, width)


def _findings(report: Report, view: View, width: int | None) -> Iterator[Line]:
    for project in report.projects:
        if len(report.projects) > 1 and project.findings:
            yield title(project, ".")
        yield from _LISTINGS[view](project, width)
        blocks = Blocks(project, width)
        for severity in LEVELS:
            for problem in problems(project, severity):
                yield from (*blocks.full(problem), BLANK)
        yield from remarks(project.remarks, width)
    total = sum(len(project.findings) for project in report.projects)
    found = counted(total, "finding" if view == "scan" else "site")
    opening = "Incomplete: " if report.status == 2 else ""
    yield from paragraph(Span(""), Span(f"{opening}{found} in {scope(report)}.", "bold"), width)
