"""Takes a variable's description from the comment that stands with its read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from portlint.analysis.index.program import Program
from portlint.model.comments import comment_above, is_heading, is_prose
from portlint.model.records import Finding

_SETTING = re.compile(r"""\s+(?:[A-Z][A-Z\d_]* ?[=:]|["']?\w+["']?: )""")
"""A constant, a field or an entry of a table."""
_DOCSTRING = re.compile(r'\s*"""(.+)"""\s*')


class Comments:
    def __init__(
        self, program: Program, read: Callable[[str], bytes], variables: Iterable[Finding]
    ) -> None:
        self._program = program
        self._lines = cache(lambda path: read(path).decode("utf-8-sig", "replace").splitlines())
        self._names: dict[tuple[str, int], set[str]] = defaultdict(set)
        """The variables that are read on each line."""
        for each in variables:
            self._names[each.site[:2]].add(each.value)

    def of(self, finding: Finding) -> str | None:
        file, line, _, last, _ = finding.site
        unit_id = self._program.unit_at(finding.site)
        if unit_id is None or len(self._names[file, line]) > 1:
            return None
        lines, unit = self._lines(file), self._program.unit(unit_id)
        if below := _DOCSTRING.fullmatch("".join(lines[last : last + 1])):
            return below[1].strip()
        if _is_a_step(lines, line):
            return None
        span = range(unit.first_line, unit.last_line + 1)
        is_alone = len(span) < 8 and all(self._names[file, n] <= {finding.value} for n in span)
        if is_alone and not lines[unit.first_line - 1].startswith(("class", "def", "if", "try")):
            line, last = (line, last) if comment_above(lines, line) else (span[0], span[-1])
        text = comment_above(lines, line)
        is_shared = bool(self._names[file, last + 1] - {finding.value})
        return text if is_prose(text) and not (is_shared and is_heading(text)) else None


def _is_a_step(lines: list[str], line: int) -> bool:
    """Whether the line is a step of a function, whose comment says what the step does."""
    text = "".join(lines[line - 1 : line])
    return text[:1].isspace() and not _SETTING.match(text)
