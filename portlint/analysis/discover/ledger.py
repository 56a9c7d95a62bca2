"""Which functions are wrappers, and which findings are left for their callers to report."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.hooks import Found
from portlint.ir.nodes import NodeId
from portlint.model.records import Finding, Step

if TYPE_CHECKING:
    from portlint.analysis.discover.relevance import Watch
    from portlint.analysis.values.frames import Place

_FEW = 2


class Dependence(NamedTuple):
    parameter: NodeId
    on_default: bool
    on_a_part: bool
    """On an attribute or an item of the argument, rather than on the argument itself."""
    for_anchor: bool


class Summary(NamedTuple):
    """What a wrapper's node gives for a caller that reveals nothing."""

    answer: Found | None
    dependences: frozenset[Dependence]
    wrapper: Place
    others: frozenset[Place]
    """The class, or the inner functions, that it waits for as well."""


class Route(NamedTuple):
    depth: int
    steps: tuple[Step, ...]


class Account:
    """What examining one node gave. Examining it again replaces all of this."""

    def __init__(self, warmth: set[NodeId], watch: Watch) -> None:
        self.warmth = warmth
        self.watch = watch
        self.findings: set[tuple[Finding, frozenset[Place]]] = set()
        """Each with the wrappers whose callers would know more."""
        self.opens: set[tuple[Place, Place]] = set()
        """Wrappers, each with a node that it has to examine again for every caller."""
        self.summaries: dict[Summary, Route] = {}
        self.calls: set[tuple[Place | None, Place]] = set()
        self.escaped: set[Place] = set()
        """Wrappers that may have callers which were not followed."""


class Ledger:
    def __init__(self) -> None:
        self.open_sites: dict[Place, Counter[Place]] = {}
        """For each wrapper, the nodes whose findings depend on what it is given."""
        self.accounts: dict[Place, Account] = {}
        self.unfollowed: set[Place] = set()
        """Methods that calls are not followed into, however few of their callers are known."""

    def enter(self, node: Place, account: Account) -> set[Place]:
        """Replaces the node's account, and returns the wrappers that this changes."""
        earlier = self.accounts.get(node) or Account(set(), account.watch)
        self.accounts[node] = account
        changed = set()
        for wrapper, site in earlier.opens ^ account.opens:
            sites = self.open_sites.setdefault(wrapper, Counter())
            sites[site] += 1 if (wrapper, site) in account.opens else -1
            if sites[site] == ((wrapper, site) in account.opens):
                changed.add(wrapper)
            if not sites[site]:
                del sites[site]
            if not sites:
                del self.open_sites[wrapper]
        if earlier.summaries != account.summaries:
            changed.update(each.wrapper for each in (*earlier.summaries, *account.summaries))
        return changed

    def sites_of(self, wrapper: Place) -> list[Place]:
        return sorted(self.open_sites.get(wrapper, ()), key=lambda site: (site[0].id, site[1]))

    def findings(self) -> list[Finding]:
        """A wrapper's own line is reported only if it has no caller, or escapes."""
        escaped = self.unfollowed.union(*(account.escaped for account in self.accounts.values()))
        followed = self._called() - escaped
        return _distinct(
            finding
            for account in self.accounts.values()
            for finding, wrappers in account.findings
            if wrappers.isdisjoint(followed)
        )

    def _called(self) -> set[Place]:
        """Wrappers that only call each other have no caller."""
        callees: dict[Place | None, set[Place]] = defaultdict(set)
        for account in self.accounts.values():
            for caller, callee in account.calls:
                if caller != callee:
                    callees[caller if caller in self.open_sites else None].add(callee)
        with_callers = set().union(*callees.values())
        pending = [caller for caller in callees if caller not in with_callers]
        called: set[Place] = set()
        while pending:
            fresh = callees.get(pending.pop(), set()) - called
            called |= fresh
            pending += fresh
        return called


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    once = _first_of_each(sorted(set(findings), key=_preference))
    return [
        finding
        for _, group in groupby(once, key=lambda finding: _identity(finding)[:-1])
        for finding in _most_general(list(group))
    ]


def _most_general(findings: list[Finding]) -> list[Finding]:
    """When one place may write many paths, those that another's pattern covers add only noise."""
    if len(findings) == 1 or findings[0].kind != "writes":
        return findings
    # Two paths may be a move's source and target, so of few only what lies deeper is dropped.
    suffix = "" if len(findings) > _FEW else "/*"
    kept: list[Finding] = []
    patterns: list[str] = []
    for finding in sorted(findings, key=lambda finding: (len(finding.value), finding.value)):
        if not any(fnmatchcase(finding.value, pattern) for pattern in patterns):
            kept.append(finding)
            if "*" in finding.value[1:] or len(findings) > _FEW:
                patterns.append(finding.value.replace("[", "[[]") + suffix)
    if len(kept) > _FEW and all(finding.value.startswith("*") for finding in kept):
        return [kept[0]._replace(value="*")]
    return sorted(kept, key=_identity)


def _preference(finding: Finding) -> tuple[object, ...]:
    """Of two reports of one fact, keep the stricter, and then the one with the shorter trace."""
    details = (finding.injected, finding.default is None, not finding.required, finding.shape)
    return (*_identity(finding), *details, len(finding.trace), finding[:5], finding.default or "")


def _identity(finding: Finding) -> tuple[object, ...]:
    return (*finding.site[:3], finding.kind, finding.rule, finding.value)


def _first_of_each(findings: list[Finding]) -> Iterator[Finding]:
    previous = None
    for finding in findings:
        if (identity := _identity(finding)) != previous:
            yield finding
        previous = identity
