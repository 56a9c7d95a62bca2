"""The report for people."""

from collections.abc import Iterator

from portlint.report import View, concise
from portlint.report.layout import Line, Span, plain
from portlint.report.wording import verdict
from portlint.results import Report


def render(report: Report, view: View) -> str:
    return plain(lines(report, view, None))


def lines(report: Report, view: View, width: int | None) -> Iterator[Line]:
    yield (Span(concise.render(report) + verdict(report)),)
