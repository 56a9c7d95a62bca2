"""Lines of styled text: the text reports are laid out once, then painted or left plain."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from portlint.report.safe import without_ci_commands

_ROOM_FOR_A_HANGING_INDENT = 40
_CODE = re.compile(r'`[^`]+`\S*|\{".*\}\S*')
_GLUE = "\0"
"""A space that is not broken at. Text that is fit to print has none."""


class Span(NamedTuple):
    """Text that is already fit to print, and its style in rich's notation."""

    text: str
    style: str = ""


Line = Sequence[Span]
BLANK: Line = ()


def paragraph(label: Span, body: Span, width: int | None) -> Iterator[Line]:
    """`label`, then `body` wrapped beside it. Paths are never broken, nor code that fits a line."""
    if width is None or len(label.text) + len(body.text) <= width:
        yield label, body
        return
    indent = len(label.text)
    if width - indent < _ROOM_FOR_A_HANGING_INDENT:
        indent = min(indent, len(label.text) - len(label.text.lstrip()) + 4)
    # A stand-in for the label is wrapped with the body, so a first word too long to fit moves down.
    stand_in = "x" * (len(label.text) - 1) + " " if label.text else ""

    def whole(code: re.Match[str]) -> str:
        return code[0].replace(" ", _GLUE) if indent + len(code[0]) < width else code[0]

    wrapped = textwrap.wrap(
        stand_in + _CODE.sub(whole, body.text),
        max(width, 1),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    first, *rest = [line.replace(_GLUE, " ") for line in wrapped] or [""]
    yield label, Span(first[len(stand_in) :], body.style)
    for text in rest:
        yield (Span(text, body.style),)


def plain(lines: Iterable[Line]) -> str:
    """The lines with no styles."""
    return without_ci_commands(
        "".join("".join(span.text for span in line).rstrip() + "\n" for line in lines)
    )
