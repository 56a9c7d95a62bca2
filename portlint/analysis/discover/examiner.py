"""Turns a unit's nodes into events for the hooks, and their answers into findings."""

from __future__ import annotations

from portlint.analysis.discover.causes import Causes
from portlint.analysis.discover.dispatch import Dispatch
from portlint.analysis.discover.entries import Entry, Examination
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.relevance import Relevance, may_be_a_mapping
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.discover.wrappers import Wrappers
from portlint.analysis.evaluate import conditions, containers
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.global_mutations import state_assigned
from portlint.analysis.evaluate.language import Operator
from portlint.analysis.index.program import Code, UnitId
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
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.marks import Open
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, operands

_UNEVENTFUL = {
    ir.Either, ir.Guarded, ir.Fallback, ir.Loop, ir.Spread, ir.Sequence, ir.Annotation,
    ir.Template, ir.Import, ir.Function,
}  # fmt: skip
_BRING_A_VALUE = (ir.Global, ir.Attribute, ir.Parameter, ir.Call, ir.Item, ir.Element)


class Examiner:
    def __init__(
        self,
        evaluator: Evaluator,
        hooks: HookTable,
        events: Events,
        facts: Facts,
        relevance: Relevance,
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._events = events
        self._facts = facts
        self._relevance = relevance
        self._recorder = Recorder(facts, Causes(evaluator, hooks))
        self._tracking = Tracking(evaluator, hooks, facts, relevance)
        self._wrappers = Wrappers(evaluator, facts, self._tracking, self._recorder)
        self._dispatch = Dispatch(
            evaluator, hooks, events, facts, self._recorder, self._tracking, self._wrappers
        )
        self._entries: dict[UnitId, dict[Entry, None]] = {}
        """Each unit's top level, then the wrappers that its calls have led into."""

    def examine_unit(self, code: Code) -> None:
        if code.id not in self._entries:
            top = Entry(self._evaluator.top(code))
            top.sites.update(self._relevance.triggers(code))
            self._entries[code.id] = {top: None}
        entries = self._entries[code.id]
        self._facts.reader = top = next(iter(entries))
        top.sources = self._tracking.sources_in(code)
        waiting = [entry for entry in entries if entry.is_stale or not entry.level]
        while waiting:
            for entry in waiting:
                self._examine(entry)
            waiting = self._wrappers.admitted()
            entries.update(dict.fromkeys(waiting))

    def _examine(self, entry: Entry) -> None:
        facts = self._facts
        facts.reader, facts.read, entry.is_stale = entry, set(), False
        self._tracking.spread(entry)
        if not entry.level:
            self._tracking.publish(entry)
        for node_id in sorted(entry.sites):
            if type(node := entry.code.nodes[node_id]) in _UNEVENTFUL:
                continue
            tracked = entry.tracked.intersection((node_id, *operands(node)))
            if node_id not in entry.examined or not entry.examined[node_id].still_holds(tracked):
                facts.read, entry.node = set(), node_id
                self._node(node, node_id, entry)
                entry.examined[node_id] = Examination(facts.round, tracked, tuple(facts.read))

    def _node(self, node: ir.Node, node_id: NodeId, entry: Entry) -> None:
        evaluator, frame = self._evaluator, entry.frame_of(node_id)
        if isinstance(node, ir.Call):
            if entry.level and not conditions.may_hold(evaluator, node.guard, frame):
                return
            self._dispatch.call(entry, node, node_id, frame)
            self._keyword_mapping(entry, node, node_id, frame)
        elif isinstance(node, ir.Item):
            self._operator(entry, "item", node.base, node.key, node_id, frame)
        elif isinstance(node, ir.Operation) and node.operator == "in":
            self._operator(entry, "contains", node.operands[1], node.operands[0], node_id, frame)
        elif isinstance(node, ir.Attribute):
            self._attribute(entry, node, node_id, frame)
        elif isinstance(node, ir.Constant):
            event = self._events.literal(node_id, frame)
            needles = (needle for needle in self._hooks.needles if needle in str(node.value))
            self._recorder.fire(
                entry, (hook for n in needles for hook in self._hooks.under("text", n)), event
            )
        elif isinstance(node, (ir.Mapping, ir.Changed)):
            self._mapping(entry, node, node_id, frame)
        elif isinstance(node, ir.Binding) and frame.scope == 0 and node.value is not None:
            self._recorder.fire(
                entry, self._hooks.for_binding(node.name), self._events.binding(node_id, frame)
            )
        elif isinstance(node, ir.Class):
            self._class(entry, Class(frame, node_id))
        if self._brings_a_value(node, frame.code) and self._tracking.is_tracked(node_id, entry):
            self._references(entry, evaluator.evaluate(node_id, frame), node_id, frame)

    def _brings_a_value(self, node: ir.Node, code: Code) -> bool:
        """Whether a value enters the function here, rather than passing along inside it."""
        if isinstance(node, ir.Local):
            source = getattr(code.nodes[node.target], "value", None)
            return isinstance(source, int) and isinstance(code.nodes[source], ir.Import)
        return isinstance(node, _BRING_A_VALUE)

    def _references(self, entry: Entry, values: Values, node_id: NodeId, frame: Frame) -> None:
        for thing in values:
            if isinstance(thing, Outside) and (
                listeners := self._hooks.named("reference", thing.name)
            ):
                self._recorder.fire(entry, listeners, self._events.reference(node_id, frame, thing))

    def _attribute(self, entry: Entry, node: ir.Attribute, node_id: NodeId, frame: Frame) -> None:
        if not self._tracking.is_live(node.base, entry):
            return
        for base in self._evaluator.evaluate(node.base, frame):
            for source in containers.outside_parts(base, (Text.of(node.name),)):
                # A model may have replaced the attribute by its value.
                if self._hooks.under("reference", f"{source.name}.*"):
                    self._references(
                        entry, (Outside(f"{source.name}.{node.name}", source),), node_id, frame
                    )
            if isinstance(base, Instance):
                methods = self._evaluator.calls.special_methods(base, "missing attribute")
                if methods and self._evaluator.objects.is_computed(base, node.name):
                    call = Invocation(Arguments((fixed(Text.of(node.name)),)), frame, node_id)
                    self._dispatch.dispatch(entry, methods, call)

    def _operator(
        self,
        entry: Entry,
        operator: Operator,
        holder: NodeId,
        key: NodeId,
        node: NodeId,
        frame: Frame,
    ) -> None:
        if not self._tracking.is_live(holder, entry):
            return
        lazy_key = self._evaluator.lazy(key, frame)
        call = Invocation(Arguments((lazy_key,)), frame, node)
        for base in self._evaluator.evaluate(holder, frame):
            targets = (
                containers.outside_parts(base, lazy_key()) if isinstance(base, Table) else (base,)
            )
            for target in targets:
                self._dispatch.dispatch(
                    entry, self._evaluator.calls.special_methods(target, operator), call
                )

    def _mapping(
        self, entry: Entry, node: ir.Mapping | ir.Changed, node_id: NodeId, frame: Frame
    ) -> None:
        lazy, nodes = self._evaluator.lazy, frame.code.nodes
        if isinstance(node, ir.Mapping):
            keys, table = (
                [k for k, _ in node.entries],
                containers.table(self._evaluator, node, node_id, frame),
            )
        else:
            if self._tracking.is_tracked(node.value, entry):
                self._stored(entry, node, frame)
            if node.change not in ("item", "default") or node.key is None:
                return
            keys, table = [node.key], Table(((lazy(node.key, frame), lazy(node.value, frame)),))
        names = (getattr(nodes[key], "value", None) for key in keys if key is not None)
        listeners = (
            h for n in names if isinstance(n, str) for h in self._hooks.under("mapping", n)
        )
        self._recorder.fire(entry, listeners, self._events.mapping(node_id, frame, table))

    def _keyword_mapping(self, entry: Entry, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        listeners = [
            h for key, _ in node.keywords if key for h in self._hooks.under("mapping", key)
        ]
        if listeners and may_be_a_mapping(frame.code, node):
            for table in self._evaluator.evaluate(node_id, frame):
                if isinstance(table, Table):
                    self._recorder.fire(
                        entry, listeners, self._events.mapping(node_id, frame, table)
                    )

    def _stored(self, entry: Entry, node: ir.Changed, frame: Frame) -> None:
        evaluator = self._evaluator
        if name := state_assigned(evaluator, frame.code, node):
            word, program = words.attribute(name), evaluator.program
            self._relevance.heat_words([word])
            if any(word in program.code(unit).graph.mentions for unit in program.mentions(word)):
                return
        is_foreign = any(
            type(a) in (Unknown, Outside) for a in evaluator.evaluate(node.base, frame)
        )
        # What one call puts in a container from elsewhere is not seen by that one's readers.
        origins = alternatives(frame.code.nodes, node.base, to_origin=True)
        is_shared = any(
            type(frame.code.nodes[each]) in (ir.Global, ir.Attribute, ir.Parameter)
            for each in origins
        )
        is_registered = is_shared and node.value not in self._facts.tracked_nodes[frame.code.id]
        if node.change != "within" and (is_foreign or (entry.level and is_registered)):
            self._dispatch.escapes.note(entry)

    def _class(self, entry: Entry, cls: Class) -> None:
        """A class that nothing constructs still counts, and is a caller of its ancestors."""
        unconstructed = Open(cls.place, None)
        self._dispatch.class_hooks(entry, cls, None, (unconstructed,))
        self._wrappers.inherit(entry, self._evaluator.objects.any_instance(cls, (unconstructed,)))
