"""Finds `# portlint:` comments and the statements that they speak for."""

import contextlib
import io
import re
import tokenize

from portlint.ir.outline import Note
from portlint.ir.spans import span

_ANYWHERE = re.compile("portlint", re.IGNORECASE)
_DIRECTIVE = re.compile(r"#\s*portlint\s*:(.*)", re.IGNORECASE)
_LAYOUT = {tokenize.NL, tokenize.INDENT, tokenize.DEDENT}


def notes_in(text: str) -> list[Note]:
    """A comment speaks for the logical line that it is on or directly above."""
    if not _ANYWHERE.search(text):
        return []
    notes: list[Note] = []
    waiting: list[Note] = []
    first_line = last_comment = 0
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            line = token.start[0]
            if token.type == tokenize.NEWLINE:
                notes += [note._replace(first_line=first_line, last_line=line) for note in waiting]
                waiting, first_line = [], 0
            elif token.type not in _LAYOUT:
                if not first_line and line > last_comment + 1:
                    notes += waiting  # A blank line parts them from whatever follows.
                    waiting = []
                if token.type == tokenize.COMMENT:
                    last_comment = line
                    waiting += _note(token)
                elif not first_line:
                    first_line = line
    return notes + waiting


def _note(comment: tokenize.TokenInfo) -> list[Note]:
    match = _DIRECTIVE.search(comment.string)
    if not match:
        return []
    line, column = comment.start
    where = span(line, column + match.start() + 1, line, comment.end[1] + 1)
    return [Note(where, match[1].strip(), line, line)]
