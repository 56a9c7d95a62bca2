"""Rewrites the few valid forms that libcst refuses, without moving anything."""

import contextlib
import io
import re
import tokenize

from portlint.python.source import Excerpt

_BRACKETED_TARGET = re.compile(r"^(\s*)\(([\w.]+)\)(?=\s*:)")
_LONGEST_STRING_RUN = 500


def repaired(excerpt: Excerpt) -> Excerpt:
    lines = [
        "" if line.strip() == "\\" else _BRACKETED_TARGET.sub(r"\1\2  ", line)
        for line in excerpt.lines
    ]
    _break_string_runs(lines)
    return excerpt._replace(lines=lines)


def _break_string_runs(lines: list[str]) -> None:
    """libcst takes at most 3,000 adjacent literals, so join long runs with `+` now and then."""
    run = 0
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join(lines) + "\n").readline):
            if token.type == tokenize.STRING:
                run += 1
                row, column = token.start[0] - 1, token.start[1]
                line = lines[row]
                if run > _LONGEST_STRING_RUN and line[max(column - 1, 0) : column] in " \t":
                    lines[row] = f"{line[: max(column - 1, 0)]}+{line[column:]}"
                    run = 1
            elif token.type not in (tokenize.NL, tokenize.COMMENT):
                run = 0
