"""Compares two outlines of a file, to tell an edit inside its functions from any other."""

import re
import sys
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any, NamedTuple, TypeVar

from portlint.analysis.index.reads import ANYWHERE, STARRING
from portlint.ir import spans, words
from portlint.ir.outline import EVERYTHING, Imported, Outline
from portlint.model.records import Comment, Site

T = TypeVar("T")


class Edit(NamedTuple):
    """One that leaves a file's units, and the names that they bind and import, as they were."""

    path: str
    before: Outline
    after: Outline
    units: list[int]
    words: set[str]
    """Those that one of the edited units has gained or lost."""

    def touches(self, asked: Container[tuple[str, str]]) -> bool:
        has_star = any(each.local == EVERYTHING for u in self.after.units for each in u.imports)
        places = (ANYWHERE, self.path, *[STARRING] * has_star)
        return any((where, word) in asked for word in self.words for where in places)

    @property
    def moves_lines(self) -> bool:
        pairs = zip(self.before.units, self.after.units, strict=True)
        return any(old.first_line != new.first_line for old, new in pairs)

    def moved(self, record: T) -> T:
        """The record, with each site in an unedited unit of the file where it now stands."""
        held: Any = record
        if type(held) is Site:
            held = self._moved(held) if held.file == self.path else held
        elif isinstance(held, (tuple, frozenset)) and held:
            held = getattr(held, "_make", type(held))(map(self.moved, held))
        return held  # type: ignore[no-any-return]

    def _moved(self, site: Site) -> Site:
        pairs = zip(reversed(self.before.units), reversed(self.after.units), strict=True)
        holding = (n.first_line - o.first_line for o, n in pairs if o[0] <= site.line <= o[1])
        lines = next(holding, 0)  # The innermost: a method follows its class.
        return site._replace(line=site.line + lines, end_line=site.end_line + lines)


def edit_between(path: str, before: Outline, after: Outline) -> Edit | None:
    if before.eager != after.eager or _structure(before) != _structure(after):
        return None
    pairs = enumerate(zip(before.units, after.units, strict=True))
    units = [
        i for i, (old, new) in pairs if old.fingerprint != new.fingerprint or not new.fingerprint
    ]
    if any(after.units[index].only_imports for index in units):
        return None
    old_words, new_words = _words(before, units), _words(after, units)
    changed = {word for index in units for word in old_words[index] ^ new_words[index]}
    return Edit(path, before, after, units, changed)


def comments_in(path: str, outline: Outline) -> list[Comment]:
    return [Comment(spans.site(path, note.span), *note[1:]) for note in outline.notes]


def matches(patterns: Iterable[str], data: bytes) -> list[bytes]:
    found = (re.findall(pattern.encode("latin-1"), data) for pattern in patterns)
    return sorted({match for each in found for match in each})


def _structure(outline: Outline) -> list[object]:
    branches = [unit.branch for unit in outline.units]
    return [
        (
            *map(list, (unit.binds, unit.rebinds, unit.stores, unit.fields, unit.properties)),
            *(unit.only_imports, unit.owner, unit.is_class, unit.methods),
            # A function's own `import os` is nothing to any other unit.
            [each for each in unit.imports if each.local in unit.binds or not _is_standard(each)],
            unit.branch and branches.index(unit.branch),
        )
        for unit in outline.units
    ]


def _is_standard(imported: Imported) -> bool:
    return imported.module.partition(".")[0] in sys.stdlib_module_names


def _words(outline: Outline, units: list[int]) -> dict[int, set[str]]:
    found: dict[int, set[str]] = defaultdict(set)
    names = {words.imported(name): places for name, places in outline.imported_names.items()}
    for word, places in (*outline.mentions.items(), *names.items()):
        for index in units:
            if index in places:
                found[index].add(word)
    for index in units:
        found[index].update(
            words.imported(each.module.partition(".")[0]) for each in outline.units[index].imports
        )
    return found
