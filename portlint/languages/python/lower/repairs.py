"""Rewrites the few valid forms that libcst refuses."""

import contextlib
import io
import re
import tokenize

from portlint.languages.python.source import Snippet

_BRACKETED_TARGET = re.compile(r"(?:^|(?<=[:;]))([ \t]*)\( *([\w.]+) *\)(?=\s*:)")
_LEADING_FORM_FEED = re.compile(r"^[ \t\f]*\f")
_LONGEST_STRING_RUN = 500


def repaired(snippet: Snippet) -> tuple[list[str], Snippet]:
    """The repaired lines to parse, and the snippet in which to find their tokens' positions."""
    lines = list(snippet.lines)
    _break_string_runs(lines)
    plain = [_BRACKETED_TARGET.sub(r"\1\2", _LEADING_FORM_FEED.sub("", line)) for line in lines]
    _drop_leading_backslashes(plain)
    return plain, snippet._replace(lines=lines)


def _drop_leading_backslashes(lines: list[str]) -> None:
    """A statement that begins with a line of only a backslash takes that line's indent."""
    for row, line in enumerate(lines[:-1]):
        if line.strip() == "\\" and not (row and lines[row - 1].endswith("\\")):
            indent = line.partition("\\")[0]
            lines[row] = ""
            lines[row + 1] = indent + lines[row + 1].lstrip() if indent else lines[row + 1]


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
