"""What the analysis has asked of the program, by which an editor's session revises it in place.

An edit inside a function that touches none of this concerns that function alone.
"""

UnitId = tuple[str, int]
"""A file's path, and an index into its outline's units."""

ANYWHERE = ""
STARRING = "*"
"""In the files that import everything from another."""


class Reads:
    def __init__(self) -> None:
        self.evaluated: set[UnitId] = set()
        """The units that a value was looked for in. Others may have been examined on their own."""
        self.words: set[tuple[str, str]] = set()
        """Those whose mentions decided something, each with where they were looked for."""
        self.patterns: set[str] = set()
        """The regular expressions that were looked for in files' text."""
