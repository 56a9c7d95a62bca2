"""The review for a terminal."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

from portlint.commands.diff.records import VERDICTS, Change, Review
from portlint.commands.diff.wording import (
    is_eventful,
    notes,
    rows,
    scope,
    size_table,
    tally,
    whereabouts,
)
from portlint.report.safe import printable, without_ci_commands

WIDTH = 100
"""For a file or a pipe."""

_KIND_COLUMN = 6


def render(review: Review, width: int = WIDTH) -> str:
    return without_ci_commands("".join(f"{line.rstrip()}\n" for line in _lines(review, width)))


def _lines(review: Review, width: int) -> Iterator[str]:
    if is_eventful(review):
        yield from _details(review, width)
    else:
        yield printable(f"{tally(review)} {scope(review)}")
    for note in notes(review):
        yield from _wrap(note, width, "  - ", "    ")


def _details(review: Review, width: int) -> Iterator[str]:
    yield from (*_wrap(scope(review), width, "", ""), "")
    table = size_table(review, "->")
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for kind, *cells in table:
        numbers = "".join(cell.rjust(n + 3) for cell, n in zip(cells, widths[1:], strict=True))
        yield f"  {kind:{_KIND_COLUMN}}{numbers}"
    for verdict, group in groupby(rows(review), lambda change: change.verdict):
        changes = list(group)
        column = min(max(len(change.value) for change in changes), width // 4)
        yield from ("", f"{verdict}: {VERDICTS[verdict]}")
        for change in changes:
            yield from _row(change, column, width)
    yield from ("", *_wrap(tally(review), width, "", ""))


def _row(change: Change, column: int, width: int) -> Iterator[str]:
    """One line if it fits, or else the value and its places with the detail below."""
    label = f"{change.kind:{_KIND_COLUMN}}  {change.value:{column}}  "
    longer, shorter = (label + whereabouts(change, most).replace("`", "") for most in (2, 1))
    head = longer if len(longer) + 2 <= width else shorter
    whole = f"{head} ({change.detail})" if change.detail else head
    indent = " " * (_KIND_COLUMN + 6)
    if len(printable(whole)) + 2 <= width:
        yield f"  {printable(whole)}"
    else:
        yield from _wrap(head, width, "  ", indent)
        yield from _wrap(change.detail, width, indent, indent)


def _wrap(text: str, width: int, first: str, rest: str) -> list[str]:
    """Paths and names are never broken, so that they can be copied."""
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
