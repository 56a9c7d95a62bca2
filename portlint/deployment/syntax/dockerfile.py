"""Splits a Dockerfile into instructions and their words, by BuildKit's rules."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from portlint.deployment.document import Document, Excerpt
from portlint.model.records import Site

_DIRECTIVE = re.compile(r"\s*#\s*(syntax|escape|check)\s*=\s*(.+?)\s*", re.IGNORECASE)
_HEAD = re.compile(r"\s*(ONBUILD\s+)?(\S+)((?:\s+--\S*)*)\s*", re.IGNORECASE)
_HEREDOC = re.compile(r"\d*<<(-?)(\s*)([^<]+)")
_MAY_HAVE_HEREDOC = ("RUN", "COPY", "ADD")
# In these patterns, ESC stands for the file's escape character.
_QUOTED = r"""ESC.|'[^']*'|"(?:ESC.|[^"])*+\""""
_WORD = rf"(?:\d*<<-?\s*)?(?:{_QUOTED}|\S)+"
_CONTINUATION = r"(?<!ESC)ESC[ \t]*$"


class Word(NamedTuple):
    text: str
    """As it is written, with its quotes."""
    start: int
    """Its offset in the Dockerfile."""


class Instruction(NamedTuple):
    keyword: str
    flags: list[str]
    text: str
    """What follows the flags, with continued lines joined."""
    words: list[Word]
    site: Site
    is_trigger: bool
    """It follows `ONBUILD`, so it runs in the stages that are built on this one."""
    heredocs: dict[str, Document | None]
    """By the word that opens each. None for one that is never closed."""


class Dockerfile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._escape = re.escape(_escape_character(document.lines))
        self._lines = deque(re.finditer(r"(?m)^.*$", document.text))

    def instructions(self) -> Iterator[Instruction]:
        text, offsets = "", list[int]()
        while self._lines:
            line = self._lines.popleft()
            # Comments and blank lines are dropped first, so neither continues or ends anything.
            if line[0].lstrip()[:1] in ("", "#"):
                continue
            continuation = self._pattern(_CONTINUATION).search(line[0])
            kept = line[0][: continuation.start()] if continuation else line[0]
            text += kept
            offsets += range(line.start(), line.start() + len(kept))
            if not continuation:
                yield from self._instruction(text.rstrip(), offsets)
                text, offsets = "", []
        yield from self._instruction(text.rstrip(), offsets)

    def unquoted(self, word: str) -> str:
        """Without its quotes and escapes. A dollar sign that these protect is written `$$`."""

        def literal(match: re.Match[str]) -> str:
            if match[0][0] == '"':
                return self._pattern(r'ESC(["$]|ESC)').sub(literal, match[0][1:-1])
            return (match[0][1:-1] if match[0][0] == "'" else match[0][1:]).replace("$", "$$")

        return self._pattern(_QUOTED).sub(literal, word)

    def _pattern(self, source: str) -> re.Pattern[str]:
        return re.compile(source.replace("ESC", self._escape))

    def _instruction(self, text: str, offsets: list[int]) -> Iterator[Instruction]:
        if head := _HEAD.match(text):
            keyword, rest = head[2].upper(), text[head.end() :]
            matches = self._pattern(_WORD).finditer(text, head.end())
            words = [Word(each[0], offsets[each.start()]) for each in matches]
            site = self.document.site(offsets[head.start(2)], offsets[len(text) - 1] + 1)
            heredocs = dict(self._heredocs(words, site)) if keyword in _MAY_HAVE_HEREDOC else {}
            yield Instruction(keyword, head[3].split(), rest, words, site, bool(head[1]), heredocs)

    def _heredocs(self, words: list[Word], site: Site) -> Iterator[tuple[str, Document | None]]:
        """Takes their lines out of those that are still to be read."""
        for opening in filter(None, (_HEREDOC.fullmatch(each.text) for each in words)):
            lines, name = list(self._lines), self.unquoted(opening[3])
            texts = [line[0].lstrip("\t" if opening[1] else "") for line in lines]
            end = texts.index(name) if name in texts else -1
            self._lines = deque(lines[end + 1 :])
            if end >= 0:
                place = self.document.site(lines[0].start(), lines[end].start())
                yield opening[0], Excerpt(self.document, "\n".join(texts[:end]), place)
            elif not opening[2]:  # With a space it may be a shift, as in `$((1 << 2))`.
                yield opening[0], None


def json_list(text: str) -> list[str] | None:
    """The words of an instruction that is written as a list."""
    with suppress(ValueError):
        value = json.loads(text)
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return value
    return None


def _escape_character(lines: list[str]) -> str:
    """Parser directives count only until the first line that is not one."""
    for line in lines:
        if not (directive := _DIRECTIVE.fullmatch(line)):
            break
        if directive[1].lower() == "escape" and directive[2] == "`":
            return "`"
    return "\\"
