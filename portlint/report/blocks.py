"""The parts of the text report that a check prints: problems, sizes and remarks."""

from collections.abc import Iterable, Iterator

from portlint.model.records import Step
from portlint.model.results import ProjectReport
from portlint.report.excerpt import excerpt, gutter_width
from portlint.report.layout import BLANK, Line, Span, paragraph
from portlint.report.paths import file_and_line, position
from portlint.report.problems import Problem, listed, problems
from portlint.report.safe import printable
from portlint.report.sources import Sources
from portlint.report.wording import SIZE_HEADINGS, size_rows

# In the order of printing: errors come last, where a terminal or a CI log leaves the reader.
_STYLES = {"note": "bold cyan", "warning": "bold yellow", "error": "bold red"}


def problem_blocks(project: ProjectReport, width: int | None) -> Iterator[Line]:
    sources = Sources(project)
    for severity in _STYLES:
        for problem in problems(project, severity):
            yield from _block(project, problem, sources, width)
            yield BLANK


def _block(
    project: ProjectReport, problem: Problem, sources: Sources, width: int | None
) -> Iterator[Line]:
    item = problem.first
    style = _STYLES[item.severity]
    indent = " " * gutter_width(item.site)
    label = Span(f"{item.severity}[{printable(item.rule)}]: ", style)
    yield from paragraph(label, Span(printable(item.why), "bold"), width)
    yield Span(f"{indent}--> ", "blue"), Span(position(project, item.site))
    # A file that was not analysed has no findings to show where its secrets are.
    if item.severity != "note" and not item.rule.startswith("source."):
        yield from excerpt(sources, item.site, style, width)
    yield from trace(project, item.trace, f"{indent} = ", width)
    if problem.elsewhere:
        places, more = listed(project, problem.elsewhere)
        rest = f" and {more:,} more (--format concise lists them all)" if more else ""
        also = Span(f"also at {', '.join(places)}{rest}")
        yield from paragraph(Span(f"{indent} + ", "blue"), also, width)
    if item.help:
        yield from paragraph(Span("help: ", "bold green"), Span(printable(item.help)), width)


def trace(
    project: ProjectReport, steps: Iterable[Step], bullet: str, width: int | None
) -> Iterator[Line]:
    for site, note in steps:
        step = Span(f"{file_and_line(project, site)}: {printable(note)}")
        yield from paragraph(Span(bullet, "blue"), step, width)


def size_table(project: ProjectReport, width: int | None) -> Iterator[Line]:
    """One row a kind. A terminal too narrow for the table gets a phrase a kind."""
    rows = size_rows(project)
    widths = [max(map(len, column)) for column in zip(SIZE_HEADINGS, *rows, strict=True)]
    if width is not None and sum(widths) + 2 * len(widths) > width:
        for kind, *cells in rows:
            pairs = zip(cells, SIZE_HEADINGS[1:], strict=True)
            phrase = ", ".join(f"{cell} {name}" for cell, name in pairs if cell != "0")
            yield from paragraph(Span(f"  {kind}: "), Span(phrase or "none"), width)
        return
    for kind, *cells in (SIZE_HEADINGS, *rows):
        numbers = "".join(cell.rjust(n + 2) for cell, n in zip(cells, widths[1:], strict=True))
        yield Span(f"  {kind:{widths[0]}}"), Span(numbers, "" if kind else "dim")


def remarks(project: ProjectReport, width: int | None) -> Iterator[Line]:
    for remark in project.remarks:
        yield from paragraph(Span("  - ", "blue"), Span(printable(remark)), width)
