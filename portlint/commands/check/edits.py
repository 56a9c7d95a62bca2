"""Follows a stretch of code from one version of a project to a later one.

Code is compared as tokens, so commenting it out deletes it, and reformatting it does not. Lines
are lined up within each file first. What that leaves over is looked for among the lines that were
added anywhere, which finds code that moved.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from portlint.model.records import Site
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES
from portlint.model.tokens import tokens
from portlint.project import ProjectFolder


class Word(NamedTuple):
    """A token, or one line of a string."""

    site: Site
    text: str
    is_string: bool


class Edits:
    def __init__(self, before: ProjectFolder, after: ProjectFolder, files: Iterable[str]) -> None:
        """`files` are those that were analysed in the later version."""
        self._before, self._after = before, after
        self._files = sorted(files)
        self._file = cache(self._open)

    def follow(self, site: Site) -> Site | None:
        """Where the code at an old site stands now; None if it was deleted or rewritten."""
        return self.follow_words(self._words_at(site))

    def extension(self, site: Site) -> Site | None:
        """Where the call at an old site stands now, if its arguments were only added to."""
        return self._file(site.file).extended(self._words_at(site))

    def follow_words(self, words: Sequence[Word]) -> Site | None:
        if not words:
            return None
        file = words[0].site.file
        own = self._file(file)
        if kept := own.kept(words):
            return kept
        others = (self._file(name) for name in self._changed if name != file)
        return own.added(words) or next(filter(None, (each.added(words) for each in others)), None)

    def strings_at(self, site: Site) -> list[Word]:
        """The string literals on the lines of an old site."""
        words = self._file(site.file).words_on(site.line, site.end_line)
        return [each for each in words if each.is_string]

    def replacement(self, site: Site) -> Site:
        """The lines that stand where those of an old site stood."""
        return self._file(site.file).replacement(site)

    def _words_at(self, site: Site) -> list[Word]:
        words = self._file(site.file).words_on(site.line, site.end_line)
        return [each for each in words if overlaps(each.site, site)]

    @cached_property
    def _changed(self) -> list[str]:
        base = self._before.folder
        self._before.tree.preload((base / name).as_posix() for name in self._files)
        return [name for name in self._files if self._before.text(name) != self._after.text(name)]

    def _open(self, name: str) -> "_File":
        # A file that is no longer imported is still there. One that git now ignores is not.
        is_source = name in self._files or name in self._after.files.reserve
        later = self._after.text(name) if is_source else None
        return _File(name, self._before.text(name) or "", later or "")


def overlaps(one: Site, other: Site) -> bool:
    return one.file == other.file and one[1:3] < other[3:] and other[1:3] < one[3:]


class _File:
    def __init__(self, name: str, old: str, new: str) -> None:
        self._name = name
        self._old = list(_words(name, old))
        self._new = self._old if new == old else list(_words(name, new))
        before, after = _lines(self._old), _lines(self._new)
        matcher = SequenceMatcher(None, list(before.values()), list(after.values()))
        old_numbers, new_numbers = list(before), list(after)
        self._line_now = {
            old_numbers[a + n]: new_numbers[b + n]
            for a, b, size in matcher.get_matching_blocks()
            for n in range(size)
        }
        self._added_lines = set(after) - set(self._line_now.values())

    def words_on(self, first: int, last: int) -> list[Word]:
        return _on_lines(self._old, first, last)

    def kept(self, words: Sequence[Word]) -> Site | None:
        """Where old words are, if all their lines are as they were."""
        if not all(each.site.line in self._line_now for each in words):
            return None
        return _stretch(self._counterpart(words[0]), self._counterpart(words[-1]))

    def added(self, words: Sequence[Word]) -> Site | None:
        """Where these words follow each other, at least partly on a new line."""
        return self._first_new(self._new[at : at + len(words)] for at in self._find(words))

    def extended(self, call: Sequence[Word]) -> Site | None:
        """Where the same function is now called with these words among others."""
        bracket = next((n for n, each in enumerate(call) if each[1:] == ("(", False)), None)
        if not bracket:
            return None
        runs = (
            self._to_closing_bracket(at, at + bracket) for at in self._find(call[: bracket + 1])
        )
        return self._first_new(run for run in runs if _is_within(call, run))

    def replacement(self, site: Site) -> Site:
        above = (now for line, now in self._line_now.items() if line < site.line)
        below = (now for line, now in self._line_now.items() if line > site.end_line)
        end = self._new[-1].site.line + 1 if self._new else 0
        return Site(self._name, max(above, default=0) + 1, 0, min(below, default=end), 0)

    def _find(self, words: Sequence[Word]) -> Iterator[int]:
        text, starts = self._stream
        for found in re.finditer(re.escape(_spell(words)), text):
            yield bisect_left(starts, found.start())

    def _first_new(self, runs: Iterable[list[Word]]) -> Site | None:
        new = (run for run in runs if any(each.site.line in self._added_lines for each in run))
        return next((_stretch(run[0], run[-1]) for run in new), None)

    def _to_closing_bracket(self, start: int, bracket: int) -> list[Word]:
        depth = 0
        for end in range(bracket, len(self._new)):
            word = self._new[end]
            depth += 0 if word.is_string else (word.text == "(") - (word.text == ")")
            if not depth:
                return self._new[start : end + 1]
        return []

    def _counterpart(self, word: Word) -> Word:
        line = word.site.line
        now = self._line_now[line]
        return _on_lines(self._new, now, now)[self.words_on(line, line).index(word)]

    @cached_property
    def _stream(self) -> tuple[str, list[int]]:
        spellings = [_spell([each]) for each in self._new]
        return "".join(spellings), [0, *accumulate(map(len, spellings))]


def _words(file: str, source: str) -> Iterator[Word]:
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source))]
    line_of_text = re.compile(r"[^\r\n]+")
    for token in tokens(source, file.endswith(JAVASCRIPT_SUFFIXES)):
        if token.kind not in ("newline", "separator"):  # formatters add and drop these
            for piece in line_of_text.finditer(source, token.start, token.end):
                line = bisect_right(starts, piece.start())
                column = piece.start() - starts[line - 1] + 1
                site = Site(file, line, column, line, column + len(piece[0]))
                yield Word(site, piece[0].strip(), token.kind == "string")


def _on_lines(words: list[Word], first: int, last: int) -> list[Word]:
    start = bisect_left(words, first, key=lambda each: each.site.line)
    return words[start : bisect_right(words, last, key=lambda each: each.site.line)]


def _lines(words: Iterable[Word]) -> dict[int, str]:
    return {line: _spell(own) for line, own in groupby(words, lambda each: each.site.line)}


def _spell(words: Iterable[Word]) -> str:
    return "".join(f"\n{each.is_string:d}{each.text}\r" for each in words)


def _is_within(words: Iterable[Word], others: Iterable[Word]) -> bool:
    """Whether the words all stand among the others, in their order."""
    rest = (each[1:] for each in others)
    return all(each[1:] in rest for each in words)


def _stretch(first: Word, last: Word) -> Site:
    return Site(*first.site[:3], *last.site[3:])
