"""A file's table of contents: enough to decide what to lower without lowering it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from portlint.ir.spans import Span

UnitId = tuple[str, int]
"""A file's path, and an index into its outline's units."""

EVERYTHING = "*"
COMPUTED = "**"
"""A pseudo-attribute with a mapping of all that was set by computed name: `setattr(a, key, v)`."""

Lines = tuple[int, int]
"""The first and the last line of a range, inclusive."""


class Imported(NamedTuple):
    local: str
    """The name it is bound to, or `EVERYTHING`."""
    module: str
    member: str | None
    loads: str
    """The module that the statement loads, which may be deeper than the one it binds."""


class Unit(NamedTuple):
    """A part of a file that is lowered on its own: a top-level statement, or a method."""

    first_line: int
    last_line: int
    binds: Sequence[str] = ()
    """The module's names that it assigns or mutates as it runs."""
    rebinds: Sequence[str] = ()
    """The module's names that its functions may assign or mutate later."""
    imports: Sequence[Imported] = ()
    only_imports: bool = False
    """True if the unit holds only imports, so that it never needs lowering."""
    owner: int | None = None
    """For a method, its class's unit."""
    stores: Sequence[str] = ()
    """For a method, the receiver's attributes that it assigns or mutates."""
    is_class: bool = False
    methods: Mapping[str, int] = {}
    """For a class, the unit of each method."""
    fields: Sequence[str] = ()
    """For a class, the other names that its body binds."""
    size: int = 0
    """Roughly, its count of syntax nodes."""
    fingerprint: bytes = b""
    """A hash of the unit's text, which stays the same if the unit moves. Empty if unknown."""
    gaps: Sequence[Lines] = ()
    """The line ranges inside it that are units of their own, such as a class's methods."""
    branch: Lines | None = None
    """If the unit was cut out of a long top-level `if`, the lines of the branch that it is in."""
    properties: Sequence[str] = ()
    """For a class, those of its methods that run when they are read."""


class Note(NamedTuple):
    """A `portlint:` comment, and the lines of the statement that it applies to."""

    span: Span
    text: str
    first_line: int
    last_line: int


class Outline(NamedTuple):
    units: Sequence[Unit]
    mentions: Mapping[str, Sequence[int]]
    """The units that hold each word (see `words`)."""
    imported_names: Mapping[str, Sequence[int]]
    """The units that reach each dotted name through an import: `os.path.sep`.

    It ends in `()` where the name is only called, or only stands for a type.
    """
    notes: Sequence[Note]
    eager: bool = False
    """If true, every unit is examined, whatever it mentions."""


class SourceError(Exception):
    """A file cannot be analysed."""

    def __init__(self, reason: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason, line, column)
        self.reason = reason
        self.line = line
        self.column = column
