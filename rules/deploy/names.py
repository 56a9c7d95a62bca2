"""What a variable's name suggests about who reads it."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import Any

_ALIKE = 0.84
_MISTYPED = 0.92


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


def near_miss(name: str, known: Iterable[str], *, only_typos: bool = False) -> str | None:
    """A name that is spelled almost alike, or that has one word more or fewer."""
    from difflib import SequenceMatcher

    words, best = set(name.upper().split("_")), (0.0, "")
    for other in known:
        matcher = SequenceMatcher(None, name.upper(), other.upper())
        others = set(other.upper().split("_"))
        is_reworded = len(words & others) > 1 and len(words ^ others) < 2 and not only_typos
        least = _MISTYPED if only_typos else _ALIKE
        if is_reworded or (matcher.quick_ratio() >= least and matcher.ratio() >= least):
            best = max(best, (matcher.ratio(), other))
    return best[1] or None
