"""Searches many files' text, and keeps the answers, so that a later run skips unchanged files."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

Answers = tuple[set[str], dict[Hashable, dict[str, Any]]]
"""The digests of the files that were searched; and for each search, what it found under each."""


class Texts:
    def __init__(
        self,
        paths: Iterable[str],
        read: Callable[[str], bytes],
        digest: Callable[[str], str],
        earlier: Answers | None,
    ) -> None:
        self._read = read
        self._digests = {path: digest(path) for path in paths}
        self._paths: dict[str, list[str]] = {}
        for path, each in self._digests.items():
            self._paths.setdefault(each, []).append(path)
        searched, self._earlier = earlier or (set(), {})
        self._unseen = self._paths.keys() - searched
        self.answers: Answers = (set(self._paths), {})

    def search(self, key: Hashable, find: Callable[[bytes], T]) -> dict[str, T]:
        """For each file, what `find` gives if that is not empty. `key` must tell what it does."""
        known = self.answers[1]
        if key not in known:
            earlier = self._earlier.get(key)
            digests = self._paths if earlier is None else self._unseen
            found = ((each, find(self._read(self._paths[each][0]))) for each in digests)
            both = (*(earlier or {}).items(), *found)
            known[key] = {each: hit for each, hit in both if hit and each in self._paths}
        return {path: hit for each, hit in known[key].items() for path in self._paths[each]}
