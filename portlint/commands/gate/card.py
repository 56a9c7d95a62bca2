"""Parses a run card: flat `key: value` lines with `#` comments."""

import re
import unicodedata
from typing import NamedTuple

from portlint.commands.gate.faults import Fault, quoted
from portlint.commands.gate.files import filled_lines

_QUOTED = re.compile(
    r"""(?: "((?:\\.|[^"\\])*+)" | '((?:''|[^'])*+)' | [\u201c\u2018]([^\u201d]*?)[\u201d\u2019] )
        \s*+(?:\#.*)?""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|\s)#")
_YAML_MARKERS = ("---", "...")


class Field(NamedTuple):
    line: int
    value: str


def parse_card(text: str) -> tuple[dict[str, Field], list[Fault]]:
    """The fields by their key in snake case, and the lines that could not be taken."""
    fields: dict[str, Field] = {}
    faults = []
    for number, line in filled_lines(_visible(text)):
        if line.startswith("#") or line in _YAML_MARKERS:
            continue
        typed_key, colon, value = line.partition(":")
        key = "_".join(_unquoted(typed_key).lower().replace("-", " ").split())
        if not colon or not key:
            faults.append(Fault(number, "not a `key: value` line"))
        elif key in fields:
            first = fields[key].line
            faults.append(Fault(number, f"{quoted(key)} is repeated; it is also on line {first}"))
        else:
            fields[key] = Field(number, _unquoted(value))
    return fields, faults


def _visible(text: str) -> str:
    """A pasted zero-width space must not fill a blank, or make one name into two."""
    marks = {ord(char): None for char in set(text) if unicodedata.category(char) == "Cf"}
    return text.translate(marks)


def _unquoted(text: str) -> str:
    if match := _QUOTED.fullmatch(text.strip()):
        return "".join(match.groups("")).strip()
    return _COMMENT.split(text, maxsplit=1)[0].strip()
