"""A deployment file's text, and places in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from portlint.model.records import Comment, Site

_DIRECTIVE = re.compile(r"(?:^|(?<=\s))#\s*portlint\s*:(.*)", re.IGNORECASE)


class ParseError(Exception):
    """The reason must quote nothing from the file."""

    def __init__(self, site: Site, reason: str) -> None:
        super().__init__(reason)
        self.site = site
        self.reason = reason


class Document:
    def __init__(self, path: str, text: str) -> None:
        """Its lines end in `\\n`."""
        self.path = path
        self.text = text
        self.top = Site(path, 1, 1, 1, 1)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def site(self, start: int, end: int) -> Site:
        """Of the text between two offsets."""
        first, last = (bisect_right(self._starts, offset) for offset in (start, end))
        column, end_column = start - self._starts[first - 1], end - self._starts[last - 1]
        return Site(self.path, first, column + 1, last, end_column + 1)

    def offsets(self, site: Site) -> tuple[int, int]:
        start, end = (self._starts[min(n, len(self._starts)) - 1] for n in site[1::2])
        return start + site.column - 1, end + site.end_column - 1

    def find(self, word: str, within: Site) -> Site:
        """The word's first place in a site, or failing that the site."""
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        match = pattern.search(self.text, *self.offsets(within))
        return self.site(*match.span()) if match else within

    def comments(self) -> Iterator[Comment]:
        """A directive speaks for the line that it is on or above, with its continuations."""
        if "portlint" not in self.text.lower():
            return
        lines = self.lines
        for index, line in enumerate(lines):
            if match := _DIRECTIVE.search(line):
                first = index
                while first + 1 < len(lines) and lines[first].lstrip().startswith("#"):
                    first += 1
                last = first
                while last + 1 < len(lines) and lines[last].rstrip().endswith("\\"):
                    last += 1
                site = Site(self.path, index + 1, match.start() + 1, index + 1, len(line) + 1)
                yield Comment(site, match[1].strip(), first + 1, last + 1)


class Excerpt(Document):
    """A file whose text stands inside another, such as a heredoc. Its sites are the outer one's."""

    def __init__(self, outer: Document, text: str, place: Site) -> None:
        """`place` starts on the excerpt's first line."""
        super().__init__(outer.path, text)
        self._outer = outer
        self.top = place

    def site(self, start: int, end: int) -> Site:
        own = super().site(start, end)
        line, end_line = (self.top.line + each - 1 for each in (own.line, own.end_line))
        if end_line > self.top.end_line:  # Its line breaks are written as `\n`.
            return self.top
        outer, inner = "".join(self._outer.lines[line - 1 : line]), self.lines[own.line - 1]
        indent = max(0, _indent(outer) - _indent(inner))
        return Site(self.path, line, own.column + indent, end_line, own.end_column + indent)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
