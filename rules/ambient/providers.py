"""Picks the file that could become a project's provider of the clock, or of randomness."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from portlint.api import Call, Finding, Use

_WORDS = {
    "clock": re.compile(r"clocks?|(?:utc)?now|today|(?:date|time)(?:s|times?|stamp|zone|utils?)?"),
    "random": re.compile(r"rand(?:om|omness)?|rng|entropy|(?:uu)?ids?|uuid\d|nonce|tokens?"),
}
_CONVERSIONS = ("int", "str", "float", "round")


def wrapper_of(kind: str, call: Call) -> str | None:
    """The function that is there to return this call's result: `def now(): return time.time()`."""
    uses = (later for use in call.uses() for later in use.onward(_keeps_it))
    return next((u.name for u in uses if u.kind == "returned" and _is_about(kind, u.name)), None)


def _keeps_it(use: Use) -> bool:
    return use.kind in ("receiver", "called") or bool(
        use.call and use.call.spelling in _CONVERSIONS
    )


def candidate(kind: str, findings: Iterable[Finding]) -> Finding | None:
    """A direct call in a wrapper, or else in a module that is named for such calls."""

    def evidence(finding: Finding) -> tuple[bool, bool]:
        return bool(finding.default), _is_about(kind, PurePosixPath(finding.site.file).stem)

    direct = (each for each in findings if each.kind == kind and not (each.injected or each.dev))
    best = max(direct, key=evidence, default=None)
    return best if best and any(evidence(best)) else None


def _is_about(kind: str, name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return any(map(_WORDS[kind].fullmatch, re.split(r"[\W_]", words)))
