"""Quotes the source at a site, with carets under the part that matters."""

import unicodedata
from collections.abc import Iterator

from portlint.model.records import Site
from portlint.report.layout import Line, Span
from portlint.report.safe import printable
from portlint.report.sources import Sources

_MOST_LINES = 3
_WIDEST = 160
_NARROWEST = 16
_ELLIPSIS = "..."


def gutter_width(site: Site) -> int:
    """The room that the excerpt's line numbers take."""
    return max(2, len(str(_line_numbers(site)[-1])))


def excerpt(sources: Sources, site: Site, style: str, width: int | None) -> Iterator[Line]:
    """Nothing if the file cannot be read."""
    digits = gutter_width(site)
    room = max(min(width or _WIDEST, _WIDEST) - digits - len(" | "), _NARROWEST)
    margin = Span(f"{'':{digits}} | ", "blue")
    for number in _line_numbers(site):
        text = sources.quotable(site.file, number)
        if not text or text.isspace():
            continue
        start = site.column - 1 if number == site.line else len(text) - len(text.lstrip())
        end = site.end_column - 1 if number == site.end_line else len(text)
        before, marked, after = _fit(text[:start], text[start:end], text[max(start, end) :], room)
        yield Span(f"{number:{digits}} | ", "blue"), Span(before + marked + after)
        yield margin, Span(" " * _cells(before)), Span("^" * max(1, _cells(marked)), style)


def _line_numbers(site: Site) -> range:
    return range(site.line, max(site.line, min(site.end_line, site.line + _MOST_LINES - 1)) + 1)


def _fit(before: str, marked: str, after: str, room: int) -> tuple[str, str, str]:
    """Make the three parts printable, and cut them to `room` cells around the marked one."""
    before, marked, after = (
        printable(part.replace("\t", "    "))
        for part in (before[-2 * room :], marked[: 2 * room], after[: 2 * room].rstrip())
    )
    if _cells(before + marked + after) > room:
        before = before.lstrip()
    spare = room - _cells(marked) - min(_cells(after), len(_ELLIPSIS))
    if _cells(before) > (most := max(spare, room // 4)):
        before = _ELLIPSIS + _head(before[::-1], most - len(_ELLIPSIS))[::-1]
    room -= _cells(before)
    if _cells(marked + after) > room:
        kept = _head(marked + after, room - len(_ELLIPSIS))
        marked, after = kept[: len(marked)], kept[len(marked) :] + _ELLIPSIS
    return before, marked, after


def _head(text: str, cells: int) -> str:
    text = text[:cells]
    while _cells(text) > cells:
        text = text[:-1]
    return text


def _cells(text: str) -> int:
    """The columns that a terminal gives `text`."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if not unicodedata.combining(char)
    )
