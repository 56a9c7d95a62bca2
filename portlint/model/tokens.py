"""Just enough of a lexer to tell literals from code in Python and JavaScript. It never fails."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FIELD = r"\{(?:[^{}\r\n]|\{[^{}\r\n]*+\})*+\}"
_COMMON = r"""
    | (?P<word>[^\W\d]\w*) | (?P<number>\d[\w.]*)
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<separator>[,;]) | (?P<newline>[\r\n]\s*)
    | (?P<operator>[=!<>]=+|=>|\S)
"""
_PYTHON = rf"""(?xs)
    (?P<skip>\#[^\r\n]*|\\\r?\n)
    | (?P<template>(?i:[ft]r?|r[ft]))?(?i:[ub]|b?r|rb)?
      (?:(?P<triple>\"\"\"|''')(?P<long>(?:\\.|(?!(?P=triple)).)*+)(?P=triple)?
      | (?P<quote>["'])
        (?P<short>(?:\\\r?.|(?(template){_FIELD}|(?!))|(?!(?P=quote))[^\r\n])*+)(?P=quote)?)
    {_COMMON}"""
_JAVASCRIPT = rf"""(?xs)
    (?P<skip>//[^\r\n]*|/\*.*?(?:\*/|\Z)
      | (?<=[(,=:])[ ]?/(?:\\.|\[[^\]\r\n]*+\]|[^/*\r\n]|(?<!/)\*)++/
      | [\r\n]\s*+(?=[?:|&.+]))
    | (?P<template>`)(?P<long>(?:\\.|\${_FIELD}|[^`])*+)`?
    | (?P<quote>["'])(?P<short>(?:\\\r?.|(?!(?P=quote))[^\r\n])*+)(?P=quote)?
    {_COMMON}"""
_PYTHON_DEFINITION = r"""(?xs)
    \#[^\r\n]* | (\"\"\"|''')(?:[^\\"']++|\\.|(?!\1).)*+\1?
    | (["'])(?:\\\r?.|(?!\2)[^\r\n])*+\2?
    | \n(?P<definition>[ \t]*+(?:async[ ])?(?:def|class)[ ])
"""


class Token(NamedTuple):
    """A `string` is the text between its quotes; a template's fields are bracketed code."""

    kind: str
    text: str
    start: int
    end: int


def tokens(
    source: str, javascript: bool, start: int = 0, end: int | None = None
) -> Iterator[Token]:
    """The tokens of `source[start:end]`, without comments and joined lines."""
    pattern = re.compile(_JAVASCRIPT if javascript else _PYTHON)
    for match in pattern.finditer(source, start, len(source) if end is None else end):
        kind = match.lastgroup or "skip"
        if kind in ("long", "short") and match["template"]:
            yield from _template(source, javascript, *match.span(kind))
        elif kind in ("long", "short"):
            yield Token("string", match[kind], *match.span(kind))
        elif kind != "skip":
            yield Token(kind, match[0], *match.span())


def definitions(source: str) -> Iterator[int]:
    """The offsets of Python's `def` and `class` lines: lexing can start afresh at each."""
    for match in re.finditer(_PYTHON_DEFINITION, source):
        if match["definition"]:
            yield match.start("definition")


def _template(source: str, javascript: bool, start: int, end: int) -> Iterator[Token]:
    for field in re.compile(rf"\${_FIELD}" if javascript else _FIELD).finditer(source, start, end):
        yield Token("string", source[start : field.start()], start, field.start())
        yield Token("open", "(", field.start(), field.start() + 1)
        yield from tokens(source, javascript, field.start() + 1 + javascript, field.end() - 1)
        yield Token("close", ")", field.end() - 1, field.end())
        start = field.end()
    yield Token("string", source[start:end], start, end)
