"""Says why a value is not known, from the gaps that the evaluator marked it with.

host = config.load()["host"]      # unknown: nothing known went in
host = sys.argv[1]                # input
host = mystery("db.example.org")  # lost: something like a host went in
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from portlint.analysis.discover.effects import Reason, Stop, Why, stop_at
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.evaluate.contents import members
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    ExternalRef,
    Instance,
    Super,
    Unknown,
    Values,
    tagged,
)
from portlint.analysis.values.frames import LIMIT, Frame, Gap
from portlint.analysis.values.marks import Open, Provenance, union
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.operands import operands

_Explained = tuple[Reason, Provenance]
"""A reason, and the `Open` marks of callers that may still pass a known value into the gap."""


class Reasons:
    def __init__(self, evaluator: Evaluator, hooks: HookTable) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._known: dict[object, tuple[_Explained, int]] = {}

    def explain(self, via: Provenance, resembles: str, used_at: Stop, depth: int = 0) -> _Explained:
        """The most serious reason among the gaps in `via`.

        A value counts as lost if a text that matches the pattern `resembles` went into a gap.
        """
        gaps = [mark for mark in via if type(mark) is Gap]
        gaps = [gap for gap in gaps if gap.frame.code.nodes[gap.node].span] or gaps
        found = [self._once(g, resembles, used_at, depth) for g in gaps[: Limits.variants >> depth]]
        found = found or [(Reason(Why.UNKNOWN, used_at), ())]
        reason, asked = min(each[0] for each in found), tuple(m for _, v in found for m in v)
        return (reason._replace(kind=Why.LOST) if LIMIT in via else reason), asked

    def _once(self, gap: Gap, resembles: str, used_at: Stop, depth: int) -> _Explained:
        if not gap.frame.code.nodes[gap.node].span:
            return self._explain(gap, resembles, used_at, depth)
        key = (gap.frame, gap.node, gap.container, gap.thing and gap.thing.name, resembles, depth)
        dependencies = self._evaluator.program.dependencies
        if key not in self._known:
            outer, dependencies.mask = dependencies.mask, 0
            explained = self._explain(gap, resembles, used_at, depth)
            self._known[key] = explained, dependencies.close(outer)
        dependencies.mask |= self._known[key][1]
        return self._known[key][0]

    def _explain(self, gap: Gap, resembles: str, used_at: Stop, depth: int) -> _Explained:
        frame, node_id = gap.frame, gap.node
        node = frame.code.nodes[node_id]
        if gap.is_escape:
            why = Why.LOST if self._escapes_with(gap, resembles) else Why.UNKNOWN
            return Reason(why, stop_at(frame.code, node_id) if node.span else used_at), ()
        if type(node) is ir.Parameter and gap.thing is None:
            stars = {"rest": "*", "keywords": "**"}.get(node.style, "")
            owner = self._evaluator.objects.owner(frame) if stars else None
            is_input = self._hooks.covers("input", f"parameter:{stars}{node.name}")
            is_input |= self._is_handler(frame) or (owner is not None and self._is_stored(owner))
            return Reason(
                Why.INPUT if is_input else Why.PARAMETER, stop_at(frame.code, node_id)
            ), ()
        here = stop_at(frame.code, node_id) if node.span else used_at
        if gap.thing and self._is_input(gap.thing):
            return Reason(Why.INPUT, here), ()
        via: Provenance = ()
        asked: Provenance = ()
        for atom in islice(self._went_in(gap), Limits.combinations):
            if type(atom) is Text and _is_like(atom, resembles):
                return Reason(Why.LOST, here), ()
            atom = atom.receiver if type(atom) is Super else atom
            if isinstance(atom, (Class, Instance)) and self._is_stored(atom):
                return Reason(Why.INPUT, here), ()
            if type(atom) is ExternalRef and (
                atom.invocation or self._hooks.covers("input", atom.name)
            ):
                via = union(via, self._evaluator.texts((atom,))[0].via)
            elif type(atom) in (Unknown, Text):
                via = union(via, atom.via)
                whole = (
                    m.when_derived
                    for m in atom.via
                    if type(m) is Open and m.when_derived and not m.whole
                )
                asked = union(asked, tuple(whole))
        reason, _ = self.explain(via if depth < Limits.nesting else (), resembles, here, depth + 1)
        return reason, asked

    def _escapes_with(self, gap: Gap, resembles: str) -> bool:
        """False for a container that was not seen to hold, or to be given, any such text."""
        if gap.container is None or not resembles:
            return True
        code, node = gap.container
        made = self._flattened(self._evaluator.evaluate(node, self._evaluator.top(code)))
        held = islice(chain(made, self._went_in(gap)), Limits.members)
        return any(type(atom) is Text and _is_like(atom, resembles) for atom in held)

    def _is_input(self, thing: ExternalRef) -> bool:
        return self._hooks.covers("input", thing.name)

    def _is_handler(self, frame: Frame) -> bool:
        """Whether a decorator makes the function a command or a view."""
        graph, top = frame.code.graph, self._evaluator.top(frame.code)
        users = map(graph.nodes.__getitem__, graph.users[graph.scopes[frame.scope].definition or 0])
        marks = [user.callee for user in users if type(user) is ir.Call and user.decorating]
        return any(
            type(a) is ExternalRef and self._is_input(a) for a in self._evaluator.each(marks, top)
        )

    def _is_stored(self, model: Class | Instance) -> bool:
        """Whether it is a database model, whose attributes are input."""
        cls = model if isinstance(model, Class) else model.cls
        ancestors = self._evaluator.objects.outside_ancestors(cls)
        return any(self._hooks.covers("input", name) for name in ancestors)

    def _went_in(self, gap: Gap) -> Iterator[Atom]:
        evaluator, frame, thing = self._evaluator, gap.frame, gap.thing
        if thing is None:
            node = frame.code.nodes[gap.node]
            callee = frame.code.nodes[node.callee] if type(node) is ir.Call else node
            nodes = {*operands(node), *operands(callee)}
            if type(node) is ir.Item or getattr(callee, "name", "") == "get":
                # The key of a look-up is no part of its result.
                nodes -= (
                    {node.key} if type(node) is ir.Item else set(getattr(node, "arguments", ())[:1])
                )
            for each in sorted(nodes):
                yield from self._flattened(evaluator.evaluate(each, frame))
        while thing:
            if call := thing.invocation:
                given = (*call.arguments.positional, *dict(call.arguments.keywords).values())
                for argument in filter(None, (*given, *call.arguments[2:])):
                    yield from self._flattened(argument())
            thing = thing.base

    def _flattened(self, values: Values, depth: int = 0) -> Iterator[Atom]:
        for atom in values:
            yield atom
            held = members(atom) if depth < Limits.nesting else ()
            inner: Iterable[Values] = (tagged(each(), atom.via) for each in held)
            if type(atom) is Instance and not depth:
                objects = self._evaluator.objects
                names = objects.fields.record_fields(atom.cls)
                inner = (objects.attribute(atom, name, atom.cls.frame) for name in names)
            elif (
                type(atom) is ExternalRef
                and atom.invocation
                and not (depth or self._is_input(atom))
            ):
                # As in `StringIO(text)`.
                inner = (given() for given in atom.invocation.arguments.positional)
            for each in islice(inner, Limits.variants):
                yield from self._flattened(each, depth + 1)


def _is_like(text: Text, resembles: str) -> bool:
    is_known = any(piece.kind != "unknown" for piece in text.filled)
    return is_known and re.search(resembles, text.pattern) is not None
