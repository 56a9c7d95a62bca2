"""Holds the places where a value stops being known against those that the contract accepts.

The contract has only a count for each file. A file with more than its count may use what another
has to spare if the code moved from there, so that a rename fails no check.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from portlint.api.rules import Problem
from portlint.contract import PACKAGES, Change, Contract, accepting
from portlint.contract.model import Unresolved
from portlint.model.records import Finding, Site
from portlint.model.spelling import counted

Key = tuple[str, str]
"""A kind and a file."""


class BlindSpot(NamedTuple):
    kind: str
    cause: Site

    @property
    def key(self) -> Key:
        return self.kind, self.cause.file


class Past(Protocol):
    """What version control says about the lines of a blind spot."""

    def novelty(self, sites: Sequence[Site]) -> int:
        """Higher for lines that were written later. 0 if they are old, or nothing is known."""

    def may_have_left(self, sites: Sequence[Site], file: str) -> bool:
        """Whether one of these lines was in that file and is no longer, or nothing is known."""


def blind_spot_of(rule: str, finding: Finding, *, is_wide: bool) -> BlindSpot | None:
    """`is_wide` says that only too wide an entry would cover the finding."""
    cause = finding.cause
    if rule == finding.rule and rule.endswith(".dynamic") and cause and cause.kind != "input":
        # Each `PREFIX_*` that one helper reads is a family of its own.
        is_family = finding.kind == "env" and any(map(str.isalnum, finding.value))
        return BlindSpot(finding.kind, (finding if is_family else cause).site)
    if is_wide and "*" in finding.value and not rule.endswith(".dynamic"):
        return BlindSpot(finding.kind, (cause or finding).site)
    return None


class Acceptance:
    def __init__(
        self, spots: Mapping[BlindSpot, Sequence[Finding]], accepted: Unresolved | None, past: Past
    ) -> None:
        self.spots = spots
        self.counts = Counter(each.key for each in spots)
        self._is_limited = accepted is not None
        self._accepted = Counter(
            {key: each.number for key, each in (accepted or {}).items() if key[0] != PACKAGES}
        )
        self._past = past
        self.spare = self._accepted - self.counts
        """How many of each count no blind spot needs."""
        self._new: dict[BlindSpot, bool] = {}
        """Those that are one too many, each with whether it is known to be the new one."""
        by_file = defaultdict(list)
        for spot in sorted(spots, reverse=True):
            by_file[spot.key].append(spot)
        for key, excess in sorted((self.counts - self._accepted).items()):
            self._settle(by_file[key], excess)

    def _settle(self, spots: list[BlindSpot], excess: int) -> None:
        lines = {spot: [spot.cause, *(each.site for each in self.spots[spot])] for spot in spots}
        is_all = excess == len(spots)
        novelty = {spot: 1 if is_all else self._past.novelty(lines[spot]) for spot in spots}
        ranked = sorted(spots, key=lambda spot: -novelty[spot])
        for spot in ranked[:excess]:
            sources = (key for key in sorted(+self.spare) if key[0] == spot.kind)
            source = next((s for s in sources if self._past.may_have_left(lines[spot], s[1])), None)
            if source:
                self.spare[source] -= 1
            else:
                self._new[spot] = is_all or novelty[spot] > novelty[ranked[excess]]

    def accepted(self) -> list[BlindSpot]:
        return [each for each in self.spots if self._is_limited and each not in self._new]

    def judged(self, spot: BlindSpot, problem: Problem) -> Problem:
        if not self._is_limited:
            return problem
        if spot not in self._new:
            # A variable's name can nearly always be listed, so it stays worth a comment.
            is_deployed = not all(each.dev for each in self.spots[spot])
            severity = problem.severity if spot.kind == "env" and is_deployed else "note"
            return problem._replace(severity=severity, accepted=True)
        found, accepted = self.counts[spot.key], self._accepted[spot.key]
        why = f"{problem.why}: a new blind spot"
        if not self._new[spot]:
            spots = counted(found, "blind spot")
            why = f"{problem.why}: one of this file's {spots}, of which {accepted} accepted"
        advice = f"{problem.help}; or accept it with `portlint update`"
        return problem._replace(
            why=why, help=advice, change=accepting(*spot.key, found), severity="error"
        )

    def changes(self, contract: Contract) -> list[Change]:
        """Those that accept each blind spot in its present file. Spare counts stay."""
        written = {key: each.number for key, each in (contract.unresolved or {}).items()}
        keys = sorted(key for key in {*self.counts, *written} if key[0] != PACKAGES)
        moved = self._accepted - self.counts - self.spare
        wanted = {key: max(self.counts[key], written.get(key, 0) - moved[key]) for key in keys}
        return [accepting(*key, n) for key, n in wanted.items() if n != written.get(key, 0)]
