"""Evaluates a function once for all the calls that pass it the same constants.

The function is first evaluated for unknown arguments, which shows the parameters that it consults.
Calls that pass only unknowns and constants for those share one evaluation, on stand-ins whose marks
are then exchanged for those of each call's own arguments.

This is part of the analysis, and no cache: a summary has a budget of its own, so it can know a
value that a deep call would have had to give up on.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from portlint.analysis.index.program import Place
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    ExternalRef,
    Module,
    Scalar,
    Unknown,
    Values,
    constant_of,
    distinct,
    is_blank,
    is_none,
    provenance_of,
)
from portlint.analysis.values.frames import Frame, Gap
from portlint.analysis.values.marks import Mark, Open, Provenance, still_open, union
from portlint.analysis.values.text import Piece, Text
from portlint.ir.nodes import NodeId
from portlint.ir.spans import Origin

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

Constants = tuple[tuple[NodeId, type, object], ...]
"""The parameters that are given one constant, each with its type, since `1 == True`."""


class _Shared(NamedTuple):
    values: Values
    marks: dict[Mark, NodeId]
    """The mark of each parameter that the result consulted."""


class ResultSummaries:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._placeholder_gap = Gap(evaluator.nowhere, 0)
        """Marks an unknown stand-in, until the real argument's own marks replace it."""
        self._results: dict[tuple[Place, Constants, int], _Shared | None] = {}

    def result(self, place: Place, frame: Frame) -> Values | None:
        """The call's result, or None if the call has to be evaluated on its own."""
        shared = self._shared(place, (), frame)
        if shared is None or not shared.marks:
            return shared and shared.values
        passed: dict[NodeId, Values] = {}
        constants = []
        for parameter in shared.marks.values():
            values = passed[parameter] = self._evaluator.evaluate(parameter, frame)
            if (
                len(values) == 1
                and _is_not_path_or_joined_text(values[0])
                and (boxed := constant_of(values[0]))
            ):
                constants.append((parameter, type(boxed[0]), boxed[0]))
            elif not all(map(is_blank, values)) or all(map(is_none, values)):
                return None
        if constants:
            shared = self._shared(place, tuple(constants), frame)
        if shared is None or not passed.keys() >= set(shared.marks.values()):
            return None
        arguments = {mark: passed[parameter] for mark, parameter in shared.marks.items()}
        arguments[self._placeholder_gap] = ()
        return distinct(_as_passed(atom, arguments) for atom in shared.values)

    def _shared(self, place: Place, constants: Constants, frame: Frame) -> _Shared | None:
        # Recursion may bring new constants without end, so the depth is part of the key.
        key = (place, constants, frame.depth if constants else 1)
        if key in self._results:
            return self._results[key]
        return self._evaluator.memo.memoize(
            self._results, key, lambda: self._evaluated(*key, frame), lambda _: None
        )

    def _evaluated(
        self, place: Place, constants: Constants, depth: int, called: Frame
    ) -> _Shared | None:
        code, scope = called.code, called.code.graph.scopes[called.scope]
        frame = Frame(code, called.scope, called.parent)
        frame.depth, frame.budget = depth, self._evaluator.memo.budget
        assert frame.budget
        frame.budget.steps >>= depth // 2  # It is halved for every two levels of calls.
        known = {parameter: constant for parameter, _, constant in constants}
        marks: dict[NodeId, Mark] = {}

        def stand_in(parameter: NodeId) -> Values:
            # Marked as open, so that even an attribute of the parameter keeps the mark.
            via = (marks.setdefault(parameter, Open(place, None, parameter)),)
            if parameter not in known:
                return (Unknown((*via, self._placeholder_gap)),)
            constant: Any = known[parameter]
            return (
                Text.of(constant, None, via)
                if type(constant) is str
                else Scalar(constant, None, via),
            )

        frame.given = {node: partial(stand_in, node) for node in scope.parameters}
        assert scope.result is not None
        values = self._evaluator.evaluate(scope.result, frame)
        if any(getattr(code.nodes[node], "style", "") == "receiver" for node in marks):
            return None
        is_shareable = not scope.parameters or all(self._has_no_lazy_parts(atom) for atom in values)
        return (
            _Shared(values, {marks[node]: node for node in sorted(marks)}) if is_shareable else None
        )

    def _has_no_lazy_parts(self, atom: Atom) -> bool:
        """False for a container, instance or closure, whose lazy parts may use more parameters."""
        if isinstance(atom, ExternalRef):
            return not self._evaluator.models.knows(atom.name)
        return isinstance(atom, (Text, Unknown, Scalar, Module, Class))


def _is_not_path_or_joined_text(atom: Atom) -> bool:
    return type(atom) is not Text or (len(atom.pieces) == 1 and not atom.is_path)


def _as_passed(atom: Atom, arguments: dict[Mark, Values]) -> Atom:
    def translated(via: Provenance) -> Provenance:
        result: Provenance = ()
        for mark in via:
            if type(mark) is Open and mark.whole in arguments:
                result = union(result, still_open(provenance_of(arguments[mark.whole])))
            else:
                result = union(
                    result, provenance_of(arguments[mark]) if mark in arguments else (mark,)
                )
        return result

    def written_at(piece: Piece) -> Origin | None:
        given = (arguments[mark][0] for mark in piece.via if arguments.get(mark))
        pieces = (each.pieces[0] for each in given if type(each) is Text)
        return next(
            (each.origin for each in pieces if piece.text.lower() in each.text.lower()), None
        )

    if isinstance(atom, Text):
        pieces = [
            p._replace(origin=p.origin or written_at(p), via=translated(p.via)) if p.via else p
            for p in atom.pieces
        ]
        return Text(tuple(pieces), atom.is_path)
    return atom._replace(via=translated(atom.via)) if atom.via else atom
