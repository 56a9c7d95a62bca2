"""Small phrases that many messages share."""

from collections.abc import Iterable


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or nothing when no known word is close."""
    from difflib import get_close_matches

    by_folded = {name.lower(): name for name in known}
    close = get_close_matches(word.lower()[:200], by_folded, n=1)
    return f"; did you mean `{by_folded[close[0]]}`?" if close else ""


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Refuse a word from a short, closed list, and say what would do."""
    names = list(known)
    advice = did_you_mean(word, names) or f"; expected one of {', '.join(names)}"
    return f"unknown {what} `{word}`{advice}"


def counted(number: int, singular: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def first_few(items: Iterable[str], most: int = 3) -> str:
    """`a, b, c and 2 more`."""
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if every[most:] else "")
