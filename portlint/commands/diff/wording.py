"""The phrases and the table that the text and Markdown reviews share."""

from collections import Counter

from portlint.commands.diff.records import Change, Review
from portlint.model.spelling import counted, first_few

HEADINGS = ("", "entries", "values", "sites", "unused", "suppressions")


def tally(review: Review) -> str:
    """`1 removed, 2 declared.`"""
    counts = Counter(change.verdict for change in review.changes)
    text = ", ".join(f"{number} {verdict}" for verdict, number in counts.items())
    if not review.is_complete:
        return f"Incomplete: {text or 'no change'} in what could be read."
    return f"{text or 'No assumption changed'}."


def scope(review: Review) -> str:
    added, removed = review.lines
    return f"Against {review.base}: {counted(added, 'source line')} added, {removed} removed."


def size_rows(review: Review, arrow: str) -> list[tuple[str, ...]]:
    return [
        (kind, *(f"{a} {arrow} {b}" if a != b else str(a) for a, b in zip(*sizes, strict=True)))
        for kind, sizes in review.sizes.items()
    ]


def whereabouts(change: Change) -> str:
    """Where a change is, with each place in backticks."""
    places = dict.fromkeys(f"`{place.file}:{place.line}`" for place in change.places)
    return f"{'was at' if change.verdict == 'removed' else 'at'} {first_few(places)}"
