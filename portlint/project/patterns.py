"""Patterns in gitignore syntax."""

from collections.abc import Sequence


class Patterns:
    """Patterns written `prefix` above the paths that they are asked about."""

    def __init__(self, lines: Sequence[str] = (), prefix: str = "") -> None:
        """Raises ValueError for a line that is no pattern."""
        self.lines = tuple(lines)
        self._prefix = prefix
        self._spec = None
        if lines:
            from pathspec import GitIgnoreSpec  # slow to import, and most runs have no pattern

            self._spec = GitIgnoreSpec.from_lines(lines, backend="simple")

    def verdict(self, path: str) -> bool | None:
        """True if matched, False if taken back with `!`, else None. A folder ends in `/`."""
        return None if self._spec is None else self._spec.check_file(self._prefix + path).include


def read_gitignore(content: bytes) -> Patterns:
    """A .gitignore file's patterns. As in git, a malformed line matches nothing."""
    lines = content.decode("utf-8-sig", "surrogateescape").splitlines()
    return Patterns([line for line in lines if is_pattern(line)])


def is_pattern(line: str) -> bool:
    import re

    try:
        Patterns([line])
    except (ValueError, re.error):
        return False
    return True
