"""Decides which unused entries can go.

The check sees only today's code, where a use that the analysis has lost looks like none. So each
entry is traced to the findings that needed it in earlier commits, and stays while the code of any
of them is still there. The same history can show that a host is none of the open destinations
that the check must suspect: they were there all along, and the code that named it is gone.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from portlint.commands.update.history import History, Sample
from portlint.contract import GRAMMARS, Change, Contract, Entries, Entry, uses
from portlint.contract.usage import cause_of
from portlint.judge import Verdict
from portlint.model.records import Finding
from portlint.model.results import Diagnostic


class Pruning(NamedTuple):
    changes: dict[Diagnostic, Change]
    kept: list[str]
    """Why each of the other unused entries stays."""


def plan_pruning(verdict: Verdict, contract: Contract, history: History) -> Pruning:
    plan = Pruning({}, [])
    # The check goes by a variable's name for where it may point, which is too little to drop on.
    configured = [each for each in uses(verdict.findings, "hosts") if each.value.startswith("${")]
    for item in (each for each in verdict.diagnostics if each.rule == "contract.unused"):
        if item in verdict.changes and verdict.changes[item].action == "accept":
            plan.changes[item] = verdict.changes[item]
            continue
        unused = _Unused(item, contract)
        samples = history.samples(unused.is_in)
        if reason := next(_lost_uses(unused, samples), None):
            plan.kept.append(f"{item.kind} `{item.value}`: {reason}")
        elif item in verdict.changes and not (item.kind == "hosts" and configured):
            plan.changes[item] = verdict.changes[item]
        elif _is_cleared(unused, samples, verdict.findings):
            plan.changes[item] = Change("remove", item.kind, item.value, item.site)
        elif item in verdict.changes:
            plan.kept.append(f"{item.why}, unless `{configured[0].value}` points to it")
        else:
            plan.kept.append(item.why)
    return plan


class _Unused:
    """An entry, a provider or a mode that nothing uses today."""

    def __init__(self, item: Diagnostic, contract: Contract) -> None:
        self.kind = item.kind
        listed = self._list(contract)
        self.entry: Entry | None = next((each for each in listed if each.site == item.site), None)
        self.alone = Entries(listed.grammar, filter(None, [self.entry]))
        self._needs: Callable[[str], bool] = cache(lambda value: not self.alone.unused([value]))

    def is_in(self, contract: Contract) -> bool:
        if self.entry is None:
            return contract.policy(self.kind).mode != "none"
        return any(each.value == self.entry.value for each in self._list(contract))

    def users(self, findings: Sequence[Finding]) -> list[Finding]:
        return [
            each
            for each in uses(findings, self.kind)
            if self._needs(each.value if self.kind in GRAMMARS else f"./{each.site.file}")
        ]

    def _list(self, contract: Contract) -> Entries:
        if self.kind in GRAMMARS:
            return contract.entries(self.kind)
        return contract.policy(self.kind).providers or Entries(GRAMMARS["writes"])


def _lost_uses(unused: _Unused, samples: list[Sample]) -> Iterator[str]:
    for sample in samples:
        for fate in map(sample.fates.of, unused.users(sample.findings)):
            if fate.outcome == "unresolved":
                place = f"{fate.site.file}:{fate.site.line}"
                yield f"{place} needed it at {sample.commit[:7]}, and its value is no longer known"


def _is_cleared(unused: _Unused, samples: list[Sample], today: Sequence[Finding]) -> bool:
    """Whether the unknown values that could be the entry's are shown not to be why it is there."""
    if unused.entry is None:
        return False
    suspects = unused.alone.suspects(unused.entry, uses(today, unused.kind))
    if any(cause_of(each) == "lost" for each in suspects):
        return False
    base = next((each for each in samples if unused.users(each.findings)), None)
    if base is None:
        return False
    return {each.site for each in suspects}.isdisjoint(each.site for each in base.fates.arrivals)
