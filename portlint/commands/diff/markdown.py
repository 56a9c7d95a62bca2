"""The review for a pull request comment."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from portlint.commands.diff.records import VERDICTS, Change, Review
from portlint.commands.diff.wording import rows, scope, size_table, tally, whereabouts
from portlint.report.markdown import code, prose
from portlint.report.safe import without_ci_commands

# GitHub refuses a comment of more than 65,536 characters. Each verdict, and the remarks, get a
# share of their own, so that a thousand removals cannot crowd out one silence.
_CHARACTERS_A_LIST = 6_000
_WIDEST_ITEM = 100


def render(review: Review) -> str:
    lines = ["## portlint diff", "", f"**{tally(review)}** {prose(scope(review))}", ""]
    headings, *sizes = size_table(review, "→")
    ruler = ("---", *["--:"] * (len(headings) - 1))
    lines += [f"| {' | '.join(row)} |" for row in (headings, ruler, *sizes)]
    for verdict, changes in groupby(rows(review), lambda change: change.verdict):
        lines += ["", f"### {verdict.capitalize()}: {VERDICTS[verdict]}", ""]
        lines += _bullets([_item(change) for change in changes])
    if review.remarks:
        lines += ["", "### Notes", "", *_bullets([prose(remark) for remark in review.remarks])]
    return without_ci_commands("\n".join(lines) + "\n")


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
            yield f"- and {len(items) - number} more: see `portlint diff`"
            return
        yield f"- {item}"
