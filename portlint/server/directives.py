"""Finds a line where an `allow` comment speaks for a site, and changes nothing else."""

import re
from collections.abc import Iterator
from contextlib import suppress

from portlint.deployment.document import Document
from portlint.deployment.names import kind_of
from portlint.ir.outline import SourceError
from portlint.model.results import Diagnostic, Edit
from portlint.server.buffers import language_of
from portlint.server.lines import newline_of, split_lines

_MOST_TRIES = 30


def allowing(item: Diagnostic, text: str) -> Edit | None:
    """Tries the lines from the site's upward: one may be inside a string, or continue another."""
    site, lines = item.site, split_lines(text.removeprefix("\ufeff"))
    language = language_of(site.file, text[:200].encode(errors="replace"))
    if item.rule.startswith(("comment.", "source.")) or not (language or kind_of(site.file)):
        return None
    mark = "//" if language == "javascript" else "#"
    for index in range(min(site.line, len(lines)))[::-1][:_MOST_TRIES]:
        if lines[index].startswith("#!") or (index and lines[index - 1].endswith("\\")):
            continue
        indent = re.split(r"[^ \t]", lines[index])[0]
        comment = f"{indent}{mark} portlint: allow {item.rule} -- TODO: say why"
        trial = "\n".join([*lines[:index], comment, *lines[index:]])
        spans = _spoken_for(site.file, language, trial, index + 1)
        if any(first <= site.line + 1 <= last for first, last in spans):
            where = site._replace(line=index + 1, column=1, end_line=index + 1, end_column=1)
            return Edit(where, comment + newline_of(text))
    return None


def _spoken_for(file: str, language: str | None, text: str, line: int) -> Iterator[tuple[int, int]]:
    """The lines that the comment on `line` speaks for, if it is a comment."""
    if language is None:
        if not (kind_of(file) in ("compose", "yaml") and _is_in_scalar(text, line)):
            comments = Document(file, text).comments()
            yield from ((c.first_line, c.last_line) for c in comments if c.site.line == line)
        return
    from portlint.ir import spans
    from portlint.languages.javascript.outline import comments as javascript
    from portlint.languages.javascript.source import SyntaxTree
    from portlint.languages.python.outline import comments as python

    with suppress(SourceError):
        if language == "python":
            notes = python.notes_in(text)
        else:
            notes = javascript.notes_in(SyntaxTree(file, text.encode(errors="replace")))
        for note in notes:
            if spans.site(file, note.span).line == line:
                yield note.first_line, note.last_line


def _is_in_scalar(text: str, line: int) -> bool:
    import yaml

    with suppress(yaml.YAMLError):  # a chart's template is no YAML yet
        for token in yaml.scan(text):
            start, end = token.start_mark, token.end_mark
            is_scalar = isinstance(token, yaml.ScalarToken)
            if is_scalar and start and end and start.line < line - 1 < end.line:
                return True
    return False
