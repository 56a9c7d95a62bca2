"""Matching with `*`. No regular expressions: a pattern with many stars must stay linear."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain


def matches(pattern: str, text: str, at_least: int = 0) -> bool:
    """Whether `pattern` matches all of `text`, each `*` taking `at_least` characters.

    A `*` in the text is an unknown part, which only a `*` in the pattern can match.
    """
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        found = text.find(piece, position + at_least)
        if found < 0:
            return False
        position = found + len(piece)
    return len(text) - len(last) >= position + at_least and text.endswith(last)


def overlap(one: str, other: str) -> bool:
    """Whether some text matches both patterns."""
    if "*" not in one or "*" not in other:
        return matches(one, other) or matches(other, one)
    heads = sorted((each.partition("*")[0] for each in (one, other)), key=len)
    tails = sorted((each.rpartition("*")[2] for each in (one, other)), key=len)
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])


class Patterns:
    """Finds the few patterns, among thousands, that may match a text."""

    def __init__(self, patterns: Iterable[str]) -> None:
        pieces = {pattern: pattern.split("*") for pattern in patterns}
        counts = Counter(chain.from_iterable(pieces.values()))
        self._by_piece: dict[str, list[str]] = {}
        for pattern, own in pieces.items():
            rarest = min(own, key=lambda piece: (not piece, counts[piece]))
            self._by_piece.setdefault(rarest, []).append(pattern)
        self._lengths = set(map(len, self._by_piece))

    def candidates(self, text: str) -> set[str]:
        parts = (text[at : at + n] for n in self._lengths for at in range(len(text) - n + 1))
        return {pattern for part in parts for pattern in self._by_piece.get(part, ())}


class Overlaps:
    """Finds the few patterns that may overlap another: their beginnings agree, or their ends."""

    def __init__(self, patterns: Collection[str]) -> None:
        self._heads = sorted((_head(each), each) for each in patterns if _head(each))
        self._tails = sorted((_head(each[::-1]), each) for each in patterns if not _head(each))

    def candidates(self, other: str) -> Iterator[str]:
        yield from _agreeing(self._heads, _head(other))
        yield from _agreeing(self._tails, _head(other[::-1]))


def _head(pattern: str) -> str:
    return pattern.partition("*")[0]


def _agreeing(rows: list[tuple[str, str]], key: str) -> Iterator[str]:
    """The values whose sorted keys begin this one, or begin with it."""
    for length in range(len(key) + 1):
        at, start = bisect_left(rows, (key[:length],)), key[:length]
        while at < len(rows) and (rows[at][0] == start or rows[at][0].startswith(key)):
            yield rows[at][1]
            at += 1
