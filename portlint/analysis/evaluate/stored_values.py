"""Evaluates what a store puts in a container or an object, for whoever reads that later.

A store that runs in the same call as the object's creation, or only copies a variable, is evaluated
like any other code. Any other store is evaluated by a lower evaluator (see `aliasing.Sight`), and
only its data is kept. So a value that was itself stored through an alias comes out as an unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.resolution import frames_along
from portlint.analysis.flow.changes import Store
from portlint.analysis.flow.resolver import CallStack, EnteredCall
from portlint.analysis.index.program import Code, Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    CUT_SHORT,
    UNKNOWN,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Module,
    Scalar,
    Table,
    Unknown,
    Values,
    join,
)
from portlint.analysis.values.frames import Frame, Gap
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import inputs_of

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_STATIC = {ir.Attribute, ir.Constant, ir.Global, ir.Import, ir.Local}
_Read = Callable[["Evaluator", NodeId, Frame], Values]


class StoredValues:
    def __init__(self, evaluator: Evaluator, lower: Callable[[], Evaluator] | None) -> None:
        """With no `lower` evaluator to ask, whatever another function stores is unknown."""
        self._evaluator = evaluator
        self._lower = lower
        self._known: dict[Hashable, Values] = {}
        self._cached = evaluator.program.dependencies.cached
        self._members = cache(self._detached_member)
        self._elsewhere = self._cached(self._evaluated_elsewhere)

    def value(self, store: Store, origin: Frame | None) -> Values:
        """What is stored. `origin` is the frame in which the object was made, if that is known."""
        return self._values(_stored_value, store, origin)

    def mapping(self, store: Store, origin: Frame | None) -> Values:
        """What an empty mapping would hold after the store."""
        return self._values(_as_mapping, store, origin)

    def _values(self, read: _Read, store: Store, origin: Frame | None) -> Values:
        code, node = (store.stack[0] if store.stack else store)[:2]
        scope = code.scope_of[node]
        is_here = scope != TOP and origin and (origin.code, origin.scope) == (code, scope)
        # Stores that read each other back would be evaluated in every possible order.
        is_here = is_here and ir.Changed not in map(type, _inputs(*store[:2]))
        if not (scope == TOP or is_here or _copies_variables(store)):
            return self._elsewhere(read, *store[:3])
        key = (read, *store[:3], origin if is_here else None)
        if key in self._known:
            return self._known[key]
        # What is stored may have been read from the very member that it is stored in.
        return self._evaluator.memo.memoize(
            self._known,
            key,
            partial(_in_frames, self._evaluator, *key),
            lambda is_cycle: () if is_cycle else CUT_SHORT,
            owner=key[-1],
        )

    def _evaluated_elsewhere(
        self, read: _Read, code: Code, node: NodeId, stack: CallStack
    ) -> Values:
        if self._lower is None:
            return unknown_at(self._evaluator, (code, node))
        lower, stacks = self._lower(), [stack] if stack else self._callers(code, node)
        return self._detached(join(_in_frames(lower, read, code, node, s, None) for s in stacks))

    def _callers(self, code: Code, node: NodeId) -> Iterator[CallStack]:
        """Each call of the node's function, and the empty stack unless those are all of them."""
        definition = code.graph.scopes[code.scope_of[node]].definition
        if definition is not None and _depends_on_a_parameter(code, node):
            calls = self._evaluator.aliasing.flows().calls_to((code, definition))
            if 0 < len(calls.certain) <= Limits.variants:
                yield from ((EnteredCall(*each, (code, definition)),) for each in calls.certain)
                if not (calls.escapes or calls.possible):
                    return
        yield ()

    def _detached(self, values: Values, depth: int = 0) -> Values:
        """The same values, with nothing in them that refers to the lower evaluator."""
        if sum(type(atom) in (Collection, Table) for atom in values) > Limits.variants:
            return CUT_SHORT
        return join([self._detached_atom(atom, depth) for atom in values])

    def _detached_member(self, member: Lazy, depth: int) -> Lazy:
        return self._cached(lambda: self._detached(member(), depth))

    def _detached_atom(self, atom: Atom, depth: int) -> Values:
        def inner(member: Lazy) -> Lazy:
            return self._members(containers.untagged(member), depth + 1)

        match atom:
            case Text():
                return (Text(tuple(p._replace(via=()) for p in atom.pieces), atom.is_path),)
            case Scalar() | Module() | ExternalRef(invocation=None, base=None):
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


def unknown_at(evaluator: Evaluator, escape: Place, container: Place | None = None) -> Values:
    """An unknown whose cause is that use."""
    code, node = escape
    return (Unknown((Gap(evaluator.top(code), node, is_escape=True, container=container),)),)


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


def _inputs(code: Code, node: NodeId) -> Iterator[ir.Node]:
    """The nodes that the stored value and its key are computed from."""
    store = code.nodes[node]
    parts = [store.value, store.key or store.value] if type(store) is ir.Changed else [node]
    return inputs_of(code.nodes, *parts)


def _depends_on_a_parameter(code: Code, node: NodeId) -> bool:
    return any(type(e) is ir.Parameter and e.style != "receiver" for e in _inputs(code, node))


def _copies_variables(store: Store) -> bool:
    """`config.A = config.B`: no call or argument has a part in it."""
    return not store.stack and all(type(each) in _STATIC for each in _inputs(*store[:2]))
