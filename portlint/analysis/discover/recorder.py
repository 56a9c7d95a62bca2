"""Turns hooks' answers into facts: effects, and the sites at which wrappers depend on callers."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import Effect, Reason, Route, Why
from portlint.analysis.discover.facts import Dependence, Facts, Summary
from portlint.analysis.discover.hooks import ENDLESS, Found, Hook, Source, Undecided, answers_of
from portlint.analysis.discover.reasons import Reasons
from portlint.analysis.limits import Limits
from portlint.analysis.values.frames import Construction
from portlint.analysis.values.marks import Mark, Open, Passed, Provenance, union
from portlint.analysis.values.text import Text
from portlint.ir.spans import Origin


class Recorder:
    def __init__(self, facts: Facts, reasons: Reasons) -> None:
        self._facts = facts
        self._reasons = reasons
        self._noted: set[object] = set()

    def fire(
        self, context: CallContext, listeners: Iterable[Hook], event: object, via: Provenance = ()
    ) -> None:
        for answer in answers_of(listeners, event):
            self.note(context, answer, via)

    def note(self, context: CallContext, answer: Found | Undecided, via: Provenance = ()) -> None:
        # An answer that rests on no value is the same whichever way the unit came to it.
        scope = context if answer.because or via else context.unit
        key = (
            scope,
            context.code,
            context.node,
            via,
            answer._replace(because=tuple(answer.because)),
        )
        if key in self._noted:
            return
        self._noted.add(key)
        for source in answer.because:
            via = union(via, source.via)
        anchor, literals, reason = via, _literals(answer.because), None
        asked: Provenance = ()
        if isinstance(answer, Found):
            sources = answer.because if answer.anchor is None else [answer.anchor]
            texts = (source for source in sources if isinstance(source, Text))
            holes = [p.via for text in texts for p in text.pieces if p.kind == "unknown"]
            if holes and "*" in answer.value[: 1 if answer.reach else None]:
                reason, asked = self._reasons.explain(holes[0], answer.resembles, context.stop)
                via = union(via, asked)
            if answer.is_lost:
                reason = Reason(Why.LOST, context.stop)
            anchor = via if answer.anchor is None else union(answer.anchor.via, asked)
            answer = answer._replace(anchor=None)
        effect = Effect(answer._replace(because=()), (), None, None, literals, frozenset(), reason)
        if anchor != via:
            # A far caller that passes only an unknown tail of a path is no better a place to report
            # it.
            telling = set(anchor).union(*map(_known_parts, answer.because))
            telling.update(mark for mark in context.marks[-1:] if type(mark) is Passed)
            via = tuple(mark for mark in via if type(mark) is Open or mark in telling)
        self._record(context, effect, (context.stop,), via, anchor)

    def replay(
        self, context: CallContext, inner: Effect, rest: Route, via: Provenance, anchor: Provenance
    ) -> None:
        if inner.reason and inner.reason.kind == Why.PARAMETER and type(inner.answer) is Found:
            reason, asked = self._reasons.explain(anchor, inner.answer.resembles, inner.reason.at)
            inner, via, anchor = (
                inner._replace(reason=reason),
                union(via, asked),
                union(anchor, asked),
            )
        self._record(context, inner, rest, via, anchor)

    def _record(
        self, context: CallContext, inner: Effect, rest: Route, via: Provenance, anchor: Provenance
    ) -> None:
        """`inner` is the effect at the context's own node, at the end of the route `rest`."""
        route, reach = context.route + rest, inner.answer.reach
        if reach and reach > Limits.reach_of_a_part and Construction in map(type, context.marks):
            # The method may never be called, so its constructor's callers are asked less far up.
            reach = Limits.reach_of_a_part
            inner = inner._replace(answer=inner.answer._replace(reach=reach))
        slacks = {
            mark: slack
            for mark in via
            if type(mark) is Open and mark.level is not None
            if (slack := _reach_of(mark, reach, anchor) - len(route) + mark.level) >= 0
        }
        unasked = (mark for mark in via if type(mark) is Open and mark.level is None)
        waits_for = inner.waits_for.union(mark.wrapper for mark in (*slacks, *unasked))
        passed_at = _passed_at(context, via, anchor if reach else via, len(route))
        if passed_at is None and inner.passed_at is not None:
            passed_at = context.level + inner.passed_at
        handed_up_at = inner.handed_up_at or _handed_up_at(context, via)
        effect = Effect(
            inner.answer, route, passed_at, handed_up_at, inner.literals, waits_for, inner.reason
        )
        if isinstance(effect.answer, Found):
            self._facts.effects.found.add(effect)
        for mark, slack in slacks.items():
            self._facts.effects.wrappers.add(mark.wrapper)
            self._facts.open_sites.add(mark.wrapper, route[mark.level or 0])
            if isinstance(mark.input, str):
                own = route[mark.level or 0 :]
                kind = _kind_of_site(effect.answer, mark, slacks, own)
                self._facts.method_sites.add(mark.wrapper, kind, len(own), own)
            if mark.level == 0 and len(route) > 1:
                self._facts.dependent_callees.add(
                    route[0], route[1], -(slack if slack < ENDLESS // 2 else ENDLESS)
                )
        self._summarise(effect, [mark for mark in slacks if mark.level == 0], anchor)

    def _summarise(self, effect: Effect, marks: list[Open], anchor: Provenance) -> None:
        """Keeps the effect as a summary of each function or class whose inputs it depends on."""
        for wrapper in {mark.wrapper for mark in marks}:
            dependences = frozenset(
                Dependence(
                    mark.input if isinstance(mark.input, int) else (mark.wrapper, mark.input),
                    mark.on_default,
                    mark.whole is not None,
                    mark in anchor,
                )
                for mark in marks
                if mark.wrapper == wrapper or isinstance(mark.input, str)
            )
            # The exact depth is not needed, and each one would make another summary.
            passed_at = effect.passed_at and min(effect.passed_at, Limits.reach_of_a_part)
            own = effect._replace(
                route=(),
                passed_at=passed_at,
                literals=effect.literals and (),
                waits_for=effect.waits_for - {wrapper},
            )
            route = effect.route
            self._facts.summaries.add(
                (wrapper, route[0]), Summary(own, dependences), len(route), route
            )


def _kind_of_site(
    answer: Found | Undecided, mark: Open, marks: Collection[Open], route: Route
) -> Hashable:
    """Equal for sites that give the same finding whatever their class is constructed with.

    An API client's many operations all connect to its base URL, through one request.
    """
    is_verbatim = all(each.whole is None and each.wrapper == mark.wrapper for each in marks)
    if type(answer) is Found and answer.contact == "connects" and is_verbatim:
        inputs = frozenset((each.input, each.on_default) for each in marks)
        return answer.value, inputs, route[-1]
    return route[0]


def _reach_of(mark: Open, reach: int | None, anchor: Provenance) -> int:
    """Through how many wrappers the callers are asked for the marked value."""
    if mark.whole:
        return min(reach or ENDLESS, Limits.reach_of_a_part)
    if reach is None:
        return ENDLESS
    return reach if mark in anchor else min(reach, Limits.reach_of_a_detail)


def _passed_at(
    context: CallContext, via: Provenance, anchor: Provenance, length: int
) -> int | None:
    def counts(level: int, mark: Mark | None) -> bool:
        if type(mark) is Construction:
            return mark.arguments is not None
        return mark in anchor or length - level - 1 <= Limits.reach_of_a_detail

    return next(
        (i for i, mark in enumerate(context.marks) if mark in via and counts(i, mark)), None
    )


def _handed_up_at(context: CallContext, via: Provenance) -> Origin | None:
    initialisers = (mark for mark in via if type(mark) is Passed and mark.site)
    return next((mark.site for mark in initialisers if mark.construction in context.marks), None)


def _known_parts(source: Source) -> Iterable[Mark]:
    if not isinstance(source, Text):
        return source.via
    return (mark for piece in source.pieces if piece.kind != "unknown" for mark in piece.via)


def _literals(because: Sequence[Source]) -> tuple[tuple[Origin, str], ...] | None:
    pieces = (piece for source in because if isinstance(source, Text) for piece in source.pieces)
    telling = [(p.origin, p.text) for p in pieces if p.origin and p.text.strip("/_.-:")]
    return tuple(telling[:2]) if because else None
