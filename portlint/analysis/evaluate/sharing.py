"""Reuses a function's result for every call that tells it nothing."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.values.atoms import (
    Atom,
    Class,
    Function,
    Instance,
    Module,
    Outside,
    Scalar,
    Table,
    Unknown,
    Values,
    distinct,
    is_none,
    still_open,
    via_of,
)
from portlint.analysis.values.frames import Frame, mark
from portlint.analysis.values.text import HOLE, Text, union
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.values.frames import Place, Via


def is_blank(atom: Atom | None) -> bool:
    """Whether a function learns no more from this than it assumes of any caller."""
    if isinstance(atom, Text):
        return atom.skeleton == HOLE and atom.filled[0].kind == "unknown"
    if isinstance(atom, Instance):
        return atom.construction.arguments is None and not atom.fields
    if isinstance(atom, Table):
        return atom.sealed and not atom.entries
    return atom is None or isinstance(atom, Unknown) or is_none(atom)


class _Generic(NamedTuple):
    values: Values
    marks: dict[Frame, NodeId]
    """One for each parameter that was consulted."""


class SharedResults:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._generic: dict[Place, _Generic | None] = {}

    def result(self, function: Function, frame: Frame) -> Values | None:
        """None if this call, whose frame is given, has to be evaluated on its own."""
        place = function.place
        if place not in self._generic:
            generic = self._evaluator.memo.work_out(
                self._generic, place, 0, lambda: self._for_any_caller(frame), lambda _: None
            )
        else:
            generic = self._generic[place]
        if generic is None:
            return None
        if not generic.marks:
            return generic.values
        came_by: dict[Frame, Via] = {}
        for its_mark, parameter in generic.marks.items():
            passed = self._evaluator.evaluate(parameter, frame)
            if not all(map(is_blank, passed)) or all(map(is_none, passed)):
                return None
            came_by[its_mark] = via_of(passed)
        return distinct(_as_passed(atom, came_by) for atom in generic.values)

    def _for_any_caller(self, called: Frame) -> _Generic | None:
        code, scope = called.code, called.code.graph.scopes[called.scope]
        definition, frame = scope.definition, Frame(code, called.scope, called.parent)
        assert definition is not None and scope.result is not None
        marks: dict[NodeId, Frame] = {}
        frame.depth = 1

        def anything(parameter: NodeId) -> Values:
            # Marked as open, so that even an attribute of the parameter keeps the mark.
            marks[parameter] = marks.get(parameter) or mark((code, definition), None)
            return (Unknown((marks[parameter],)),)

        frame.given = {node: partial(anything, node) for node in scope.parameters}
        values = self._evaluator.evaluate(scope.result, frame)
        consulted = {marks[node]: node for node in sorted(marks)}
        if any(getattr(code.nodes[node], "style", "") == "receiver" for node in consulted.values()):
            return None
        is_whole = not scope.parameters or all(self._is_complete(atom) for atom in values)
        return _Generic(values, consulted) if is_whole else None

    def _is_complete(self, atom: Atom) -> bool:
        """A container, instance or closure may yet consult parameters that nothing has so far."""
        if isinstance(atom, Outside):
            return not self._evaluator.models.knows(atom.name)
        return isinstance(atom, (Text, Unknown, Scalar, Module, Class))


def _as_passed(atom: Atom, came_by: dict[Frame, Via]) -> Atom:
    def translated(via: Via) -> Via:
        result: Via = ()
        for frame in via:
            if frame.whole in came_by:
                result = union(result, still_open(came_by[frame.whole]))
            else:
                result = union(result, came_by.get(frame, (frame,)))
        return result

    if isinstance(atom, Text):
        pieces = [p._replace(via=translated(p.via)) if p.via else p for p in atom.pieces]
        return Text(tuple(pieces), atom.is_path)
    return atom._replace(via=translated(atom.via)) if atom.via else atom
