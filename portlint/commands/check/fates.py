"""Tells a use that was deleted from one that the analysis no longer sees.

That a value is no longer found proves nothing: the analysis may have lost it. So a use counts as
gone only on evidence from the source: its own code went, or a literal that spelled its value did,
or the same code now gives another value. And no unknown value may have taken its place.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from portlint.commands.check.edits import Edits, overlaps
from portlint.commands.check.inspected import PACKAGES_NAME
from portlint.commands.check.pairing import unpaired
from portlint.contract import GRAMMARS, uses
from portlint.contract.usage import cause_of
from portlint.contract.wildcards import overlap
from portlint.model.records import Finding, Site
from portlint.project import ProjectFolder


class Fate(NamedTuple):
    outcome: Literal["gone", "replaced", "unresolved", "same"]
    """`replaced`: all its code is there, and gives another value. `same`: it is still found, and
    is known at least as well as it was."""
    site: Site
    """If it is gone, what went, in the earlier version. Otherwise where it is now."""
    successor: Finding | None = None
    """What is found in its place."""


class Fates:
    def __init__(
        self,
        before: ProjectFolder,
        old: Sequence[Finding],
        after: ProjectFolder,
        new: Sequence[Finding],
        files: Iterable[str],
    ) -> None:
        """`files` are those that were analysed in the later version."""
        self._versions = before, old, after, new
        self._edits = Edits(before, after, files)
        self._old, self._new = _Places(old), _Places(new)

    def of(self, use: Finding) -> Fate:
        """What became of an old finding."""
        intact = self._edits.follow(use.site)
        site = intact or self._edits.extension(use.site)
        if site is None:
            return self._of_rewritten(use)
        found = self._new.at(site, use.kind)
        if same := next((each for each in found if _refines(each, use)), None):
            return Fate("same", site, same)
        if record := next((s.site for s in use.trace if s.site.file == PACKAGES_NAME), None):
            return Fate("gone", record)  # The file no longer lists it, and nothing else did.
        known_before = {each.value for each in self._old.at(use.site, use.kind)}
        fresh = [each for each in found if each.value not in known_before]
        literal = next(self._deleted_literals(use), None)
        # With one literal swapped for another, an unknown that was always there is no suspect.
        suspects = fresh if fresh and literal else found
        if unknown := next((each for each in suspects if _may_hide(each, use)), None):
            return Fate("unresolved", site, unknown)
        other = next(iter(fresh), None)
        if literal or (other and not intact):
            return Fate("gone", literal or use.site, other)
        return Fate("replaced" if other else "unresolved", site, other)

    @cached_property
    def arrivals(self) -> list[Finding]:
        """The findings that the earlier version did not have."""
        return unpaired(*self._versions)[1]

    def _of_rewritten(self, use: Finding) -> Fate:
        lines = self._edits.replacement(use.site)
        for each in self.arrivals:
            is_suspect = cause_of(each) == "lost" or overlaps(each.site, lines)
            if is_suspect and _may_hide(each, use):
                return Fate("unresolved", each.site, each)
        return Fate("gone", use.site)

    def _deleted_literals(self, use: Finding) -> Iterator[Site]:
        value = use.value.lower()
        for site in (use.site, *(step.site for step in use.trace)):
            for word in self._edits.strings_at(site):
                text = word.text.lower().strip("./")
                spells_it = any(map(str.isalnum, text)) and (text in value or value in text)
                if spells_it and not self._edits.follow_words([word]):
                    yield word.site


class _Places:
    """Findings by the places that they stand at or pass through."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_file: defaultdict[tuple[str, str], list[tuple[Site, Finding]]] = defaultdict(list)
        for finding in findings:
            for site in (finding.site, *(step.site for step in finding.trace)):
                self._by_file[site.file, finding.kind].append((site, finding))

    def at(self, site: Site, kind: str) -> list[Finding]:
        return [each for place, each in self._by_file[site.file, kind] if overlaps(place, site)]


def _refines(new: Finding, old: Finding) -> bool:
    if new.value == old.value or old.kind not in GRAMMARS:
        return new.value == old.value
    grammar = GRAMMARS[old.kind]
    was, now = grammar.clean(old.value), grammar.clean(new.value)
    return grammar.is_vague(was) or ("*" in was and grammar.covers(was, now))


def _may_hide(unknown: Finding, use: Finding) -> bool:
    """Whether a value that is not fully known may be the old one. One from outside is not."""
    if use.kind not in GRAMMARS or not uses([unknown], use.kind) or cause_of(unknown) == "input":
        return False
    grammar = GRAMMARS[use.kind]
    value, pattern = grammar.clean(use.value), grammar.clean(unknown.value)
    return "*" in pattern and overlap(value, pattern)
