"""Hovers, and the ways between a site and its entry."""

from collections.abc import Iterator, Sequence
from itertools import islice

from portlint.contract import DYNAMIC, GRAMMARS, POLICY_KINDS, Contract, Entries, Entry, uses
from portlint.model.records import KINDS, Finding, Site
from portlint.model.spelling import counted
from portlint.project import CONTRACT_NAME
from portlint.report.inventory import traits
from portlint.report.safe import printable
from portlint.server.places import holds
from portlint.server.result import Result

_MOST_VALUES = 12


def hover(result: Result, point: Site) -> Iterator[str]:
    """A line for each value at a point in the code, or for the entry at one in the contract."""
    if result.contract and point.file == CONTRACT_NAME:
        for kind, entry in _entries_at(result, point):
            sites = sites_at(result, point)
            files = counted(len({site.file for site in sites}), "file")
            need = f"is needed at {counted(len(sites), 'site')} in {files}"
            yield printable(f"{kind} `{entry.label}` {need if sites else 'has no known use'}")
    elif result.contract:
        values: dict[tuple[str, str], list[Finding]] = {}
        for finding in _findings_at(result, point):
            values.setdefault((finding.kind, finding.value), []).append(finding)
        for (kind, value), same in sorted(values.items())[:_MOST_VALUES]:
            standing = _standing(same[0], result.contract)
            yield printable(f"{kind} `{value}`{traits(same)}{standing}")
            others = (each for each in result.verdict.findings if each.value == value)
            texts = (each.description for each in (*same, *others) if each.description)
            yield from map(printable, islice(texts, 1))
        if len(values) > _MOST_VALUES:
            yield f"and {len(values) - _MOST_VALUES} more"


def entries_for(result: Result, point: Site) -> list[Site]:
    """The places in the contract that cover what is used at a point."""
    if result.contract is None:
        return []
    found = _findings_at(result, point)
    sites = {entry.site for each in found for entry in _covering(each, result.contract)}
    return sorted(filter(None, map(result.drift.site, sites)))


def sites_at(result: Result, point: Site) -> list[Site]:
    """The sites that need the contract's entry at a point."""
    sites: set[Site] = set()
    for kind, entry in _entries_at(result, point):
        assert result.contract
        findings = result.verdict.findings
        families = [each for each in findings if (each.kind, each.rule) == (kind, "env.library")]
        alone = Entries(GRAMMARS.get(kind, GRAMMARS["writes"]), [entry])
        for each in (*uses(findings, kind), *families):
            # A value that is only partly known needs every entry that it could be.
            could_be = kind in GRAMMARS and "*" in each.value and not alone.unused([each.value])
            if could_be or entry in _covering(each, result.contract):
                sites.add(each.site)
    return sorted(sites)


def _findings_at(result: Result, point: Site) -> Sequence[Finding]:
    """Those of the innermost site, or else those whose value passes through the point."""
    findings = [each for each in result.verdict.findings if each.kind in KINDS]
    if here := [each for each in findings if holds(each.site, point)]:
        start = max(each.site[1:3] for each in here)
        return [each for each in here if each.site[1:3] == start]
    return [each for each in findings if any(holds(step.site, point) for step in each.trace)]


def _entries_at(result: Result, point: Site) -> Iterator[tuple[str, Entry]]:
    contract = result.contract
    for kind in KINDS if contract else ():
        assert contract
        if kind in POLICY_KINDS:
            entries = [*_mode(kind, contract), *(contract.policy(kind).providers or ())]
        else:
            entries = list(contract.entries(kind))
        for entry in entries:
            if (site := result.drift.site(entry.site)) and holds(site, point):
                yield kind, entry


def _covering(finding: Finding, contract: Contract) -> Sequence[Entry]:
    kind = finding.kind
    if kind in POLICY_KINDS:
        if not uses([finding], kind):
            return ()
        providers = contract.policy(kind).providers or Entries(GRAMMARS["writes"])
        return [*providers.covering(f"./{finding.site.file}"), *_mode(kind, contract)]
    if finding.rule == "fs.dynamic":
        return [each for each in contract.writes if each.value == DYNAMIC]
    return contract.entries(kind).covering(finding.value)


def _mode(kind: str, contract: Contract) -> list[Entry]:
    policy = contract.policy(kind)
    return [Entry(policy.mode, policy.site)] if policy.site else []


def _standing(finding: Finding, contract: Contract) -> str:
    if not uses([finding], finding.kind):
        return ""
    if finding.kind in POLICY_KINDS:
        return f": the contract's mode is `{contract.policy(finding.kind).mode}`"
    for entry in _covering(finding, contract)[:1]:
        reason = f" ({entry.reason})" if entry.reason else ""
        return f": covered by `{entry.label}`, {CONTRACT_NAME}:{entry.site.line}{reason}"
    if finding.kind == "env" and contract.allows_variable(finding.value):
        return ": ambient, so it needs no entry"
    if finding.cause:
        return f": not known from {finding.cause.site.file}:{finding.cause.site.line} on"
    return ": no entry covers it"
