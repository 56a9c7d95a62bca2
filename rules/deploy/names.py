"""What a variable's name suggests about who reads it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import translate
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

_ALIKE = 0.84
_MISTYPED = 0.92
_MOST_COUNTED = 1000
_MOST_COMPARED = 20


@cache
def readers() -> list[dict[str, Any]]:
    import tomli

    return list(tomli.loads(Path(__file__).with_name("readers.toml").read_text("utf-8"))["reader"])


@cache
def _read_by_others() -> re.Pattern[str]:
    patterns = (translate(name) for row in readers() for name in row["variables"])
    return re.compile("|".join(patterns), re.IGNORECASE)


def is_read_by_others(name: str) -> bool:
    """By an interpreter, a server or a library, with no word from the project's code."""
    return _read_by_others().match(name) is not None


def prefix(name: str) -> str:
    return name.partition("_")[0].lower()


class Spellings:
    """Known names. A search compares only a few, so that its cost does not grow with them."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_trigram = defaultdict[str, list[str]](list)
        for name in sorted(known):
            for trigram in _trigrams(name):
                self._by_trigram[trigram].append(name)

    def near_miss(self, name: str, *, only_typos: bool = False) -> str | None:
        """The known name that is spelled most alike, if it is close."""
        from difflib import SequenceMatcher

        least, best = _MISTYPED if only_typos else _ALIKE, (0.0, "")
        # The rarest trigrams come first, since a prefix that every name has tells nothing.
        sharers = sorted((self._by_trigram.get(each, []) for each in _trigrams(name)), key=len)
        shared = Counter(islice(chain.from_iterable(sharers), _MOST_COUNTED))
        for other, _ in shared.most_common(_MOST_COMPARED):
            matcher = SequenceMatcher(None, name.upper(), other.upper())
            is_alike = matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least
            if (is_alike and matcher.ratio() >= least) or (
                not only_typos and _is_reworded(name, other)
            ):
                best = max(best, (matcher.ratio(), other))
        return best[1] or None


def _trigrams(name: str) -> list[str]:
    padded = f"_{name.upper()}_"
    return sorted({padded[start : start + 3] for start in range(len(name))})


def _is_reworded(name: str, other: str) -> bool:
    """One word more or fewer, or one cut short: `DB_PASS` for `DB_PASSWORD`."""
    words, others = (set(each.upper().split("_")) for each in (name, other))
    differing = sorted(words ^ others)
    if len(differing) == 2 and len(words) == len(others) > 1:
        return len(differing[0]) > 2 and differing[1].startswith(differing[0])
    return len(words & others) > 1 and len(differing) < 2
