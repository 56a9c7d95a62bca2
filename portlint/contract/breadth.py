"""Tells whether an entry would allow more than the code needs.

`init`, `update` and the fixes write no such entry, since each new use under it would pass unseen.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from portlint.contract.model import GRAMMARS
from portlint.contract.propose import is_everyones_folder, is_temporary_folder
from portlint.model.records import Finding

_UNNAMED_PARTS = re.compile(r"(?:/[\W_]*\*[\W_]*)+$")
"""The end of `./out/*` or `./*/*.*`, which any name fits."""
_REGISTERED_DOMAIN = re.compile(r"[^.]+\.(?:(?:ac|com?|edu|gov|net|org)\.\w\w|[^.]+)$")
"""`example.org` or `example.co.uk`, at the end of a host."""


class Breadth:
    def __init__(
        self,
        findings: Sequence[Finding],
        sources: Sequence[str],
        shipped: Callable[[], Sequence[str]],
        homes: Iterable[str],
    ) -> None:
        """`sources` are the scanned files, and `shipped` gives all of the repository's.

        `homes` are the other paths of the project's folder, such as `/app` in its image.
        """
        self._findings = findings
        self._sources = sources
        self._shipped = cache(shipped)
        self._homes = sorted({".", *homes})
        self._spelled = cache(self._known_values)
        self.excess = cache(self._excess)

    def _excess(self, kind: str, entry: str) -> str | None:
        """What the entry would allow beyond the need, in words. None if it is narrow enough."""
        value = GRAMMARS[kind].clean(entry)
        if kind == "writes":
            return self._excess_of_path(value)
        if "*" not in value:
            return None
        if spelled := self._spelled_under(kind, value):
            return spelled
        if kind == "hosts":
            domain = _REGISTERED_DOMAIN.search(value)
            return None if domain and "*" not in domain[0] else "hosts of other owners"
        # Only an `assume` comment leaves a pattern with no cause: its author vouches for it all.
        is_assumed = any(each.value == value and not each.cause for each in self._findings)
        return None if is_assumed else "any new variable that fits it"

    def _excess_of_path(self, value: str) -> str | None:
        folder = _UNNAMED_PARTS.sub("", value)
        if is_everyones_folder(folder):
            return "every other file in that folder"
        is_pattern = "*" in value or is_temporary_folder(folder)
        if is_pattern and (spelled := self._spelled_under("writes", value)):
            return spelled
        # A folder that the code names may hold data that it came with, but not the code itself.
        files = self._sources if value in self._spelled("writes") else self._shipped()
        start, covers = value.partition("*")[0], GRAMMARS["writes"].covers
        for home in self._homes:
            for file in files:
                path = f"{home}/{file}"
                if path.startswith(start) and path != value and covers(value, path):
                    return f"writes to `{file}`"
        return None

    def _spelled_under(self, kind: str, entry: str) -> str | None:
        covers = GRAMMARS[kind].covers
        covered = (each for each in self._spelled(kind) if each != entry and covers(entry, each))
        return f"`{first}` and its like" if (first := min(covered, default=None)) else None

    def _known_values(self, kind: str) -> set[str]:
        values = {each.value for each in self._findings if each.kind == kind}
        return {GRAMMARS[kind].clean(value) for value in values if "*" not in value}
