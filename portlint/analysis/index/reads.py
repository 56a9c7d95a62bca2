"""What the analysis has asked of the program. An edit that touches none of it changes nothing.

An empty answer counts too: a wrapper has no caller because nothing mentions `.save`.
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
        self.leads: set[tuple[str, str]] = set()
        """Those whose mentions only chose the units to examine."""
        self.idle: set[str] = set()
        """The imported names that lead to no hook."""
        self.patterns: set[str] = set()
        """The regular expressions that were looked for in files' text."""
