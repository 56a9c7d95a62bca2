"""Follows tracked values through a unit, and out of it through the names that it binds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from portlint.analysis.discover.ledger import Ledger
from portlint.analysis.discover.relevance import Interest, calls_of
from portlint.analysis.discover.stack import Activation
from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.hooks import HookTable
from portlint.analysis.index.program import UnitId
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    Collection,
    Function,
    Instance,
    Module,
    Outside,
    Partial,
    Table,
    Values,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import Graph
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.values.frames import Place

_CARRY_ANYTHING = (
    ir.Local, ir.Either, ir.Guarded, ir.Fallback, ir.Loop, ir.Spread, ir.Sequence, ir.Mapping,
    ir.Annotation,
)  # fmt: skip
_DEEPEST_NESTING = 2
_MOST_OPTIONS_WITH_TEXT = 2


class Tracking:
    def __init__(
        self, evaluator: Evaluator, hooks: HookTable, interest: Interest, ledger: Ledger
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._interest = interest
        self._ledger = ledger
        self._carriers: set[Place] = set()
        """Functions that return a tracked value, and classes whose instances are tracked."""
        self._constructors: set[Place] = set()
        """Classes whose initialiser is a wrapper."""
        self._wrapping_methods: dict[str, dict[Place, Function]] = defaultdict(dict)
        self._members: dict[Place, set[str]] = defaultdict(set)
        """Each class's tracked members that are followed only on its own instances."""
        self._tables: dict[tuple[int, int], tuple[bool, Table]] | None = None
        """Verdicts on tables, kept for one `spread`, during which nothing is learnt."""
        self._warm: dict[UnitId, set[NodeId]] = {}

    def is_wrapper(self, place: Place) -> bool:
        self._interest.watch(place)
        return place in self._ledger.open_sites

    def wrapping_methods(self, name: str) -> list[Function]:
        self._interest.watch(name)
        known = self._wrapping_methods.get(name, {}).values()
        methods = [method for method in known if self.is_wrapper(method.place)]
        return sorted(methods, key=lambda method: (method.frame.code.id, method.node))

    def is_warm(self, node: NodeId, activation: Activation) -> bool:
        return node in activation.warm or node in self._warm.get(activation.code.id, ())

    def is_live(self, node: NodeId, activation: Activation) -> bool:
        """Inside a wrapper, an operand may have become tracked through what was passed."""
        return activation.level > 0 or self.is_warm(node, activation)

    def any_tracked(self, values: Values, depth: int = 0) -> bool:
        """A value that may also be text comes from code too general to say what it is."""
        if len(values) > _MOST_OPTIONS_WITH_TEXT and any(type(atom) is Text for atom in values):
            return False
        return any(self._is_tracked(atom, depth) for atom in values)

    def _is_tracked(self, atom: Atom, depth: int) -> bool:
        if isinstance(atom, Outside):
            return self._hooks.leads_to(atom.name) or atom.name in self._evaluator.leads
        if isinstance(atom, Function) and (
            self.is_wrapper(atom.place) or atom.place in self._carriers
        ):
            return True
        if isinstance(atom, Module):  # No word leads to the names of one that was lowered whole.
            file = self._evaluator.program.files.get(atom.path)
            return file is not None and file.outline.eager
        if isinstance(atom, (Class, Instance)):
            return self._has_tracked_lineage(atom)
        if depth >= _DEEPEST_NESTING:
            return False
        inner = (self.any_tracked(values, depth + 1) for values in contents(atom))
        if self._tables is None or type(atom) is not Table:
            return any(inner)
        key = (id(atom.entries), depth)
        if key not in self._tables:
            self._tables[key] = (any(inner), atom)
        return self._tables[key][0]

    def _has_tracked_lineage(self, atom: Class | Instance) -> bool:
        is_class = isinstance(atom, Class)
        for ancestor in self._evaluator.objects.lineage(
            atom if isinstance(atom, Class) else atom.cls
        ):
            if isinstance(ancestor, Outside):
                if self._hooks.leads_to(ancestor.name + ("" if is_class else "()")):
                    return True
                continue
            constructs = self.is_wrapper(ancestor.place) or ancestor.place in self._constructors
            if ancestor.place in self._carriers or (is_class and constructs):
                return True
        return False

    # Within a unit

    def spread(self, activation: Activation, sources: Iterable[NodeId]) -> set[NodeId]:
        """Finds the warm nodes, which hold tracked values, and returns all that they touch."""
        code, warm = activation.code, activation.warm
        touched: set[NodeId] = set()
        pending = sorted(set(sources), reverse=True)
        self._tables = {}
        while pending:
            node_id = pending.pop()
            if node_id in warm:
                continue
            touched.add(node_id)
            node = code.nodes[node_id]
            if isinstance(node, ir.Attribute) and self.wrapping_methods(node.name):
                touched.update(calls_of(code, node_id))
            if self._holds_tracked(node, node_id, activation):
                warm.add(node_id)
                pending += code.graph.users[node_id]
        self._tables = None
        return touched

    def _holds_tracked(self, node: ir.Node, node_id: NodeId, activation: Activation) -> bool:
        warm, evaluate = activation.warm, self._evaluator.evaluate
        if isinstance(node, _CARRY_ANYTHING):
            return True
        if isinstance(node, (ir.Binding, ir.Changed)):
            if (node.value if isinstance(node, ir.Binding) else node.base) in warm:
                return True
        elif (
            isinstance(node, ir.Template)
            or (isinstance(node, ir.Call) and _is_discarded(activation.code.graph, node_id))
            or (isinstance(node, ir.Operation) and node.operator not in ("and", "|", "+"))
        ):
            return False
        frame = activation.frame_of(node_id)
        if isinstance(node, ir.Attribute) and node.name == "get" and node.base in warm:
            # A copy's `get` is that of the mapping that it was copied from.
            tables = (atom for atom in evaluate(node.base, frame) if type(atom) is Table)
            if any(key is None for table in tables for key, _ in table.entries):
                return True
        if isinstance(node, ir.Call) and warm.isdisjoint(argument_nodes(node)):
            # Most wrappers return nothing of interest, and finding that out afresh is costly.
            callees = evaluate(node.callee, frame)
            if all(isinstance(c, Function) and c.place not in self._carriers for c in callees):
                return False
        return self.any_tracked(evaluate(node_id, frame))

    def spread_through_unit(self, activation: Activation) -> set[NodeId]:
        code, scopes = activation.code, activation.code.graph.scopes
        touched = self.spread(activation, self._interest.sources(code))
        while definitions := [n for n in self._tracked_definitions(activation) if n not in touched]:
            touched |= self.spread(activation, definitions)
        if activation.warm != self._warm.get(code.id, set()):
            self._warm[code.id] = activation.warm
            for scope in scopes:
                if scope.definition is not None and scope.parameters:
                    self._interest.changed((code, scope.definition))
        return touched

    def _tracked_definitions(self, activation: Activation) -> Iterator[NodeId]:
        code = activation.code
        for node_id in code.graph.landmarks:
            node, place = code.nodes[node_id], (code, node_id)
            if (
                isinstance(node, ir.Function)
                and code.graph.scopes[node.scope].result in activation.warm
            ):
                self._learn(self._carriers, place)
            if (
                place in self._ledger.open_sites
                or place in self._carriers
                or place in self._constructors
            ):
                yield node_id

    # Out of a unit

    def publish(self, activation: Activation) -> None:
        code, warm = activation.code, activation.warm
        if not warm:
            return
        if code.unit.owner is None:
            rebound = ((name, n) for name, nodes in code.graph.rebinds.items() for n in nodes)
            for name, value in (*code.graph.exports.items(), *rebound):
                if value in warm:
                    self._interest.heat_name(code.file, name)
                    self._interest.heat_if_rare(name)
        for node_id in code.graph.landmarks:
            node = code.nodes[node_id]
            if isinstance(node, ir.Class):
                self._publish_class(Class(activation.frame_of(node_id), node_id), node, warm)
            elif isinstance(node, ir.Function):
                self._publish_method(node_id, node, activation)

    def _publish_class(self, cls: Class, node: ir.Class, warm: set[NodeId]) -> None:
        code = cls.frame.code
        for name, member in node.members:
            if member in warm and name != code.language.initialiser:
                self._publish_member(cls, name)
        if cls.node in warm:
            inherited = {code.language.initialiser}
            for ancestor in self._evaluator.objects.lineage(cls):
                if isinstance(ancestor, Outside):
                    inherited |= self._hooks.children(ancestor.name + "()")
                else:
                    self._interest.watch(ancestor.place)
                    inherited |= self._members[ancestor.place]
            self._interest.heat_in_class(code, {"cls", *map(words.own_attribute, inherited)})

    def _publish_method(self, node_id: NodeId, node: ir.Function, activation: Activation) -> None:
        code = activation.code
        scope = code.graph.scopes[node.scope]
        stored = [name for name, value in scope.stores.items() if value in activation.warm]
        if node_id not in activation.warm and not stored:
            return
        function = Function(self._evaluator.frame_for(scope.parent, code.top), node_id)
        cls = self._evaluator.objects.owner(self._evaluator.calls.blank_frame(function, None))
        if cls is None:
            return
        for name in stored:
            self._publish_member(cls, name)
        if node_id not in activation.warm:
            return
        if scope.name == code.language.initialiser:
            self._learn(self._constructors, cls.place)
            return
        self._publish_member(cls, scope.name, function.place in self._ledger.open_sites)
        if self._evaluator.objects.is_one_of_many_overrides(cls, scope.name):
            self._ledger.unfollowed.add(function.place)
        methods = self._wrapping_methods[scope.name]
        is_new = function.place in self._ledger.open_sites and function.place not in methods
        if (
            is_new
            and self._interest.names_one_method(scope.name)
            and scope_of(function).role != "property"
        ):
            methods[function.place] = function
            self._interest.changed(scope.name)

    def _publish_member(self, cls: Class, name: str, is_method: bool = False) -> None:
        if not self._interest.heat_member(name, is_method):
            self._learn(self._carriers, cls.place)
            if name not in self._members[cls.place]:
                self._members[cls.place].add(name)
                self._interest.changed(cls.place)
                self._interest.again(cls.place[0].id)

    def _learn(self, facts: set[Place], place: Place) -> None:
        if place not in facts:
            facts.add(place)
            self._interest.changed(place)
            if place[0].id != self._interest.examining or isinstance(
                place[0].nodes[place[1]], ir.Class
            ):
                self._interest.again(place[0].id)


def _is_discarded(graph: Graph, node: NodeId) -> bool:
    return not graph.users[node] and graph.scopes[graph.scope_of[node]].result != node


def contents(atom: Atom) -> Iterator[Values]:
    """What a container or a partial application holds."""
    if isinstance(atom, Partial):
        yield atom.callee
    elif isinstance(atom, Function):
        yield from (value() for _, value in atom.fields)
    elif isinstance(atom, Collection):
        yield from (item() for item in atom.items)
    elif isinstance(atom, Table):
        yield from (value() for _, value in atom.entries)


def argument_nodes(call: ir.Call) -> list[NodeId]:
    return [*call.arguments, *(value for _, value in call.keywords)]
