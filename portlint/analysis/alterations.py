"""Finds the attributes that code sets on an instance after constructing it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from portlint.analysis.values import Instance, Invocation, Values
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP

if TYPE_CHECKING:
    from portlint.analysis.evaluator import Evaluator

_HOLDERS = (ir.Binding, ir.Local, ir.Either, ir.Guarded, ir.Loop, ir.Changed)
_MOST = 16


def altered(evaluator: Evaluator, instance: Instance, call: Invocation) -> list[Instance]:
    """The instance as each later `it.name = …` leaves it, in the code that made it."""
    fields = dict.fromkeys(
        atom.fields
        for values in _later_values(evaluator, call)
        for atom in values
        if isinstance(atom, Instance) and atom.fields and atom.cls.place == instance.cls.place
    )
    return [instance._replace(fields=each) for each in list(fields)[-_MOST:]]


def _later_values(evaluator: Evaluator, call: Invocation) -> Iterator[Values]:
    code = call.frame.code
    reached, seen = [call.node], {call.node}
    for holder in reached:
        for user in code.graph.users[holder]:
            if isinstance(node := code.nodes[user], _HOLDERS) and user not in seen:
                seen.add(user)
                reached.append(user)
                if isinstance(node, ir.Changed) and node.change == "attribute":
                    yield evaluator.evaluate(user, call.frame)
    if code.scope_of[call.node] == TOP:
        for name, export in code.graph.exports.items():
            is_changed = len(code.file.binders.get(name, ())) > 1 or name in code.file.rebinders
            if export in seen and is_changed:
                yield evaluator.names.final(code.file, name) or ()
