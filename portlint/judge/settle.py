"""Settles what the findings are, before any contract is consulted."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from portlint.contract import GRAMMARS, uses
from portlint.judge.directives import Instruction, places_of
from portlint.model.records import Cause, Finding, Step

_KNOWN = {"env": "env.static", "hosts": "net.literal", "writes": "fs.write"}
_UNKNOWN = {"env": "env.dynamic", "hosts": "net.dynamic", "writes": "fs.dynamic"}


def settle(finding: Finding) -> Finding:
    """The finding with what its hook left unsaid taken at its strictest."""
    finding = _demote_vague(finding)
    if finding.rule in ("net.literal", "net.dynamic") and finding.contact is None:
        finding = finding._replace(contact="connects")
    # A destination that a variable gives is not unknown: the deployment chooses it.
    is_variable = finding.kind == "hosts" and finding.value.startswith("${")
    if finding.rule == _UNKNOWN.get(finding.kind) and not (finding.cause or is_variable):
        finding = finding._replace(cause=Cause("unknown", finding.site))
    return finding


def _demote_vague(finding: Finding) -> Finding:
    """A value that no entry could declare, such as the host `*.com`, counts as unknown."""
    if finding.rule == _KNOWN.get(finding.kind) and _is_vague(finding.kind, finding.value):
        return finding._replace(rule=_UNKNOWN[finding.kind], value=finding.value or "*")
    return finding


@lru_cache(maxsize=4096)  # Many findings share a value.
def _is_vague(kind: str, value: str) -> bool:
    grammar = GRAMMARS[kind]
    return grammar.is_vague(grammar.clean(value))


def apply_assumptions(
    findings: Sequence[Finding], assumptions: Sequence[Instruction]
) -> tuple[list[Finding], set[Instruction]]:
    """The findings with assumed values in place of unknown ones, and the directives that acted."""
    if not assumptions:
        return list(findings), set()
    by_file: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for file in {site.file for site in places_of(finding)}:
            by_file[file].append(finding)
    replaced: set[Finding] = set()
    supplied: list[Finding] = []
    used = set()
    for assumption in assumptions:
        kind, site = assumption.subject, assumption.comment.site
        here = uses(filter(assumption.speaks_for, by_file[site.file]), kind)
        # With no finding at all, the use is one that analysis cannot see, such as an `eval`.
        for finding in here or [settle(Finding(site, kind, _UNKNOWN[kind], "*"))]:
            if values := [each for each in assumption.values if _could_be(finding, each)]:
                replaced.add(finding)
                supplied += [_assumed(finding, value, assumption) for value in values]
                used.add(assumption)
    return [each for each in findings if each not in replaced] + supplied, used


def _could_be(finding: Finding, value: str) -> bool:
    if finding.rule in (_UNKNOWN[finding.kind], "env.whole"):
        return True
    grammar = GRAMMARS[finding.kind]
    partly_known = finding.rule == _KNOWN[finding.kind] and "*" in finding.value
    return partly_known and grammar.could_cover(value, grammar.clean(finding.value))


def _assumed(finding: Finding, value: str, assumption: Instruction) -> Finding:
    rule = "env.dynamic" if finding.kind == "env" and "*" in value else _KNOWN[finding.kind]
    step = Step(assumption.comment.site, f"`{value}` is assumed here")
    return finding._replace(rule=rule, value=value, trace=(step, *finding.trace), cause=None)
