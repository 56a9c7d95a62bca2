"""Searches the text of a project's code, for what the analysis does not report."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

# The name comes first, since a search for a fixed start is many times faster.
_SPELLED = (
    rb"""NAME(?:(?<=["'`]NAME)["'`]|(?:(?<=\$NAME)|(?<=\$\{NAME)|(?<=(?:env|ENV)\.NAME))\b)"""
)


class Code:
    def __init__(
        self, scanned: Sequence[str], unscanned: Sequence[str], read: Callable[[str], bytes]
    ) -> None:
        self._scanned = cache(partial(_joined, scanned, read))
        self._unscanned = cache(partial(_joined, unscanned, read))

    def is_quoted(self, name: str, unscanned: bool = False) -> bool:
        """Whether a name stands in quotes, or after `$` or `env.`."""
        word = re.escape(name.encode(errors="replace"))
        pattern = re.compile(_SPELLED.replace(b"NAME", word))
        return bool(
            pattern.search(self._scanned()) or (unscanned and pattern.search(self._unscanned()))
        )

    def has_word(self, word: str) -> bool:
        return any(each.encode() in self._scanned() for each in (word, word.upper()))


def _joined(paths: Sequence[str], read: Callable[[str], bytes]) -> bytes:
    texts = []
    for path in paths:
        with suppress(OSError):
            texts.append(read(path))
    return b"\n".join(texts)
