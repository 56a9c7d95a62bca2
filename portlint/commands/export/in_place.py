"""Brings a sample or a page up to date, in the encoding and with the line ends that it has."""

import re
from difflib import SequenceMatcher
from importlib import import_module

from portlint.commands.confine.needs import Needs
from portlint.commands.export.target import Target
from portlint.model.decoding import decode_text, encode_like
from portlint.model.errors import PortlintError

KEPT_IN_STEP = ("dotenv", "markdown")


def updated(content: bytes, shown: str, needs: Needs, target: Target) -> bytes | None:
    """None if the file has nothing to keep."""
    text = decode_text(content, shown)
    if not text.strip():
        return None
    before = re.sub("\r\n?", "\n", text)
    try:
        after = import_module(f"{__package__}.{target.platform}").update(before, needs, target)
    except PortlintError as error:
        raise PortlintError(f"{shown}: {error}") from None
    return encode_like(content, after if before == text else _with_line_ends(text, after))


def _with_line_ends(original: str, text: str) -> str:
    """A line that stays keeps its own end, and a new one gets that of the first line."""
    parts, new = re.split("(\r\n?|\n)", original), text.split("\n")
    ends = [parts[1]] * (len(new) - 1) + [""]
    for start, place, size in SequenceMatcher(
        None, parts[:-1:2], new[:-1], False
    ).get_matching_blocks():
        ends[place : place + size] = parts[1::2][start : start + size]
    return "".join(line + end for line, end in zip(new, ends, strict=True))
