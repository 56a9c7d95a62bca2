"""Notes which files, and which queries of the index, each result was computed from.

Each file and each query is one bit of a mask. Whoever uses a remembered result takes over its mask,
so an examination ends with the mask of all that it rests on, however much of that was shared. An
empty answer counts too: a wrapper has no caller because nothing mentions `.save`.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

Query = tuple[Any, ...]
"""A method's qualified name and its arguments. A file among those is a tuple of its path."""


class Dependencies:
    def __init__(self, earlier: Iterable[str | Query] | None = None) -> None:
        """Without `earlier`, the keys of another run's bits, nothing is noted."""
        self.is_on = earlier is not None
        self.mask = 0
        """Of the result that is being computed."""
        self.numbers = {key: number for number, key in enumerate(earlier or ())}
        self.checksums: dict[Query, int] = {}
        """Of each query's answer."""
        self.unnoted = cache(lambda method, *arguments: method(*arguments))
        """Answers a query once, where nothing is noted."""
        self._bits: dict[str | Query, int] = {}
        self._answers: dict[Query, tuple[Any, int]] = {}
        self._masks: dict[int, int] = {}

    def on_file(self, path: str) -> None:
        if self.is_on:
            self.mask |= self._bits.get(path) or self._bit(path)

    def _bit(self, key: str | Query) -> int:
        return self._bits.setdefault(key, 1 << self.numbers.setdefault(key, len(self.numbers)))

    def close(self, outer: int) -> int:
        """Ends a result that began with an empty mask. Gives its mask, and adds that to `outer`."""
        own = self._masks.setdefault(self.mask, self.mask)  # Most masks are equal to another.
        self.mask = outer | own
        return own

    def cached(self, function: Callable[..., T]) -> Callable[..., T]:
        """Like `functools.cache`, for a function that reads the program."""
        if not self.is_on:
            return cache(function)
        known: dict[Hashable, tuple[T, int]] = {}

        def remembered(*arguments: Hashable) -> T:
            if (entry := known.get(arguments)) is None:
                outer, self.mask = self.mask, 0
                entry = known[arguments] = function(*arguments), self.close(outer)
            self.mask |= entry[1]
            return entry[0]

        return remembered

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_on, self.is_on = self.is_on, False
        try:
            yield
        finally:
            self.is_on = was_on

    def asked(self, query: Query, answer: Callable[[], T]) -> T:
        if query not in self._answers:
            with self.paused():
                result = answer()
            paths: list[str] = []
            self.checksums[query] = checksum_of(result, paths)
            mask = self._bit(query) + sum(map(self._bit, set(paths)))
            self._answers[query] = result, mask
        result, mask = self._answers[query]
        self.mask |= mask
        return result


def query(method: F) -> F:
    """Marks a method that searches the whole program. A later run asks it again, and compares."""

    @wraps(method)
    def asked(owner: Any, *arguments: Any) -> Any:
        if not owner.dependencies.is_on:
            return owner.dependencies.unnoted(method, owner, *arguments)
        plain = ((each.path,) if hasattr(each, "outline") else each for each in arguments)
        key = (method.__qualname__, *plain)
        return owner.dependencies.asked(key, lambda: method(owner, *arguments))

    return cast(F, asked)


def checksum_of(answer: object, paths: list[str]) -> int:
    """Also lists the files that the answer holds, since the asker can then read all of those."""

    def plain(part: Any) -> object:
        if hasattr(part, "outline"):
            paths.append(part.path)
            return part.path
        if isinstance(part, (list, tuple)):
            return [each if type(each) in (str, int) else plain(each) for each in part]
        return sorted(part) if isinstance(part, set) else part

    return zlib.crc32(ascii(plain(answer)).encode())


class NotingFiles(dict[str, T]):
    """The files by path. To ask for one, even a missing one, is to depend on it."""

    def __init__(self, files: Mapping[str, T], dependencies: Dependencies) -> None:
        super().__init__(files)
        self._note = dependencies.on_file

    def __getitem__(self, path: str) -> T:
        self._note(path)
        return super().__getitem__(path)

    def __contains__(self, path: Any) -> bool:
        self._note(path or "")
        return super().__contains__(path)

    def get(self, path: str, default: Any = None) -> Any:
        self._note(path)
        return super().get(path, default)
