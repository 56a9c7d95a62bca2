"""Enters hooks' answers in the ledger: as findings, and as what a wrapper owes its callers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from portlint.analysis.hooks import Found, Undecided
from portlint.analysis.interest import Interest
from portlint.analysis.ledger import Account, Ledger, Route, Summary
from portlint.analysis.stack import Activation, place_finding, step_of
from portlint.ir import nodes as ir

if TYPE_CHECKING:
    from portlint.analysis.frames import Place, Via

_DIRECT = Route(0, ())


class Recorder:
    def __init__(self, ledger: Ledger, interest: Interest, stack: list[Activation]) -> None:
        self._ledger = ledger
        self._interest = interest
        self._stack = stack
        self.account = Account([], interest.new_watch())

    @contextmanager
    def opened(self, node: Place, warmth: list[bool]) -> Iterator[None]:
        """A new account for one of a unit's own nodes."""
        self.account = Account(warmth, self._interest.new_watch())
        yield
        earlier = self._ledger.accounts.get(node)
        self._ledger.accounts[node] = self.account
        before, after = earlier.summaries if earlier else {}, self.account.summaries
        if before != after:
            for wrapper in {summary.wrapper for summary in (*before, *after)}:
                self._interest.changed(wrapper)

    def replay(self, summary: Summary, route: Route, via: Via) -> None:
        inner = {p for p in summary.others if isinstance(p[0].nodes[p[1]], ir.Function)}
        self.record(summary.answer or Undecided(()), via, route, frozenset(inner))

    def record(
        self,
        answer: Found | Undecided,
        via: Via,
        beyond: Route = _DIRECT,
        waits_for: frozenset[Place] = frozenset(),
    ) -> None:
        found = answer if isinstance(answer, Found) else None
        depth = len(self._stack) + beyond.depth
        marks = [
            m for m in via if m.open_in and (m.level is None or depth - m.level <= answer.reach)
        ]
        wrappers = waits_for.union(mark.open_in for mark in marks if mark.open_in)
        for mark in marks:
            if mark.open_in and mark.level is not None:
                holder = self._stack[mark.level]
                if self._ledger.add_open_site(mark.open_in, (holder.code, holder.node)):
                    self._interest.changed(mark.open_in)
                    self._interest.again(mark.open_in[0].id)
        if found:
            self.account.findings.add(
                (place_finding(found, via, self._stack, beyond.steps), wrappers)
            )
        for wrapper in {m.open_in for m in marks if m.open_in and m.level == 0 and m.parameter}:
            parameters = frozenset(
                m.parameter for m in marks if m.open_in == wrapper and m.parameter
            )
            summary = Summary(
                found and found._replace(because=()), parameters, wrapper, wrappers - {wrapper}
            )
            route = Route(depth - 1, (*map(step_of, self._stack[1:]), *beyond.steps))
            self.account.summaries[summary] = min(route, self.account.summaries.get(summary, route))
