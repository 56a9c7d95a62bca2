"""Answers a call whose arguments are all unknown from the wrapper's summaries, without entering it.

This is part of the analysis, and no cache: a summary is widened, and can reach further up a chain
of callers than entering each wrapper would. Either way every value is covered.
"""

from collections.abc import Iterable, Mapping

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import Stop
from portlint.analysis.discover.facts import Dependence, Facts, Input, Rank, Summary
from portlint.analysis.discover.hooks import Found
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.evaluate import conditions
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Atom,
    ExternalRef,
    Instance,
    Scalar,
    Values,
    is_blank,
    is_none,
    provenance_of,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.marks import Open, Provenance, still_open, union
from portlint.analysis.values.text import HOLE, Text
from portlint.ir import nodes as ir

_Arrival = tuple[Provenance | None, Provenance | None]
"""The provenance of an unknown argument, and that of a default. None for one that is not passed."""


class Summaries:
    def __init__(self, evaluator: Evaluator, facts: Facts, recorder: Recorder) -> None:
        self._evaluator = evaluator
        self._facts = facts
        self._recorder = recorder

    def remaining(
        self, wrapper: Place, context: CallContext, receiver: Atom | None, sites: Iterable[Stop]
    ) -> list[Stop]:
        """Answers the sites to which the call passes nothing known, and returns the others."""
        known: dict[bool, dict[Input, _Arrival | None]] = {True: {}, False: {}}
        remaining = []
        for site in sites:
            summaries = self._facts.summaries[wrapper, site]
            if (
                context.replayed.get(site, -1)
                > self._facts.summaries.cells[wrapper, site].changed_in
            ):
                continue
            inputs = {d.input for summary in summaries for d in summary.dependences}
            is_rootless = all(
                _is_rootless(each, context.level + n) for each, (n, _) in summaries.items()
            )
            passed = known[is_rootless]
            for each in inputs - passed.keys():
                if isinstance(each, int):
                    passed[each] = self._argument(each, context.frame, is_rootless)
                else:
                    passed[each] = self._attribute(receiver, *each)
            guard = getattr(context.code.nodes[site.node], "guard", None)
            if not summaries or not all(map(passed.get, inputs)):
                remaining.append(site)
                continue
            context.replayed[site] = self._facts.round
            if conditions.may_hold(self._evaluator, guard, context.frame_of(site.node)):
                for (effect, dependences), (_, route) in _widened(summaries).items():
                    if ways := _ways_in(dependences, passed, len(route) == 1):
                        # The receiver settles what waited for a class, so only functions are waited
                        # for.
                        inner = (
                            p for p in effect.waits_for if type(p[0].nodes[p[1]]) is ir.Function
                        )
                        effect = effect._replace(waits_for=frozenset(inner))
                        self._recorder.replay(context, effect, route, *ways)
        return remaining

    def _argument(self, parameter: ir.NodeId, frame: Frame, is_rootless: bool) -> _Arrival | None:
        values = self._evaluator.evaluate(parameter, frame)
        values = tuple(map(_beginning, values)) if is_rootless else values
        if not frame.given.get(parameter):
            return None, provenance_of(values)
        return _split(values) if all(map(is_blank, values)) else None

    def _attribute(self, receiver: Atom | None, owner: Place, name: str) -> _Arrival | None:
        """How an attribute arrives, if it holds nothing known but the defaults of any instance."""
        objects = self._evaluator.objects
        line = objects.first_party(receiver.cls) if type(receiver) is Instance else ()
        cls = next((each for each in line if each.place == owner), None)
        if cls is None or type(receiver) is not Instance or not name:
            return None
        generic = objects.any_instance(cls._replace(exact=False), ())
        values, usual = (objects.attribute(each, name, cls.frame) for each in (receiver, generic))
        if not _shapes(values) <= _shapes(usual):
            return None
        defaults = _shapes(atom for atom in usual if generic.construction in atom.via)
        given = [a for a in values if receiver.construction in a.via or _shapes([a]) & defaults]
        if _shapes(given) not in (set(), defaults):
            return None
        return _split(tuple(atom for atom in values if _has_a_gap(atom) or atom in given))


def _is_rootless(summary: Summary, distance: int) -> bool:
    """Whether it is a path with no known root, so far from this caller that only a root matters."""
    found = summary.effect.answer
    return distance > 2 and type(found) is Found and bool(found.reach) and found.value[:1] == "*"


def _beginning(atom: Atom) -> Atom:
    is_below_a_hole = type(atom) is Text and atom.skeleton.startswith(f"{HOLE}/")
    if type(atom) is Text and is_below_a_hole and atom.filled[0][:2] == ("unknown", ""):
        return atom.cut(0, 1)
    return atom


def _widened(summaries: Mapping[Summary, Rank]) -> Mapping[Summary, Rank]:
    """Replaces many values that begin with an unknown by one `*`, which covers them."""
    if len(summaries) <= Limits.variants:
        return summaries
    widened: dict[Summary, Rank] = {}
    for summary, rank in summaries.items():
        effect, dependences = summary
        if type(found := effect.answer) is Found and found.reach and found.value.startswith("*"):
            anchors = frozenset(each for each in dependences if each.for_anchor) or dependences
            summary = Summary(effect._replace(answer=found._replace(value="*")), anchors)
        widened[summary] = min(rank, widened.get(summary, rank))
    return widened


def _shapes(values: Iterable[Atom]) -> set[object]:
    return {
        atom.shape
        if type(atom) is Text
        else atom[0]
        if type(atom) in (Scalar, ExternalRef)
        else atom
        for atom in values
        if not is_blank(atom)
    }


def _has_a_gap(atom: Atom) -> bool:
    """An attribute such as `f"https://{host}/v1"` brings its unknown argument with it."""
    return is_blank(atom) or (type(atom) is Text and any(p.kind == "unknown" for p in atom.pieces))


def _split(values: Values) -> _Arrival:
    unknown = [atom for atom in values if _has_a_gap(atom) and not is_none(atom)]
    default = [atom for atom in values if not is_blank(atom) or is_none(atom)]
    return provenance_of(unknown) if unknown else None, provenance_of(default) if default else None


def _order(dependence: Dependence) -> tuple[object, ...]:
    if isinstance(given := dependence.input, int):
        return "", given, dependence[1:]
    (code, node), name = given
    return f".{name}", node, dependence[1:], code.id


def _ways_in(
    dependences: frozenset[Dependence], passed: dict[Input, _Arrival | None], is_direct: bool
) -> tuple[Provenance, Provenance] | None:
    """The provenance of a summary's value and of its anchor; None if this call cannot give it."""
    via: Provenance = ()
    anchor: Provenance = ()
    # Only the first few gaps of a provenance are kept, so their order must not be a set's.
    for each, is_default, is_part, is_anchor in sorted(dependences, key=_order):
        came_by = (passed[each] or (None, None))[is_default]
        # The fallback in `given or fallback` depends on both the argument and the default.
        if came_by is None and (each, not is_default) not in (d[:2] for d in dependences):
            return None
        came_by = still_open(came_by or ()) if is_part else came_by or ()
        if not (is_anchor or is_default or (is_direct and isinstance(each, int))):
            came_by = tuple(mark for mark in came_by if type(mark) is Open)
        via, anchor = union(via, came_by), union(anchor, came_by if is_anchor else ())
    return via, anchor
