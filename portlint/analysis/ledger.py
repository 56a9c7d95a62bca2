"""Which functions are wrappers, and which findings are left for their callers to report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.hooks import Found
from portlint.ir.nodes import NodeId
from portlint.records import Finding, Step

if TYPE_CHECKING:
    from portlint.analysis.frames import Place
    from portlint.analysis.interest import Watch


class Summary(NamedTuple):
    """What a wrapper's node gives for a caller that reveals nothing."""

    answer: Found | None
    parameters: frozenset[tuple[NodeId, bool]]
    """Those that it depends on, each with whether on its default."""
    wrapper: Place
    others: frozenset[Place]
    """The class, or the inner functions, that it waits for as well."""


class Route(NamedTuple):
    depth: int
    steps: tuple[Step, ...]


class Account:
    """What examining one node gave. Examining it again replaces all of this."""

    def __init__(self, warmth: list[bool], watch: Watch) -> None:
        self.warmth = warmth
        self.watch = watch
        self.findings: set[tuple[Finding, frozenset[Place]]] = set()
        """Each with the wrappers whose callers would know more."""
        self.summaries: dict[Summary, Route] = {}
        self.calls: set[tuple[Place | None, Place]] = set()
        self.escaped: set[Place] = set()
        """Wrappers that may have callers which were not followed."""


class Ledger:
    def __init__(self) -> None:
        self.open_sites: dict[Place, set[Place]] = {}
        """For each wrapper, the nodes whose findings depend on what it is given."""
        self.accounts: dict[Place, Account] = {}

    def add_open_site(self, wrapper: Place, site: Place) -> bool:
        sites = self.open_sites.setdefault(wrapper, set())
        is_new = site not in sites
        sites.add(site)
        return is_new

    def sites_of(self, wrapper: Place) -> list[Place]:
        return sorted(self.open_sites.get(wrapper, ()), key=lambda site: (site[0].id, site[1]))

    def findings(self) -> list[Finding]:
        """A wrapper's own line is reported only if it has no caller, or escapes."""
        followed = self._called() - {p for a in self.accounts.values() for p in a.escaped}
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
    return list(_first_of_each(sorted(findings, key=_preference)))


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
