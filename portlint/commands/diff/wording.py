"""The phrases and the table that the text and Markdown reviews share."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from portlint.commands.confine.needs import Variable
from portlint.commands.diff.records import Change, Review
from portlint.model.spelling import counted, first_few

_HEADINGS = ("", "entries", "values", "sites", "unused", "suppressions", "unresolved")
_LONGEST_DEFAULT = 40


def rows(review: Review) -> list[Change]:
    """The changes, with those that fall under one entry folded into a row for it."""
    groups: defaultdict[object, list[Change]] = defaultdict(list)
    for each in review.changes:
        key = (each.verdict, each.project, each.kind, each.entry) if each.entry else each
        groups[key].append(each)
    return [_folded(group) if group[1:] else group[0] for group in groups.values()]


def _folded(changes: list[Change]) -> Change:
    first = changes[0]
    values = first_few((f"`{each.value}`" for each in changes), 2)
    details = {each.detail.replace(f"entry `{first.entry}`", "entry") for each in changes}
    parts = filter(None, [values, details.pop() if len(details) == 1 else ""])
    places = tuple(sorted({place for each in changes for place in each.places}))
    return first._replace(value=first.entry, detail="; ".join(parts), places=places)


def tally(review: Review) -> str:
    """`1 removed, 2 declared.`"""
    counts = Counter(change.verdict for change in rows(review))
    text = ", ".join(f"{number} {verdict}" for verdict, number in counts.items())
    if not review.is_complete:
        return f"Incomplete: {text or 'no change'} in what could be read."
    return f"{text or 'No assumption changed'}{' in what was read' * bool(review.unread)}."


def notes(review: Review) -> list[str]:
    """The remarks that are about this change."""
    files = first_few((f"`{file}`" for file in review.unread), 10)
    unread = [f"not read in full, and may have changed: {files}"] if files else []
    return [*unread, *(each.text for each in review.remarks if not each.is_standing)]


def is_eventful(review: Review) -> bool:
    """Whether there is more to show than the tally and the notes.

    One more use of a declared value is no event, though it moves a number in the table.
    """
    sizes = ({size._replace(values=0, sites=0) for size in pair} for pair in review.sizes.values())
    return bool(review.changes or review.deployment) or any(len(each) > 1 for each in sizes)


def scope(review: Review) -> str:
    added, removed = review.lines
    return f"Against {review.base}: {counted(added, 'source line')} added, {removed:,} removed."


def size_table(review: Review, arrow: str) -> list[tuple[str, ...]]:
    """With its headings. The last column is left out while no blind spot is accepted."""
    rows = [
        (kind, *(f"{a} {arrow} {b}" if a != b else str(a) for a, b in zip(*sizes, strict=True)))
        for kind, sizes in review.sizes.items()
    ]
    is_idle = all(row[-1] == "0" for row in rows)
    return [row[:-1] if is_idle else row for row in (_HEADINGS, *rows)]


def whereabouts(change: Change, most: int = 2) -> str:
    """Where a change is, with each place in backticks."""
    places = dict.fromkeys(f"`{place.file}:{place.line}`" for place in change.places)
    is_gone = all(place.side == "before" for place in change.places)
    return f"{'was at' if is_gone else 'at'} {first_few(places, most)}"


def described(variable: Variable) -> str:
    """`int, optional, default "30"`. A secret's default is never shown."""
    facts = [variable.type, requirement(variable), "secret" * variable.secret]
    if not (variable.secret or variable.required):
        defaults = variable.defaults
        facts.append(f"default {listed_defaults(defaults)}" if defaults else "no default")
    return ", ".join(filter(None, facts))


def requirement(variable: Variable) -> str:
    if variable.required_if and not variable.required:
        return f"required with `{'` and `'.join(variable.required_if)}`"
    return "required" if variable.required else "optional"


def listed_defaults(defaults: Iterable[str]) -> str:
    cut = (text[:_LONGEST_DEFAULT] + "..." * (len(text) > _LONGEST_DEFAULT) for text in defaults)
    return first_few(("not shown" if text == "*" else f'`"{text}"`' for text in sorted(cut)), 2)
