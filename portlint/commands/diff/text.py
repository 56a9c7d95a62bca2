"""The review for a terminal."""

from collections.abc import Iterator
from itertools import groupby

from portlint.commands.diff.records import VERDICTS, Review
from portlint.commands.diff.wording import HEADINGS, scope, size_rows, tally, whereabouts
from portlint.report.safe import printable

_WIDEST_ALIGNED_VALUE = 40


def render(review: Review) -> str:
    return "".join(f"{printable(line).rstrip()}\n" for line in _lines(review))


def _lines(review: Review) -> Iterator[str]:
    yield from (scope(review), "")
    rows = [HEADINGS, *size_rows(review, "->")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for kind, *cells in rows:
        numbers = "".join(cell.rjust(n + 3) for cell, n in zip(cells, widths[1:], strict=True))
        yield f"  {kind:{widths[0]}}{numbers}"
    for verdict, group in groupby(review.changes, lambda change: change.verdict):
        changes = list(group)
        width = min(max(len(change.value) for change in changes), _WIDEST_ALIGNED_VALUE)
        yield from ("", f"{verdict}: {VERDICTS[verdict]}")
        for change in changes:
            where = whereabouts(change).replace("`", "")
            detail = f" ({change.detail})" if change.detail else ""
            yield f"  {change.kind:{widths[0]}}  {change.value:{width}}  {where}{detail}"
    yield from ("", tally(review))
    yield from (f"  - {remark}" for remark in review.remarks)
