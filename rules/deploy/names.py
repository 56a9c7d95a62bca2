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
    """The known name that is spelled most alike, if it is close."""
    from difflib import SequenceMatcher

    least, best = _MISTYPED if only_typos else _ALIKE, (0.0, "")
    for other in known:
        matcher = SequenceMatcher(None, name.upper(), other.upper())
        is_alike = matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least
        if (is_alike and matcher.ratio() >= least) or (
            not only_typos and _is_reworded(name, other)
        ):
            best = max(best, (matcher.ratio(), other))
    return best[1] or None


def _is_reworded(name: str, other: str) -> bool:
    """One word more or fewer, or one cut short: `DB_PASS` for `DB_PASSWORD`."""
    words, others = (set(each.upper().split("_")) for each in (name, other))
    differing = sorted(words ^ others)
    if len(differing) == 2 and len(words) == len(others) > 1:
        return len(differing[0]) > 2 and differing[1].startswith(differing[0])
    return len(words & others) > 1 and len(differing) < 2
