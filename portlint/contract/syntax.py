"""JSON with positions, and with errors in the words of someone who typed it."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from portlint.model.errors import PortlintError
from portlint.model.records import Site

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s\[\]{},:]+')
_LINE_END = re.compile(r"\r\n|\r|\n")
_MAX_DEPTH = 8
BACKSLASH_ADVICE = "a backslash starts an escape in JSON; write / in paths, or double it"


class Node(NamedTuple):
    """A JSON value and its offsets. `value` is None for a list or an object."""

    start: int
    end: int
    value: object = None
    items: "tuple[Node, ...] | None" = None
    members: "dict[str, tuple[Node, Node]] | None" = None
    """An object's keys, each with its own node and its value's."""


class Document:
    """A contract's text. `file` is its path in reports, `shown` its path in error messages."""

    def __init__(self, text: str, file: str, shown: str) -> None:
        self.text = text
        self.file = file
        self._shown = shown
        self._line_starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
        self._validate()
        tokens = _TOKEN.finditer(text)
        self.root = self._node(next(tokens), tokens, 0)

    @property
    def newline(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def site(self, start: int, end: int) -> Site:
        return Site(self.file, *self._position(start), *self._position(end))

    def indentation(self, offset: int) -> str | None:
        """The blanks before `offset` on its line, or None if something else stands there."""
        start = offset
        while start and self.text[start - 1] in " \t":
            start -= 1
        return self.text[start:offset] if self._position(start)[1] == 1 else None

    def fail(self, offset: int, message: str) -> NoReturn:
        line, column = self._position(offset)
        raise PortlintError(f"{self._shown}:{line}:{column}: {message}") from None

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def _validate(self) -> None:
        try:
            json.loads(self.text, parse_int=float)
        except json.JSONDecodeError as error:
            self.fail(*_explain(self.text, error))
        except RecursionError:
            self.fail(0, "nested far too deeply to be a contract")

    def _node(self, token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Node:
        """The text is known to be JSON, so commas and colons need no attention."""
        if token[0] not in ("[", "{"):
            return Node(token.start(), token.end(), json.loads(token[0], parse_int=float))
        if depth > _MAX_DEPTH:
            self.fail(token.start(), "nested too deeply to be a contract")
        children = []
        while (last := next(tokens))[0] not in ("]", "}"):
            children.append(self._node(last, tokens, depth + 1))
        if token[0] == "[":
            return Node(token.start(), last.end(), items=tuple(children))
        members: dict[str, tuple[Node, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = str(key.value)
            if name in members:
                first = self._position(members[name][0].start)[0]
                self.fail(key.start, f"the key `{name}` is repeated; it is also on line {first}")
            members[name] = key, value
        return Node(token.start(), last.end(), members=members)


def _explain(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    """Where the fault is, and its likely cause."""
    before, after = text[: error.pos].rstrip(), text[error.pos :]
    if not text.strip():
        return 0, "the file is empty; a contract that declares nothing is {}"
    if after.startswith(("//", "/*", "#")):
        return error.pos, 'JSON has no comments; give an entry a "reason" instead'
    if before.endswith(",") and after.startswith(("]", "}")):
        return len(before) - 1, "JSON allows no trailing comma"
    if "trailing comma" in error.msg:  # Python 3.13 points at the comma itself
        return error.pos, "JSON allows no trailing comma"
    if after.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return error.pos, "an unresolved merge conflict, which `portlint update` settles"
    if after.startswith(("'", "\u2018", "\u2019", "\u201c", "\u201d")):
        return error.pos, 'JSON strings need straight double quotes (")'
    line = _LINE_END.split(before[-200:])[-1] + _LINE_END.split(after[:200])[0]
    if "escape" in error.msg or '\\"' in line:
        return error.pos, BACKSLASH_ADVICE
    if after[:1].isspace() and not after[0].isascii():
        return error.pos, f"U+{ord(after[0]):04X} looks like a space, but JSON does not allow it"
    if not after:
        return error.pos, "the file ends before the JSON does"
    return error.pos, f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
