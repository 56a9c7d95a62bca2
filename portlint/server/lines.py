"""Lines as editors count them, and where they go as a text is edited."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from portlint.judge import Verdict
from portlint.model.records import Finding, Site, Step
from portlint.model.results import Diagnostic

_LINE_END = re.compile(r"\r\n|\r|\n")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, it does not break at a form feed."""
    return _LINE_END.split(text) if "\r" in text else text.split("\n")


def newline_of(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


class Drift:
    """Moves sites from the last sound text of half-typed files to the text that is shown."""

    def __init__(self, texts: Mapping[str, tuple[str, str]]) -> None:
        """`texts` has both for each such file."""
        self._lines = {file: _kept_lines(*map(split_lines, both)) for file, both in texts.items()}

    def __contains__(self, file: str) -> bool:
        return file in self._lines

    def site(self, site: Site) -> Site | None:
        """None if its first line has been edited."""
        if site.file not in self._lines:
            return site
        kept = self._lines[site.file]
        if (line := kept.get(site.line)) is None:
            return None
        end_line = kept.get(site.end_line, line + site.end_line - site.line)
        return site._replace(line=line, end_line=end_line)

    def verdict(self, verdict: Verdict) -> Verdict:
        if not self._lines:
            return verdict
        moved = {each: new for each in verdict.diagnostics if (new := self._diagnostic(each))}
        return verdict._replace(
            findings=tuple(filter(None, map(self._finding, verdict.findings))),
            diagnostics=tuple(moved.values()),
            changes={moved[k]: change for k, change in verdict.changes.items() if k in moved},
        )

    def _finding(self, item: Finding) -> Finding | None:
        if item.site.file not in self and not any(step.site.file in self for step in item.trace):
            return item
        site = self.site(item.site)
        return site and item._replace(site=site, trace=self._trace(item.trace))

    def _diagnostic(self, item: Diagnostic) -> Diagnostic | None:
        site, cause = self.site(item.site), item.cause
        if cause:
            place = self.site(cause.site)
            cause = place and cause._replace(site=place)
        return site and item._replace(site=site, trace=self._trace(item.trace), cause=cause)

    def _trace(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(Step(site, step.note) for step in steps if (site := self.site(step.site)))


def _kept_lines(old: list[str], new: list[str]) -> dict[int, int]:
    """The new number of each line that is still there. Only the part that differs is matched."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_matching_blocks()
    blocks = [(0, 0, head), *((a + head, b + head, n) for a, b, n in middle)]
    blocks.append((old_end, new_end, tail))
    return {a + n: b + n for a, b, size in blocks for n in range(1, size + 1)}


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines they start with in common."""
    return sum(takewhile(bool, map(eq, old, new)))
