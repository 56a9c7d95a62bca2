"""Enters hooks' answers in the ledger: as findings, and as what a wrapper owes its callers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.discover.ledger import Account, Dependence, Ledger, Route, Summary
from portlint.analysis.discover.relevance import Interest
from portlint.analysis.discover.stack import Activation, place_finding
from portlint.analysis.hooks import Found, Hook, Undecided, answers_of
from portlint.analysis.values.text import union
from portlint.ir import nodes as ir
from portlint.model.records import Finding

if TYPE_CHECKING:
    from portlint.analysis.values.frames import Frame, Place, Via

_REACH_OF_A_DETAIL = 3
_REACH_OF_AN_ATTRIBUTE = 4
_MOST_PASSED_UP = 10
"""A call that gives more findings than this does a great deal more than wrap one effect."""
_MOST_REVISIONS = 8
_DIRECT = Route(0, ())


class _Answer(NamedTuple):
    """An answer, with all that depends on the stack worked out."""

    found: Found | None
    finding: Finding | None
    is_bounded: bool
    opens: list[tuple[Place, Place]]
    waits_for: frozenset[Place]
    """The wrappers that it waits for whether or not it is passed up."""
    summaries: list[Summary]
    route: Route


class Recorder:
    def __init__(self, ledger: Ledger, interest: Interest, stack: list[Activation]) -> None:
        self._ledger = ledger
        self._interest = interest
        self._stack = stack
        self._answers: list[_Answer] = []
        self._revisions: Counter[Place] = Counter()
        self.account = Account(set(), interest.new_watch())

    @contextmanager
    def opened(self, node: Place, warmth: set[ir.NodeId]) -> Iterator[None]:
        """A new account for one of a unit's own nodes."""
        account = self.account = Account(warmth, self._interest.new_watch())
        self._answers = []
        yield
        # A path and what lies deeper under it, as recursion gives them, count once.
        wrapped = {
            (a.found and a.found.value.rstrip("/*"), a.route.steps[-1:])
            for a in self._answers
            if a.is_bounded and a.route.depth
        }
        # Wrappers that call each other may keep changing each other's accounts.
        is_restless = self._revisions[node] > _MOST_REVISIONS
        for answer in self._answers:
            is_closed = is_restless or (answer.is_bounded and len(wrapped) > _MOST_PASSED_UP)
            _enter(answer, account, is_closed)
        changed = self._ledger.enter(node, account)
        self._revisions[node] += bool(changed)
        for wrapper in changed:
            self._interest.changed(wrapper)
            self._interest.again(wrapper[0].id)

    def fire(self, listeners: Iterable[Hook], event: object, open_in: Frame | None = None) -> None:
        for answer in answers_of(listeners, event):
            self.note(answer, (open_in,) if open_in else ())

    def note(self, answer: Found | Undecided, via: Via) -> None:
        for source in answer.because:
            via = union(via, source.via)
        anchor = answer.anchor if isinstance(answer, Found) else None
        self._record(answer, via, None if anchor is None else anchor.via)

    def replay(self, summary: Summary, route: Route, via: Via, anchor: Via) -> None:
        inner = {p for p in summary.others if isinstance(p[0].nodes[p[1]], ir.Function)}
        self._record(summary.answer or Undecided(()), via, anchor, route, frozenset(inner))

    def _record(
        self,
        answer: Found | Undecided,
        via: Via,
        anchor: Via | None,
        beyond: Route = _DIRECT,
        waits_for: frozenset[Place] = frozenset(),
    ) -> None:
        stack, found = self._stack, answer if isinstance(answer, Found) else None
        depth, anchors = len(stack) + beyond.depth, via if anchor is None else anchor
        via = tuple(f for f in via if _is_near(f, depth, answer.reach is None or f in anchors))
        waits_for |= {mark.open_in for mark in via if mark.open_in and mark.level is None}
        marks = [mark for mark in via if _is_asked(mark, depth, answer.reach)]
        opens = [
            (mark.open_in, (stack[mark.level].code, stack[mark.level].node))
            for mark in marks
            if mark.open_in and mark.level is not None
        ]
        finding = found and place_finding(found, via, stack, beyond.steps)
        # If it is reported further in than the wrapper's node, replaying it must say so too.
        at = finding.site if finding and finding.site != stack[0].site else None
        plain = found and found._replace(because=(), at=at, anchor=None)
        wrappers = waits_for.union(wrapper for wrapper, _ in opens)
        summaries = list(_summaries(plain, marks, anchors, wrappers))
        route = Route(depth - 1, (*(each.step for each in stack[1:]), *beyond.steps))
        is_bounded = answer.reach is not None
        self._answers.append(
            _Answer(found, finding, is_bounded, opens, waits_for, summaries, route)
        )


def _is_asked(mark: Frame, depth: int, reach: int | None) -> bool:
    """Whether it marks an open parameter whose callers are within the answer's reach."""
    return bool(mark.open_in) and mark.level is not None and depth - mark.level <= (reach or depth)


def _summaries(
    found: Found | None, marks: list[Frame], anchors: Via, wrappers: frozenset[Place]
) -> Iterator[Summary]:
    """One for each function of the unit in hand whose own parameters the answer depends on."""
    for wrapper in {m.open_in for m in marks if m.open_in and m.level == 0 and m.parameter}:
        dependences = (
            Dependence(*mark.parameter, mark.whole is not None, mark in anchors)
            for mark in marks
            if mark.open_in == wrapper and mark.parameter
        )
        yield Summary(found, frozenset(dependences), wrapper, wrappers - {wrapper})


def _enter(answer: _Answer, account: Account, is_closed: bool) -> None:
    opens = [] if is_closed else answer.opens
    account.opens.update(opens)
    if answer.finding:
        account.findings.add((answer.finding, answer.waits_for.union(w for w, _ in opens)))
    for summary in () if is_closed else answer.summaries:
        account.summaries[summary] = min(answer.route, account.summaries.get(summary, answer.route))


def _is_near(frame: Frame, depth: int, is_anchor: bool) -> bool:
    """Whether what came through this frame still counts as the reason for an answer."""
    if frame.level is None:
        return True
    if frame.open_in and (frame.whole or frame.parameter is None):
        return depth - frame.level <= _REACH_OF_AN_ATTRIBUTE
    return is_anchor or depth - frame.level <= _REACH_OF_A_DETAIL
