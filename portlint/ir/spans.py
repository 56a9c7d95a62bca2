"""Positions packed into one integer, which is cheap to store, hash and sort."""

from typing import NamedTuple

from portlint.model.records import Site

Span = int
NOWHERE: Span = 0

_BITS = 26
_MASK = (1 << _BITS) - 1


def span(line: int, column: int, end_line: int, end_column: int) -> Span:
    """Lines and columns count from 1, as in a `Site`."""
    return ((line << _BITS | column) << _BITS | end_line) << _BITS | end_column


def lines(count: int) -> int:
    """What to add to a span to move it down by that many lines."""
    return (count << 3 * _BITS) + (count << _BITS)


def site(file: str, packed: Span) -> Site:
    return Site(
        file,
        packed >> 3 * _BITS,
        packed >> 2 * _BITS & _MASK,
        packed >> _BITS & _MASK,
        packed & _MASK,
    )


class Origin(NamedTuple):
    file: str
    span: Span

    @property
    def site(self) -> Site:
        return site(self.file, self.span)
