"""Finds what is done to an object elsewhere: after its construction, or by a callee."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Collection,
    Function,
    Instance,
    Invocation,
    Table,
    Values,
    join,
)
from portlint.analysis.values.frames import Frame
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP, Graph
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_MUTABLE = {Collection, Table, Instance}
_HOLDERS = (ir.Binding, ir.Local, ir.Either, ir.Guarded, ir.Loop, ir.Changed)


def altered(evaluator: Evaluator, instance: Instance, call: Invocation) -> list[Instance]:
    """The instance as each later `it.name = …` leaves it, in the code that made it."""
    fields = dict.fromkeys(
        atom.fields
        for values in _later_values(evaluator, call)
        for atom in values
        if isinstance(atom, Instance) and atom.fields and atom.cls.place == instance.cls.place
    )
    return [instance._replace(fields=each) for each in list(fields)[-2 * Limits.variants :]]


def after_lending(evaluator: Evaluator, argument: NodeId, frame: Frame) -> Values:
    """An argument as it was passed, and as the project's own function may have left it."""
    code, found = frame.code, [evaluator.evaluate(argument, frame)]
    if frame.depth >= Limits.call_depth or _MUTABLE.isdisjoint(map(type, found[0])):
        return found[0]
    for user in code.graph.users[argument]:
        if not isinstance(call := code.nodes[user], ir.Call):
            continue
        for callee in evaluator.evaluate(call.callee, frame):
            if isinstance(callee, Function):
                arguments = evaluator.calls.invocation(call, user, frame).arguments
                found += _changes_to(
                    evaluator, found[0], evaluator.calls.enter(callee, arguments, frame)
                )
    return join(found)


def _changes_to(evaluator: Evaluator, container: Values, callee: Frame) -> Iterator[Values]:
    for parameter, given in callee.given.items():
        changes = _changes_of(callee.code.graph, parameter)
        if changes and given and given() == container:
            yield evaluator.each(changes, callee)


def _changes_of(graph: Graph, parameter: NodeId) -> list[NodeId]:
    """Those that are made to it, and not to something that holds it."""
    reached, seen = [parameter], {parameter}
    for holder in reached:
        for user in graph.users[holder]:
            node = graph.nodes[user]
            source = getattr(node, "base", getattr(node, "entry", holder))
            if isinstance(node, _HOLDERS) and source == holder and user not in seen:
                seen.add(user)
                reached.append(user)
    return [each for each in reached if type(graph.nodes[each]) is ir.Changed]


def holders_of(graph: Graph, start: NodeId) -> list[NodeId]:
    """The nodes that may stand for the same object as this one."""
    reached, seen = [start], {start}
    for holder in reached:
        for user in graph.users[holder]:
            if isinstance(graph.nodes[user], _HOLDERS) and user not in seen:
                seen.add(user)
                reached.append(user)
    return reached


def _later_values(evaluator: Evaluator, call: Invocation) -> Iterator[Values]:
    code = call.frame.code
    holders = holders_of(code.graph, call.node)
    for holder in holders:
        if isinstance(node := code.nodes[holder], ir.Changed) and node.change == "attribute":
            yield evaluator.evaluate(holder, call.frame)
    if code.scope_of[call.node] == TOP:
        for name, export in code.graph.exports.items():
            is_changed = len(code.file.binders.get(name, ())) > 1 or name in code.file.rebinders
            if export in holders and is_changed:
                yield evaluator.names.final(code.file, name) or ()
