"""The report for a pull request comment or a CI summary page."""

import re
from collections.abc import Iterable, Iterator

from portlint.model.results import ProjectReport, Report
from portlint.model.spelling import counted, first_few
from portlint.report.paths import file_and_line, from_cwd
from portlint.report.problems import Problem, listed, problems
from portlint.report.safe import printable, without_ci_commands
from portlint.report.wording import CAUSES, SIZE_HEADINGS, next_steps, size_rows, verdict

# GitHub refuses a comment of more than 65,536 characters, and drops a step summary over 1 MiB.
_MOST_CHARACTERS = 50_000
_MOST_SITES = 24
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#$!]")
# Code hosts turn these words into links and notifications however they are escaped.
_LINKABLE = re.compile(r"(?<!\S)(\S*?(?:@|://|www\.|#\d)\S*)")


def render(report: Report) -> str:
    lines = ["## portlint", "", f"**{verdict(report)}**", ""]
    items = [
        _item(project, problem)
        for severity in ("error", "warning", "note")
        for project in report.projects
        for problem in problems(project, severity)
    ]
    if items:
        lines += [*_as_many_as_fit(items), ""]
    for project in report.projects:
        lines += _summary(project)
    if steps := next_steps(report):
        lines += [" ".join(map(prose, steps)), ""]
    return without_ci_commands("\n".join(lines))


def code(text: str) -> str:
    """`text` as a code span that nothing in it can close."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """A message as Markdown: what it has in backticks is code, and nothing else is markup."""
    pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", printable(text))
    return "".join(code(piece) if n % 2 else _literal(piece) for n, piece in enumerate(pieces))


def _literal(text: str) -> str:
    pieces = _LINKABLE.split(text)
    # The spaces keep a word's backticks from running into those of the span next to it.
    return "".join(
        f" {code(piece)} " if n % 2 else _SPECIAL.sub(r"\\\g<0>", piece)
        for n, piece in enumerate(pieces)
    )


def _item(project: ProjectReport, problem: Problem) -> str:
    item = problem.first
    places, more = listed(project, problem.items, _MOST_SITES)
    lines = [
        f"- **{item.severity}** {code(item.rule)}: {prose(item.why)}",
        f"  - at {', '.join(map(code, places))}" + (f" and {more:,} more" if more else ""),
        *(f"  - {code(file_and_line(project, site))}: {prose(note)}" for site, note in item.trace),
    ]
    if cause := problem.cause:
        lines.append(f"  - cause: {code(file_and_line(project, cause.site))}: {CAUSES[cause.kind]}")
    if others := list(dict.fromkeys(each.value for each in problem.items))[1:]:
        lines.append(f"  - other values: {first_few(map(code, others), _MOST_SITES)}")
    if item.help:
        lines.append(f"  - help: {prose(item.help)}")
    return "\n".join(lines)


def _as_many_as_fit(items: list[str]) -> Iterator[str]:
    room = _MOST_CHARACTERS
    for number, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            yield f"- and {counted(len(items) - number, 'more problem')}: see the text report"
            return
        yield item


def _summary(project: ProjectReport) -> Iterator[str]:
    if project.sizes:
        yield from (f"### {code(from_cwd(project, project.contract or '.'))}", "")
        yield _row(SIZE_HEADINGS)
        yield _row(["---", *["--:"] * (len(SIZE_HEADINGS) - 1)])
        yield from map(_row, size_rows(project))
        yield ""
    for remark in project.remarks:
        yield from (f"Note: {prose(remark)}", "")


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
