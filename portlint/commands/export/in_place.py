"""Brings a sample or a page up to date, in the encoding and with the line ends that it has."""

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
    before = text.replace("\r\n", "\n")
    try:
        after = import_module(f"{__package__}.{target.platform}").update(before, needs, target)
    except PortlintError as error:
        raise PortlintError(f"{shown}: {error}") from None
    return encode_like(content, after if before == text else _with_line_ends(text, after))


def _with_line_ends(original: str, text: str) -> str:
    """A line that stays keeps its own end, and a new one gets CRLF."""
    old, new = original.split("\n"), text.split("\n")
    result = [f"{line}\r" for line in new[:-1]] + new[-1:]
    bare = [line.removesuffix("\r") for line in old[:-1]]
    for start, place, size in SequenceMatcher(None, bare, new[:-1], False).get_matching_blocks():
        result[place : place + size] = old[start : start + size]
    return "\n".join(result)
