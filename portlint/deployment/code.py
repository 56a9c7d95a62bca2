"""Searches the text of a project's code, for what the analysis does not report."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

# The name comes first, since a search for a fixed start is many times faster.
_SPELLED = (
    rb"""NAME(?:(?<=["'`]NAME)["'`]|(?:(?<=\$NAME)|(?<=\$\{NAME)|(?<=(?:env|ENV)\.NAME))\b)"""
)
_ANY_SPELLED = rb"""(?:["'`](?=\w+["'`])|\$\{?|env\.|ENV\.)(?=(\w+))"""
_MOST_SEARCHES = 50
"""One pass that lists every spelled name costs about as much as this many searches for one."""


class Code:
    def __init__(
        self, scanned: Sequence[str], unscanned: Sequence[str], read: Callable[[str], bytes]
    ) -> None:
        self._scanned = cache(partial(_joined, scanned, read))
        self._unscanned = cache(partial(_joined, unscanned, read))
        self._spelled = cache(lambda text: set(re.findall(_ANY_SPELLED, text())))
        self._answers: dict[tuple[bytes, bytes, bool], bool] = {}

    def is_quoted(self, name: str, unscanned: bool = False) -> bool:
        """Whether a name stands in quotes, or after `$` or `env.`."""
        return self._has(_SPELLED, name) or (unscanned and self._has(_SPELLED, name, True))

    def has_word(self, word: str) -> bool:
        return self._has(b"NAME", word) or self._has(b"NAME", word.upper())

    def has_outside_comments(self, word: str) -> bool:
        """Whether a word stands on a line that does not start with `#`."""
        return self._has(rb"(?m)^(?![ \t]*#).*NAME", word)

    def survives(self, before: bytes, after: bytes) -> bool:
        """Whether every answer so far still holds, now that a file has changed like this."""
        self._scanned.cache_clear()
        self._unscanned.cache_clear()
        self._spelled.cache_clear()
        return all(_holds(before, *ask[:2]) == _holds(after, *ask[:2]) for ask in self._answers)

    def _has(self, pattern: bytes, name: str, unscanned: bool = False) -> bool:
        word, text = name.encode(errors="replace"), self._unscanned if unscanned else self._scanned
        key = (pattern, word, unscanned)
        if key not in self._answers:
            is_listed = pattern == _SPELLED and len(self._answers) > _MOST_SEARCHES
            if is_listed and re.fullmatch(rb"\w+", word):
                self._answers[key] = word in self._spelled(text)
            else:
                self._answers[key] = _holds(text(), pattern, word)
        return self._answers[key]


def _holds(text: bytes, pattern: bytes, word: bytes) -> bool:
    """The pattern is tried only from the word's first line to its last, which is much faster."""
    if (first := text.find(word)) < 0:
        return False
    start, end = text.rfind(b"\n", 0, first) + 1, text.rfind(word) + len(word) + 1
    return bool(re.compile(pattern.replace(b"NAME", re.escape(word))).search(text, start, end))


def _joined(paths: Sequence[str], read: Callable[[str], bytes]) -> bytes:
    texts = []
    for path in paths:
        with suppress(OSError):
            texts.append(read(path))
    return b"\n".join(texts)
