"""Reads the files that people hand to `gate` and `triage`."""

import re
from collections.abc import Iterator
from pathlib import Path

from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError
from portlint.project import DiskTree

# Not str.splitlines: U+2028 may stand unescaped in a JSON string.
_LINE_END = re.compile(r"\r\n?|\n")


def read_text(path: str) -> str:
    """A regular file's text, from UTF-8 or UTF-16."""
    try:
        content = DiskTree(Path.cwd()).read(path)
    except OSError as error:
        raise PortlintError(f"cannot read {path}: {error.strerror}") from None
    text = decode_text(content, path)
    if "\0" in text:
        raise PortlintError(f"cannot read {path}: it is not a text file")
    return text


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, trimmed, with its number."""
    for number, line in enumerate(_LINE_END.split(text), 1):
        if line := line.lstrip("\ufeff").strip():  # `cat` leaves a BOM where each file began
            yield number, line
