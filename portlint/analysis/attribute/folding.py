"""Merges the many findings of one place. Each that is dropped is covered by one that is kept."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import groupby

from portlint.model.records import Finding

_FEW = 2
"""So many paths at one place are all kept, since they may be a move's source and target."""


def folded(findings: Iterable[Finding]) -> list[Finding]:
    once = (
        _merged(*same) for _, same in groupby(sorted(set(findings), key=_preference), _identity)
    )
    by_place = groupby(once, key=lambda finding: _identity(finding)[:-1])
    kept = [finding for _, group in by_place for finding in _most_general(list(group))]
    hosts = {each.value for each in kept if each.rule == "net.literal"}
    bare = (each for each in kept if (each.rule, each.contact) == ("net.mention", "unknown"))
    repeated = {each for each in bare if each.value in hosts}
    return [each for each in kept if each not in repeated]


def _merged(preferred: Finding, *others: Finding) -> Finding:
    """One fact, with every port and every rename that its reports have between them."""
    if any(each.port != preferred.port for each in others):
        preferred = preferred._replace(port=0)
    renames = [each.traits for each in (preferred, *others) if "renamed" in each.traits]
    if renames:
        preferred = preferred._replace(traits=max(renames, key=len))
    return preferred


def _most_general(findings: list[Finding]) -> list[Finding]:
    """Drops each path or partial name that a pattern at the same place already covers."""
    is_pattern = findings[0].rule == "env.dynamic" and len(findings) > _FEW
    if len(findings) == 1 or not (is_pattern or findings[0].kind == "writes"):
        return findings
    suffix = "" if len(findings) > _FEW else "/*"
    exact = [finding for finding in findings if "*" not in finding.value]
    exact = exact if len(exact) <= _FEW else []
    kept: list[Finding] = []
    patterns: list[str] = []
    for finding in sorted(findings, key=lambda finding: (len(finding.value), finding.value)):
        if finding in exact or not any(fnmatchcase(finding.value, each) for each in patterns):
            kept.append(finding)
            if "*" in finding.value[1:] or (len(findings) > _FEW and not is_pattern):
                patterns.append(finding.value.replace("[", "[[]") + suffix)
    if (
        len(kept) > _FEW
        and not is_pattern
        and all(finding.value.startswith("*") for finding in kept)
    ):
        kept = [kept[0]._replace(value="*")]
    gravest = min(findings, key=_gravity)
    # The pattern that covers it takes its cause, so that a warning does not become a note.
    if gravest not in kept and gravest.cause:
        kept = [each._replace(cause=gravest.cause) if each.cause else each for each in kept]
    return sorted(kept, key=_identity)


def _gravity(finding: Finding) -> tuple[object, ...]:
    """Sorts the most serious cause first.

    Ties go by column, which neither a file's name nor the lines above can change.
    """
    if not (cause := finding.cause):
        return (3,)
    site = cause.site
    return ("lost", "unknown", "input").index(cause.kind), site.column, site.end_column, site


def _preference(finding: Finding) -> tuple[object, ...]:
    """Of two reports of one fact, keep the stricter, and then the one with the shorter trace."""
    contact = ("connects", "unknown", None, "link").index(finding.contact)
    details = (finding.injected, finding.default is None, not finding.required, finding.shape)
    declared = (finding.type or "~", finding.description or "~", finding.choices, finding.traits)
    ties = (len(finding.trace), finding.default or "", finding[:5], declared)
    return (*_identity(finding), contact, *details, _gravity(finding), *ties)


def _identity(finding: Finding) -> tuple[object, ...]:
    return (*finding.site[:3], finding.kind, finding.rule, finding.value)
