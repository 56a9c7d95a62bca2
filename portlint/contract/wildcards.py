"""Matching with `*`. No regular expressions: a pattern with many stars must stay linear."""


def matches(pattern: str, text: str, at_least: int = 0) -> bool:
    """Whether `pattern` matches all of `text`, each `*` taking `at_least` characters.

    A `*` in the text is an unknown part, which only a `*` in the pattern can match.
    """
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        found = text.find(piece, position + at_least)
        if found < 0:
            return False
        position = found + len(piece)
    return len(text) - len(last) >= position + at_least and text.endswith(last)


def overlap(one: str, other: str) -> bool:
    """Whether some text matches both patterns."""
    if "*" not in one or "*" not in other:
        return matches(one, other) or matches(other, one)
    heads = sorted((each.partition("*")[0] for each in (one, other)), key=len)
    tails = sorted((each.rpartition("*")[2] for each in (one, other)), key=len)
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])
