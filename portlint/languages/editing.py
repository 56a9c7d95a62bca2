"""A source file that is edited by spans, so that every other byte of it stays as it is."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from portlint.ir.outline import SourceError
from portlint.model.records import Site
from portlint.model.results import Edit

UNKNOWN = "?"
"""The value of an argument that is neither a constant nor an imported name."""


class Unsafe(Exception):
    """An edit might change what the program does. The argument is the reason, for the user."""


class ImportedName(NamedTuple):
    local: str
    target: str
    """The qualified name that `local` stands for: `datetime.date`, or `node:crypto#randomUUID`."""
    site: Site


class ImportStatement(NamedTuple):
    site: Site
    module: str
    names: tuple[ImportedName, ...]
    is_from: bool
    """It lists members of the module: `from a import b`, or `import { b } from "a"`."""
    block: int | None
    """The same number for top-level imports with no other code between them; else None."""


class CallSite(NamedTuple):
    site: Site
    callee: Site
    name: str
    """The callee's qualified name."""
    arguments: tuple[tuple[str | None, str], ...]
    """Each one's keyword, and its value: a constant's text, a qualified name, or `UNKNOWN`."""


class Wrapper(NamedTuple):
    """A function that only returns one call. An argument `$x` of that call is its parameter `x`."""

    name: str
    positional: Sequence[str]
    defaults: Mapping[str, str | None]
    """For each parameter. None if it is required."""
    call: CallSite


class Source(ABC):
    """Raises `SourceError` if the file does not parse."""

    imports: list[ImportStatement]

    def __init__(self, path: str, data: bytes, encoding: str) -> None:
        self.path, self.data, self._encoding = path, data, encoding
        self.text = data.decode(encoding, "replace")
        if self.text.encode(encoding, "replace") != data:
            raise Unsafe(f"some bytes of the file are not valid {encoding.removesuffix('-sig')}")
        pieces = re.split(r"(\r\n|\r|\n)", self.text)
        self.lines, ends = pieces[::2], pieces[1::2]
        self._newline = ends[0] if ends else "\n"
        self._starts = [*[0, *accumulate(map(len, pieces))][::2], len(self.text)]

    @abstractmethod
    def call_at(self, site: Site) -> CallSite:
        """Raises `Unsafe` unless it is a plain call, whose callee can mean only one thing."""

    @abstractmethod
    def wrappers(self) -> Iterator[Wrapper]:
        """Those that other files can call."""

    @abstractmethod
    def has_name(self, name: str) -> bool:
        """Whether the file binds or reads the name, in any scope."""

    @abstractmethod
    def is_rebound(self, name: str) -> bool:
        """Whether anything but one import binds the name, in any scope."""

    @abstractmethod
    def references(self, name: ImportedName) -> list[Site]:
        """The places that may use what an import binds."""

    @property
    @abstractmethod
    def header_end(self) -> int:
        """The last line that must stay above a first import: a shebang, docstring or directive."""

    def spelling(self, target: str, before: int = sys.maxsize) -> str | None:
        """How code from a line onward can write a qualified name, with the imports that it has."""
        above = (s for s in self.imports if s.block is not None and s.site.end_line < before)
        for name in (name for statement in above for name in statement.names):
            holder = name.target if name.target.endswith("#") else f"{name.target}."
            if f"{target}.".startswith(holder) and not self.is_rebound(name.local):
                return f"{name.local}.{target[len(holder) :]}".rstrip(".")
        return None

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def whole_lines(self, first: int, last: int) -> Site:
        """With `last` one less than `first`, it is the empty site at the start of `first`."""
        return Site(self.path, first, 1, last + 1, 1)

    def text_at(self, site: Site) -> str:
        return self.text[slice(*self._offsets(site))]

    def edited(self, edits: Iterable[Edit]) -> Self:
        """The edits must not overlap. Their new lines end as the file's first line does."""
        text = self.text
        for site, new in sorted(edits, reverse=True):
            start, end = self._offsets(site)
            if new and site.line > len(self.lines):  # The last line has no line end yet.
                new = f"\n{new}"
            text = text[:start] + new.replace("\n", self._newline) + text[end:]
        try:
            return type(self)(self.path, text.encode(self._encoding))  # type: ignore[call-arg]
        except (SourceError, UnicodeError):
            raise Unsafe("the edited file would not parse") from None

    @property
    def last_line(self) -> int:
        """The last that is not blank; 0 if there is none."""
        return max((n for n, line in enumerate(self.lines, 1) if line.strip()), default=0)

    def appended(self, text: str) -> Self:
        rest = self.whole_lines(self.last_line + 1, len(self.lines))
        return self.edited([Edit(rest, text)])

    def _offsets(self, site: Site) -> tuple[int, int]:
        starts = self._starts
        return starts[site.line - 1] + site.column - 1, starts[site.end_line - 1] + site[4] - 1


def holds(outer: Site, inner: Site) -> bool:
    return outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]
