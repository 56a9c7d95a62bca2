"""Turns a unit's nodes into events for the hooks, and their answers into findings."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from portlint.analysis.discover.dispatch import Dispatch
from portlint.analysis.discover.ledger import Ledger
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.relevance import Interest, may_be_a_mapping
from portlint.analysis.discover.stack import Activation
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.discover.wrappers import Wrappers
from portlint.analysis.evaluate import conditions, containers
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.hooks import HookTable
from portlint.analysis.index.program import Code, Program, UnitId
from portlint.analysis.values.atoms import (
    Arguments,
    Class,
    Instance,
    Invocation,
    Outside,
    Table,
    Unknown,
    Values,
    fixed,
)
from portlint.analysis.values.frames import Frame, mark
from portlint.analysis.values.text import Text
from portlint.api.events import Binding, Literal, Mapping, Reference
from portlint.api.models import Models
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import enclosing_text, operands

_UNEVENTFUL = {
    ir.Either, ir.Guarded, ir.Fallback, ir.Loop, ir.Spread, ir.Sequence, ir.Annotation,
    ir.Template, ir.Import, ir.Function,
}  # fmt: skip
_BRING_A_VALUE = (ir.Global, ir.Attribute, ir.Parameter, ir.Call, ir.Item, ir.Element)


class Examiner:
    def __init__(self, program: Program, table: HookTable) -> None:
        self.evaluator = Evaluator(program, partial(Models, table))
        self.interest = Interest(program, table)
        self.ledger = Ledger()
        self.tracking = Tracking(self.evaluator, table, self.interest, self.ledger)
        self.stack: list[Activation] = []
        self.recorder = Recorder(self.ledger, self.interest, self.stack)
        self._hooks = table
        self._activations: dict[UnitId, Activation] = {}
        self._wrappers = Wrappers(self)
        self.calls = Dispatch(self, table, self._wrappers)

    def examine_unit(self, code: Code) -> None:
        interest, tracking = self.interest, self.tracking
        interest.begin(code.id)
        # Values do not change with what is learnt, so a unit keeps its frames for next time.
        activation = self._activations.get(code.id) or Activation(code.top, 0)
        self._activations[code.id], activation.warm = activation, set()
        nodes = tracking.spread_through_unit(activation).union(interest.triggers(code))
        for node_id in sorted(nodes):
            if type(code.nodes[node_id]) in _UNEVENTFUL:
                continue
            # What a node gives changes only with its operands' warmth, or with what it watched.
            warmth = activation.warm.intersection((node_id, *operands(code.nodes[node_id])))
            earlier = self.ledger.accounts.get((code, node_id))
            if earlier and earlier.warmth == warmth and interest.is_current(earlier.watch):
                continue
            self._wrappers.renew_budget()
            with self.recorder.opened((code, node_id), warmth):
                self.examine(activation, (node_id,))
        tracking.publish(activation)

    def examine(self, activation: Activation, nodes: Iterable[NodeId]) -> None:
        self.stack.append(activation)
        for node_id in sorted(nodes):
            activation.node = node_id
            self._node(activation.code.nodes[node_id], node_id, activation)
        self.stack.pop()

    def _node(self, node: ir.Node, node_id: NodeId, activation: Activation) -> None:
        evaluator, frame = self.evaluator, activation.frame_of(node_id)
        if isinstance(node, ir.Call):
            if activation.level and not conditions.may_hold(evaluator, node.guard, frame):
                return
            self.calls.call(node, node_id, frame)
            self._keyword_mapping(node, node_id, frame)
        elif isinstance(node, ir.Item):
            self._operator("__getitem__", node.base, node.key, node_id, frame)
        elif isinstance(node, ir.Operation) and node.operator == "in":
            self._operator("__contains__", node.operands[1], node.operands[0], node_id, frame)
        elif isinstance(node, ir.Attribute):
            self._attribute(node, node_id, frame)
        elif isinstance(node, ir.Constant):
            event = Literal(evaluator, node_id, frame, enclosing_text(frame.code.graph, node_id))
            needles = (needle for needle in self._hooks.needles if needle in str(node.value))
            self.recorder.fire(
                (hook for n in needles for hook in self._hooks.under("text", n)), event
            )
        elif isinstance(node, (ir.Mapping, ir.Changed)):
            self._mapping(node, node_id, frame)
        elif isinstance(node, ir.Binding) and frame.scope == 0 and node.value is not None:
            self.recorder.fire(
                self._hooks.for_binding(node.name), Binding(evaluator, node_id, frame)
            )
        elif isinstance(node, ir.Class):
            self._class(Class(frame, node_id))
        if self._brings_a_value(node, frame.code) and self.tracking.is_warm(node_id, activation):
            self._references(evaluator.evaluate(node_id, frame), node_id, frame)

    def _brings_a_value(self, node: ir.Node, code: Code) -> bool:
        """Whether a value enters the function here, rather than passing along inside it."""
        if isinstance(node, ir.Local):
            source = getattr(code.nodes[node.target], "value", None)
            return isinstance(source, int) and isinstance(code.nodes[source], ir.Import)
        return isinstance(node, _BRING_A_VALUE)

    def _references(self, values: Values, node_id: NodeId, frame: Frame) -> None:
        for thing in values:
            if isinstance(thing, Outside) and (
                listeners := self._hooks.named("reference", thing.name)
            ):
                self.recorder.fire(listeners, Reference(self.evaluator, node_id, frame, thing))

    def _attribute(self, node: ir.Attribute, node_id: NodeId, frame: Frame) -> None:
        if not self.tracking.is_live(node.base, self.stack[-1]):
            return
        for base in self.evaluator.evaluate(node.base, frame):
            for source in containers.outside_parts(base, (Text.of(node.name),)):
                # A model may have replaced the attribute by its value.
                if self._hooks.under("reference", f"{source.name}.*"):
                    self._references(
                        (Outside(f"{source.name}.{node.name}", source),), node_id, frame
                    )
            if isinstance(base, Instance):
                methods = self.evaluator.objects.method(base, "__getattr__")
                if methods and self.evaluator.objects.is_computed(base, node.name):
                    call = Invocation(Arguments((fixed(Text.of(node.name)),)), frame, node_id)
                    self.calls.dispatch(methods, call)

    def _operator(
        self, method: str, holder: NodeId, key: NodeId, node: NodeId, frame: Frame
    ) -> None:
        if not self.tracking.is_live(holder, self.stack[-1]):
            return
        lazy_key = self.evaluator.lazy(key, frame)
        call = Invocation(Arguments((lazy_key,)), frame, node)
        for base in self.evaluator.evaluate(holder, frame):
            targets = (
                containers.outside_parts(base, lazy_key()) if isinstance(base, Table) else (base,)
            )
            for target in targets:
                self.calls.dispatch(self.evaluator.calls.special_methods(target, method), call)

    def _mapping(self, node: ir.Mapping | ir.Changed, node_id: NodeId, frame: Frame) -> None:
        lazy, nodes = self.evaluator.lazy, frame.code.nodes
        if isinstance(node, ir.Mapping):
            keys, table = (
                [k for k, _ in node.entries],
                containers.table(self.evaluator, node, frame),
            )
        else:
            if self.tracking.is_warm(node.value, self.stack[-1]):
                self._stored(node, frame)
            if node.change not in ("item", "default") or node.key is None:
                return
            keys, table = [node.key], Table(((lazy(node.key, frame), lazy(node.value, frame)),))
        names = (getattr(nodes[key], "value", None) for key in keys if key is not None)
        listeners = (
            h for n in names if isinstance(n, str) for h in self._hooks.under("mapping", n)
        )
        self.recorder.fire(listeners, Mapping(self.evaluator, node_id, frame, table))

    def _keyword_mapping(self, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        listeners = [
            h for key, _ in node.keywords if key for h in self._hooks.under("mapping", key)
        ]
        if listeners and may_be_a_mapping(frame.code, node):
            for table in self.evaluator.evaluate(node_id, frame):
                if isinstance(table, Table):
                    self.recorder.fire(listeners, Mapping(self.evaluator, node_id, frame, table))

    def _stored(self, node: ir.Changed, frame: Frame) -> None:
        bases = self.evaluator.evaluate(node.base, frame)
        if node.change != "within" and any(isinstance(base, (Unknown, Outside)) for base in bases):
            self._wrappers.escape(self.evaluator.evaluate(node.value, frame))

    def _class(self, cls: Class) -> None:
        """A class that nothing constructs still counts, and is a caller of its ancestors."""
        unconstructed = mark(cls.place, None)
        self.calls.class_hooks(cls, None, unconstructed)
        self._wrappers.inherit(self.evaluator.objects.any_instance(cls, (unconstructed,)))
