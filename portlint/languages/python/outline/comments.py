"""Finds `# portlint:` comments and the statements that they apply to."""

import contextlib
import re
import tokenize

from portlint.ir.outline import Note
from portlint.ir.spans import span

_DIRECTIVE = re.compile(r"#\s*portlint\s*:(.*)", re.IGNORECASE)
_LAYOUT = {tokenize.NL, tokenize.ENDMARKER}


def notes_in(text: str) -> list[Note]:
    """A comment applies to the logical line that it is on or directly above."""
    if "portlint" not in text.casefold():
        return []
    notes: list[Note] = []
    waiting: list[Note] = []
    first_line = last_comment = 0
    lines = text.split("\n")
    # Indents do not matter here, and `tokenize` gives up on some that Python accepts.
    unindented = (line.lstrip() + "\n" for line in lines)
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(unindented.__next__):
            line = token.start[0]
            if token.type == tokenize.NEWLINE:
                notes += [note._replace(first_line=first_line, last_line=line) for note in waiting]
                waiting, first_line = [], 0
            elif token.type not in _LAYOUT:
                if not first_line and line > last_comment + 1:
                    notes += waiting  # A blank line separates them from whatever follows.
                    waiting = []
                if token.type == tokenize.COMMENT:
                    last_comment = line
                    waiting += _note(token, lines[line - 1])
                elif not first_line:
                    first_line = line
    return notes + waiting


def _note(comment: tokenize.TokenInfo, source_line: str) -> list[Note]:
    match = _DIRECTIVE.search(comment.string)
    if not match:
        return []
    line, end = comment.start[0], len(source_line) + 1
    where = span(line, end - len(match[0]), line, end)
    return [Note(where, match[1].strip(), line, line)]
