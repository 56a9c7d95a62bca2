"""The review for a pull request comment."""

from collections.abc import Iterator, Sequence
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
from portlint.report.markdown import code, prose
from portlint.report.safe import without_ci_commands

# GitHub refuses a comment of more than 65,536 characters. Each list gets a
# share of its own, so that a thousand removals cannot crowd out one silence.
_CHARACTERS_A_LIST = 5_000
_WIDEST_ITEM = 100


def render(review: Review) -> str:
    lines = [f"**portlint diff: {tally(review)}** {prose(scope(review))}"]
    lines += _section("Before you deploy", list(map(prose, review.deployment)))
    for verdict, changes in groupby(rows(review), lambda change: change.verdict):
        lines += _section(f"{verdict.capitalize()}: {VERDICTS[verdict]}", list(map(_item, changes)))
    lines += _section("Notes", list(map(prose, notes(review))))
    headings, *sizes = size_table(review, "→")
    if is_eventful(review) and (moved := [row for row in sizes if "→" in "".join(row)]):
        ruler = ("---", *["--:"] * (len(headings) - 1))
        lines += ["", *(f"| {' | '.join(row)} |" for row in (headings, ruler, *moved))]
    return without_ci_commands("\n".join(lines) + "\n")


def _section(heading: str, items: Sequence[str]) -> list[str]:
    return ["", f"### {heading}", "", *_bullets(items)] if items else []


def _item(change: Change) -> str:
    head = f"{prose(change.kind)} {code(change.value)} {prose(whereabouts(change))}"
    detail = prose(change.detail)
    if len(head) + len(detail) > _WIDEST_ITEM and detail:
        return f"{head}\n  - {detail}"
    return f"{head} ({detail})" if detail else head


def _bullets(items: Sequence[str]) -> Iterator[str]:
    room = _CHARACTERS_A_LIST
    for number, item in enumerate(items):
        room -= len(item) + len("- \n")
        if room < 0:
            yield f"- and {len(items) - number} more: see `portlint diff --format json`"
            return
        yield f"- {item}"
