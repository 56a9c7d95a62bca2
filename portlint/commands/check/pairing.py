"""Pairs what two versions of a project have in common, wherever the code has moved."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import TypeVar

from portlint.model.records import Finding
from portlint.model.results import Diagnostic
from portlint.project import ProjectFolder

_Item = TypeVar("_Item", Finding, Diagnostic)
_Key = Callable[[Finding | Diagnostic, str], Hashable]

# Rule, value and count decide how many are new. The closer matches only decide which ones.
_CLOSEST_FIRST: tuple[_Key, ...] = (
    lambda item, line: (item.rule, item.kind, item.value, item.site.file, line),
    lambda item, line: (item.rule, item.kind, item.value, line),
    lambda item, line: (item.rule, item.kind, item.value, item.site.file),
    lambda item, line: (item.rule, item.kind, item.value),
)


def unpaired(
    before: ProjectFolder,
    old_items: Iterable[_Item],
    after: ProjectFolder,
    new_items: Iterable[_Item],
) -> tuple[list[_Item], list[_Item]]:
    """The old items that are gone, and the new items that were not there."""
    old, new = _with_lines(before, old_items), _with_lines(after, new_items)
    for key in _CLOSEST_FIRST:
        old, new = _without(old, new, key), _without(new, old, key)
    return [item for item, _ in old], [item for item, _ in new]


def _with_lines(project: ProjectFolder, items: Iterable[_Item]) -> list[tuple[_Item, str]]:
    @cache
    def lines(file: str) -> list[str]:
        return (project.text(file) or "").replace("\r\n", "\n").replace("\r", "\n").split("\n")

    return [
        (item, "".join(lines(item.site.file)[item.site.line - 1 : item.site.line]).strip())
        for item in items
    ]


def _without(
    items: list[tuple[_Item, str]], others: list[tuple[_Item, str]], key: _Key
) -> list[tuple[_Item, str]]:
    """`items`, less one for each of `others` with the same key."""
    available = Counter(key(*each) for each in others)
    left = []
    for each in items:
        available[key(*each)] -= 1
        if available[key(*each)] < 0:
            left.append(each)
    return left
