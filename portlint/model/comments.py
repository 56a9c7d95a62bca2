"""Reads the comment above a line of Python or JavaScript."""

import re
from collections.abc import Sequence

_COMMENT = re.compile(r"\s*(?:#:?|//|/\*\*?|\*(?!\w))+(.*?)(?:\*/)?\s*")
_RULER = re.compile(r"^[\s#*=/~_-]+|[\s#*=/~_-]+$")
_FOR_TOOLS = re.compile(
    r"(?i)!|portlint:|noqa|nosec|(?:type|pylint|fmt|ruff|pyright):|eslint-|@ts-"
)
_NO_PROSE = re.compile(
    r"(?i)^(?:todo|fixme|xxx|hack|copyright|spdx)\b|^[\w.\[\]\"']+ ?=[^=]|^\w+\("
)
_LONGEST_HEADING = 5


def comment_above(lines: Sequence[str], number: int) -> str:
    """The comment lines that end right above a line, as one text. `number` counts from 1."""
    texts: list[str] = []
    for line in reversed(lines[: number - 1]):
        if not (match := _COMMENT.fullmatch(line)):
            break
        text = (
            _RULER.sub("", match[1]) if re.search(r"[#*=~_-]{3}", line) else match[1].strip("* /")
        )
        if text and not _FOR_TOOLS.match(text):
            texts.insert(0, text)
    return "" if any(map(_NO_PROSE.search, texts)) else " ".join(texts)


def is_prose(text: str) -> bool:
    return len(text.split()) > 1


def is_heading(text: str) -> bool:
    """Whether it names a group of settings, as `Email settings` does."""
    words = text.split()
    return 0 < len(words) <= _LONGEST_HEADING and text[-1] not in ".,;" and "://" not in text
