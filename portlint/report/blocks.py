"""The parts of the text report that a check prints: problems, sizes and remarks."""

from collections.abc import Iterable, Iterator

from portlint.model.records import Step
from portlint.model.results import Diagnostic, ProjectReport
from portlint.model.spelling import counted
from portlint.report.excerpt import excerpt, gutter_width
from portlint.report.layout import Line, Span, paragraph
from portlint.report.paths import file_and_line, from_cwd, position
from portlint.report.problems import Problem, distinct_lines, listed
from portlint.report.safe import printable
from portlint.report.sources import Sources
from portlint.report.wording import CAUSES, SIZE_HEADINGS, size_rows

_STYLES = {"note": "bold cyan", "warning": "bold yellow", "error": "bold red"}
_MOST_SITES = 24
_MOST_SITES_BRIEFLY = 2


class Blocks:
    """One project's problems, at three lengths. A problem with a cause stands at the cause."""

    def __init__(self, project: ProjectReport, width: int | None) -> None:
        self.project = project
        self._width = width
        self._sources = Sources(project)

    def brief(self, problem: Problem) -> Iterator[Line]:
        yield from self._opening(problem, "  ")
        yield from self._sites(problem, "  ", _MOST_SITES_BRIEFLY)
        yield from self._help(problem.first)

    def full(self, problem: Problem) -> Iterator[Line]:
        indent = _indent(problem)
        yield from self._opening(problem, indent)
        yield from self._excerpt(problem)
        if not problem.cause:
            yield from trace(self.project, problem.first.trace, f"{indent} = ", self._width)
        yield from self._sites(problem, indent, _MOST_SITES)
        yield from self._help(problem.first)

    def exhaustive(self, problem: Problem) -> Iterator[Line]:
        """Every site on a line of its own, with its trace, and its message if that differs."""
        first, indent = problem.first, _indent(problem)
        yield from self._opening(problem, indent)
        yield from self._excerpt(problem)
        if not problem.cause:
            yield from trace(self.project, first.trace, f"{indent} = ", self._width)
        for item in problem.items if problem.cause else problem.elsewhere:
            why = "" if item.why == first.why else f": {printable(item.why)}"
            site = Span(position(self.project, item.site) + why)
            yield from paragraph(Span(f"{indent} + ", "blue"), site, self._width)
            yield from trace(self.project, item.trace, f"{indent}   = ", self._width)
        yield from self._help(first)

    def _opening(self, problem: Problem, indent: str) -> Iterator[Line]:
        item, sites = problem.first, len(distinct_lines(problem.items))
        label = Span(f"{item.severity}[{printable(item.rule)}]: ", _STYLES[item.severity])
        count = f" ({counted(sites, 'site')})" if sites > 1 else ""
        yield from paragraph(label, Span(printable(item.why) + count, "bold"), self._width)
        arrow = Span(f"{indent}--> ", "blue")
        if cause := problem.cause:
            place = f"{position(self.project, cause.site)}: {CAUSES[cause.kind]}"
            yield from paragraph(arrow, Span(place), self._width)
        else:
            yield arrow, Span(position(self.project, item.site))

    def _excerpt(self, problem: Problem) -> Iterator[Line]:
        item = problem.first
        # A file that was not analysed has no findings to show where its secrets are.
        if item.severity != "note" and not item.rule.startswith("source."):
            site = (problem.cause or item).site
            yield from excerpt(self._sources, site, _STYLES[item.severity], self._width)

    def _sites(self, problem: Problem, indent: str, most: int) -> Iterator[Line]:
        first = problem.first
        others = [each for each in problem.elsewhere if each.site[:2] != first.site[:2]]
        places, more = listed(self.project, problem.items if problem.cause else others, most)
        if places:
            hint = " (`--all` lists them)" if most == _MOST_SITES else ""
            rest = f" and {more:,} more{hint}" if more else ""
            text = f"{'used' if problem.cause else 'also'} at {', '.join(places)}{rest}"
            yield from paragraph(Span(f"{indent} + ", "blue"), Span(text), self._width)

    def _help(self, item: Diagnostic) -> Iterator[Line]:
        if item.help:
            label = Span("help: ", "bold green")
            yield from paragraph(label, Span(printable(item.help)), self._width)


def _indent(problem: Problem) -> str:
    return " " * gutter_width((problem.cause or problem.first).site)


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


def remarks(texts: Iterable[str], width: int | None) -> Iterator[Line]:
    for text in texts:
        yield from paragraph(Span("  - ", "blue"), Span(printable(text)), width)


def title(project: ProjectReport, file: str) -> Line:
    return (Span(printable(from_cwd(project, file)), "bold underline"),)
