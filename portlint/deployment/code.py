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
        self._answers: dict[tuple[re.Pattern[bytes], bool], bool] = {}

    def is_quoted(self, name: str, unscanned: bool = False) -> bool:
        """Whether a name stands in quotes, or after `$` or `env.`."""
        pattern = _SPELLED.replace(b"NAME", _escaped(name))
        word = name.encode() if re.fullmatch(r"(?a)\w+", name) else None
        return self._has(pattern, False, word) or (unscanned and self._has(pattern, True, word))

    def has_word(self, word: str) -> bool:
        return any(self._has(_escaped(each), False) for each in (word, word.upper()))

    def has_outside_comments(self, word: str) -> bool:
        """Whether a word stands on a line that does not start with `#`."""
        return self._has(rb"(?m)^(?![ \t]*#).*" + _escaped(word), False)

    def survives(self, before: bytes, after: bytes) -> bool:
        """Whether every answer so far still holds, now that a file has changed like this."""
        self._scanned.cache_clear()
        self._unscanned.cache_clear()
        self._spelled.cache_clear()
        return all(bool(p.search(before)) == bool(p.search(after)) for p, _ in self._answers)

    def _has(self, source: bytes, unscanned: bool, name: bytes | None = None) -> bool:
        pattern, text = re.compile(source), self._unscanned if unscanned else self._scanned
        if (pattern, unscanned) not in self._answers:
            is_listed = name and len(self._answers) > _MOST_SEARCHES
            found = name in self._spelled(text) if is_listed else pattern.search(text())
            self._answers[pattern, unscanned] = bool(found)
        return self._answers[pattern, unscanned]


def _escaped(word: str) -> bytes:
    return re.escape(word.encode(errors="replace"))


def _joined(paths: Sequence[str], read: Callable[[str], bytes]) -> bytes:
    texts = []
    for path in paths:
        with suppress(OSError):
            texts.append(read(path))
    return b"\n".join(texts)
