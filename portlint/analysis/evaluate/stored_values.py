"""Evaluates what a store puts in a container or an object, for whoever reads that later.

A store that runs in the same call as the object's creation is evaluated like any other code, with
that call's arguments. Any other store is evaluated by the plain evaluator, which sees no aliased
stores, and only its data is kept. Otherwise every cache that is filled from its own contents would
tie much of a project into one cycle.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.resolution import Resolution, frames_along
from portlint.analysis.flow.calls import calls_to
from portlint.analysis.flow.changes import Store
from portlint.analysis.flow.resolver import CallStack, EnteredCall
from portlint.analysis.index.program import Code
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    CUT_SHORT,
    UNKNOWN,
    Atom,
    Class,
    Collection,
    Function,
    Instance,
    Lazy,
    Module,
    Outside,
    Scalar,
    Table,
    Values,
    join,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import inputs_of

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_Read = Callable[["Evaluator", NodeId, Frame], Values]


class StoredValues:
    def __init__(self, evaluator: Evaluator, resolver: Callable[[], Resolution]) -> None:
        self._evaluator = evaluator
        self._resolver = resolver
        self._known: dict[Hashable, Values] = {}
        self._elsewhere = cache(self._evaluated_elsewhere)
        self._calls_to = cache(lambda function: calls_to(resolver(), function))

    def value(self, store: Store, origin: Frame | None) -> Values:
        """What is stored. `origin` is the frame in which the object was made, if that is known."""
        return self._values(_stored_value, store, origin)

    def mapping(self, store: Store, origin: Frame | None) -> Values:
        """What an empty mapping would hold after the store."""
        return self._values(_as_mapping, store, origin)

    def _values(self, read: _Read, store: Store, origin: Frame | None) -> Values:
        code, node = (store.stack[0] if store.stack else store)[:2]
        scope = code.scope_of[node]
        if scope != TOP and not (origin and (origin.code, origin.scope) == (code, scope)):
            return self._elsewhere(read, *store[:3])
        key = (read, *store[:3], origin if scope != TOP else None)
        if key in self._known:
            return self._known[key]
        # What is stored may have been read from the very member that it is stored in.
        return self._evaluator.memo.work_out(
            self._known,
            key,
            partial(_in_frames, self._evaluator, *key),
            lambda is_cycle: () if is_cycle else CUT_SHORT,
            owner=key[-1],
        )

    def _evaluated_elsewhere(
        self, read: _Read, code: Code, node: NodeId, stack: CallStack
    ) -> Values:
        plain, stacks = self._resolver().evaluator, [stack] if stack else self._callers(code, node)
        return self._detached(join(_in_frames(plain, read, code, node, s, None) for s in stacks))

    def _callers(self, code: Code, node: NodeId) -> Iterator[CallStack]:
        """Each call of the node's function, and the empty stack unless those are all of them."""
        definition = code.graph.scopes[code.scope_of[node]].definition
        if definition is not None and _depends_on_a_parameter(code, node):
            calls = self._calls_to((code, definition))
            if 0 < len(calls.certain) <= Limits.variants:
                yield from ((EnteredCall(*each, (code, definition)),) for each in calls.certain)
                if not (calls.escapes or calls.possible):
                    return
        yield ()

    def _detached(self, values: Values, depth: int = 0) -> Values:
        """The same values, with nothing in them that refers to the plain evaluator."""
        return join([self._detached_atom(atom, depth) for atom in values])

    def _detached_atom(self, atom: Atom, depth: int) -> Values:
        def inner(member: Lazy) -> Lazy:
            return cache(lambda: self._detached(member(), depth + 1))

        match atom:
            case Text():
                return (Text(tuple(p._replace(via=()) for p in atom.pieces), atom.is_path),)
            case Scalar() | Module() | Outside(invocation=None, base=None):
                return (atom._replace(via=()),)
            case Collection() if depth <= Limits.nesting:
                return (Collection(tuple(map(inner, atom.items)), atom.exact, atom.sealed),)
            case Table() if depth <= Limits.nesting:
                return (Table(tuple((key and inner(key), inner(v)) for key, v in atom.entries)),)
            case Function(receiver=None) | Class() if atom.frame.scope == TOP:
                return (type(atom)(self._evaluator.top(atom.frame.code), atom.node),)
            case Instance(cls=cls) if cls.frame.scope == TOP:
                own = cls._replace(frame=self._evaluator.top(cls.frame.code))
                return (self._evaluator.objects.any_instance(own, ()),)
        return UNKNOWN


def _in_frames(
    evaluator: Evaluator,
    read: _Read,
    code: Code,
    node: NodeId,
    stack: CallStack,
    origin: Frame | None,
) -> Values:
    frames = [each for each in frames_along(evaluator, stack, origin) if each.code is code]
    around = (evaluator.frame_for(code.scope_of[node], f) for f in frames or [evaluator.top(code)])
    return join([read(evaluator, node, frame) for frame in around])


def _stored_value(evaluator: Evaluator, node_id: NodeId, frame: Frame) -> Values:
    node = frame.code.nodes[node_id]
    return evaluator.evaluate(node.value if type(node) is ir.Changed else node_id, frame)


def _as_mapping(evaluator: Evaluator, node_id: NodeId, frame: Frame) -> Values:
    node = frame.code.nodes[node_id]
    assert type(node) is ir.Changed
    return containers.changed(evaluator, node, frame, (Table(()),))


def _depends_on_a_parameter(code: Code, node: NodeId) -> bool:
    """Whether what is stored does. The object that it is stored in is of no matter here."""
    store = code.nodes[node]
    parts = [store.value, store.key or store.value] if type(store) is ir.Changed else [node]
    inputs = inputs_of(code.nodes, *parts)
    return any(type(each) is ir.Parameter and each.style != "receiver" for each in inputs)
