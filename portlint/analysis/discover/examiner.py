"""Turns a unit's nodes into events for the hooks, and their answers into findings."""

from __future__ import annotations

from typing import cast

from portlint.analysis.discover.contexts import CallContext, Examination
from portlint.analysis.discover.dispatch import Dispatch
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.reasons import Reasons
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.relevance import Relevance, may_be_a_mapping
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.discover.wrappers import Wrappers
from portlint.analysis.evaluate import conditions, containers
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.language import Operator
from portlint.analysis.evaluate.shared_state import state_assigned
from portlint.analysis.index.program import Code, UnitId
from portlint.analysis.values.atoms import (
    Arguments,
    Class,
    ExternalRef,
    Instance,
    Invocation,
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
from portlint.model.records import Site

_UNEVENTFUL = {
    ir.Either, ir.Guarded, ir.Fallback, ir.Loop, ir.Spread, ir.Annotation, ir.Template, ir.Import,
    ir.Function,
}  # fmt: skip
_ONLY_TEST = ("not", "and", "==", "!=", "filter", "is_text", "is_sequence", "repr", "format")
"""The operators that pass no name, host or path to an object's special methods."""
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
        self._recorder = Recorder(facts, Reasons(evaluator, hooks))
        self._tracking = Tracking(evaluator, hooks, facts, relevance)
        self._wrappers = Wrappers(evaluator, facts, self._tracking, self._recorder)
        self._dispatch = Dispatch(
            evaluator, hooks, events, facts, self._recorder, self._tracking, self._wrappers
        )
        self._contexts: dict[UnitId, dict[CallContext, None]] = {}
        """Each unit's top level, then the wrappers that its calls have led into."""

    def examine_unit(self, code: Code) -> None:
        if code.id not in self._contexts:
            top = CallContext(self._evaluator.top(code))
            top.sites.update(self._relevance.triggers(code))
            self._contexts[code.id] = {top: None}
        contexts = self._contexts[code.id]
        self._facts.reader = top = next(iter(contexts))
        top.sources = self._tracking.sources_in(code)
        waiting = [context for context in contexts if context.is_stale or not context.level]
        work = self._evaluator.program.work
        while waiting and not work.is_hopeless:
            for context in waiting:
                before = work.left
                self._examine(context)
                work.left -= len(context.sites)
                work.by_function[_named(context)] += before - work.left
                if context.caller and self._tracking.is_result_lost(context):
                    self._wrappers.refused.append((context.caller, context.route[-1].node))
            waiting = self._wrappers.admitted()
            contexts.update(dict.fromkeys(waiting))
            while self._wrappers.refused:
                caller, node = self._wrappers.refused.pop()
                self._facts.reader, caller.node = caller, node
                self._dispatch.escapes.note(caller)

    def _examine(self, context: CallContext) -> None:
        facts = self._facts
        facts.reader, facts.read, context.is_stale = context, set(), False
        self._tracking.spread(context)
        if not context.level:
            self._tracking.publish(context)
        for node_id in sorted(context.sites):
            if type(node := context.code.nodes[node_id]) in _UNEVENTFUL:
                continue
            tracked = context.tracked.intersection((node_id, *operands(node)))
            if node_id not in context.examined or not context.examined[node_id].still_holds(
                tracked
            ):
                facts.read, context.node = set(), node_id
                self._tracking.forget_verdicts()
                self._node(node, node_id, context)
                context.examined[node_id] = Examination(facts.round, tracked, tuple(facts.read))

    def _node(self, node: ir.Node, node_id: NodeId, context: CallContext) -> None:
        evaluator, frame = self._evaluator, context.frame_of(node_id)
        if isinstance(node, ir.Call):
            if context.level and not conditions.may_hold(evaluator, node.guard, frame):
                return
            self._dispatch.call(context, node, node_id, frame)
            self._keywords(context, node, node_id, frame)
            self._dispatch.escapes.of_computed_member(context)
        elif isinstance(node, ir.Item):
            self._operator(context, "item", node.base, node.key)
            self._dispatch.escapes.of_computed_member(context)
        elif isinstance(node, ir.Operation):
            self._operation(context, node)
        elif isinstance(node, ir.Attribute):
            self._attribute(context, node, node_id, frame)
        elif isinstance(node, ir.Constant):
            event = self._events.literal(node_id, frame)
            needles = (needle for needle in self._hooks.needles if needle in str(node.value))
            self._recorder.fire(
                context, (hook for n in needles for hook in self._hooks.under("text", n)), event
            )
        elif isinstance(node, (ir.Mapping, ir.Changed)):
            self._mapping(context, node, node_id, frame)
        elif isinstance(node, ir.Binding) and frame.scope == 0 and node.value is not None:
            self._recorder.fire(
                context, self._hooks.for_binding(node.name), self._events.binding(node_id, frame)
            )
        elif isinstance(node, ir.Binding) and self._is_kept_for_later(context, node):
            self._dispatch.escapes.note(context)
        elif isinstance(node, ir.Class):
            self._class(context, Class(frame, node_id))
        if isinstance(node, (ir.Sequence, ir.Mapping)) and self._tracking.is_too_deep(context):
            self._dispatch.escapes.note(context)
        if self._brings_a_value(node, frame.code) and self._tracking.is_tracked(node_id, context):
            self._references(context, evaluator.evaluate(node_id, frame), node_id, frame)

    def _brings_a_value(self, node: ir.Node, code: Code) -> bool:
        """Whether a value enters the function here, rather than passing along inside it."""
        if isinstance(node, ir.Local):
            source = getattr(code.nodes[node.target], "value", None)
            return isinstance(source, int) and isinstance(code.nodes[source], ir.Import)
        return isinstance(node, _BRING_A_VALUE)

    def _references(
        self, context: CallContext, values: Values, node_id: NodeId, frame: Frame
    ) -> None:
        for thing in values:
            if isinstance(thing, ExternalRef) and (
                listeners := self._hooks.named("reference", thing.name)
            ):
                self._recorder.fire(
                    context, listeners, self._events.reference(node_id, frame, thing)
                )

    def _attribute(
        self, context: CallContext, node: ir.Attribute, node_id: NodeId, frame: Frame
    ) -> None:
        self._dispatch.escapes.of_method_reference(context, node)
        if not self._tracking.is_live(node.base, context):
            return
        for base in self._evaluator.evaluate(node.base, frame):
            for source in containers.copied_from(base, (Text.of(node.name),)):
                # A model may replace the attribute by its value, so reference hooks are run for it
                # here.
                if type(source) is ExternalRef and self._hooks.under(
                    "reference", f"{source.name}.*"
                ):
                    self._references(
                        context,
                        (ExternalRef(f"{source.name}.{node.name}", source),),
                        node_id,
                        frame,
                    )
            if isinstance(base, Instance):
                methods = self._evaluator.calls.special_methods(base, "missing attribute")
                if methods and self._evaluator.objects.is_computed(base, node.name):
                    call = Invocation(Arguments((fixed(Text.of(node.name)),)), frame, node_id)
                    self._dispatch.dispatch(context, methods, call)

    def _is_kept_for_later(self, context: CallContext, node: ir.Binding) -> bool:
        """Whether one call's argument is put in a field or a global, whose readers cannot see it.

        What a constructor stores is followed into the methods that read it.
        """
        code, language = context.code, context.code.file.language
        if not context.level or node.value in self._facts.tracked_nodes[code.id]:
            return False
        is_initialiser = code.graph.scopes[code.scope_of[context.node]].name == language.initialiser
        is_global = context.node in code.graph.rebinds.get(node.name, ())
        return is_global or (node.is_field and not is_initialiser)

    def _operation(self, context: CallContext, node: ir.Operation) -> None:
        others = node.operands
        if node.operator == "in":
            self._operator(context, "contains", others[1], others[0])
            return
        if node.operator in self._evaluator.language(context.frame).operators and len(others) == 2:
            self._operator(context, cast(Operator, node.operator), *others)
            others = others[1:]
        for operand in others if node.operator not in _ONLY_TEST else ():
            if self._tracking.is_tracked(operand, context):
                self._dispatch.escapes.of_special_methods(context, operand)

    def _operator(
        self, context: CallContext, operator: Operator, holder: NodeId, *given: NodeId
    ) -> None:
        is_read = operator in ("item", "contains")
        is_worth_it = self._tracking.is_live if is_read else self._tracking.is_tracked
        if not is_worth_it(holder, context):
            return
        frame = context.frame_of(context.node)
        arguments = tuple([self._evaluator.lazy(each, frame) for each in given])
        call, lazy_key = Invocation(Arguments(arguments), frame, context.node), arguments[0]
        for base in self._evaluator.evaluate(holder, frame):
            for target in containers.copied_from(base, lazy_key() if type(base) is Table else ()):
                self._dispatch.dispatch(
                    context, self._evaluator.calls.special_methods(target, operator), call
                )

    def _mapping(
        self, context: CallContext, node: ir.Mapping | ir.Changed, node_id: NodeId, frame: Frame
    ) -> None:
        lazy, nodes = self._evaluator.lazy, frame.code.nodes
        if isinstance(node, ir.Mapping):
            keys, table = (
                [k for k, _ in node.entries],
                containers.table(self._evaluator, node, frame),
            )
        else:
            if self._tracking.is_tracked(node.value, context):
                self._stored(context, node, frame)
            if node.change not in ("item", "default") or node.key is None:
                return
            if node.change == "item":
                self._operator(context, "store item", node.base, node.key, node.value)
            keys, table = [node.key], Table(((lazy(node.key, frame), lazy(node.value, frame)),))
        names = (getattr(nodes[key], "value", None) for key in keys if key is not None)
        listeners = (
            h for n in names if isinstance(n, str) for h in self._hooks.under("mapping", n)
        )
        self._recorder.fire(context, listeners, self._events.mapping(node_id, frame, table))

    def _keywords(self, context: CallContext, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        keys = [key for key, _ in node.keywords if key]
        if listeners := [hook for key in keys for hook in self._hooks.under("keyword", key)]:
            call = self._evaluator.calls.invocation(node, node_id, frame)
            self._recorder.fire(context, listeners, self._events.call(call, None))
        listeners = [hook for key in keys for hook in self._hooks.under("mapping", key)]
        if listeners and may_be_a_mapping(frame.code, node):
            for table in self._evaluator.evaluate(node_id, frame):
                if isinstance(table, Table):
                    self._recorder.fire(
                        context, listeners, self._events.mapping(node_id, frame, table)
                    )

    def _stored(self, context: CallContext, node: ir.Changed, frame: Frame) -> None:
        evaluator = self._evaluator
        if name := state_assigned(evaluator, frame.code, node):
            word, program = words.attribute(name), evaluator.program
            self._relevance.mark_words(word)
            if any(word in program.code(unit).graph.mentions for unit in program.mentions(word)):
                return
        is_foreign = any(
            type(a) in (Unknown, ExternalRef) for a in evaluator.evaluate(node.base, frame)
        )
        # If one call's argument is stored in a shared container, its other readers will not see it.
        origins = alternatives(frame.code.nodes, node.base, to_origin=True)
        is_shared = any(
            type(frame.code.nodes[each]) in (ir.Global, ir.Attribute, ir.Parameter)
            for each in origins
        )
        is_registered = is_shared and node.value not in self._facts.tracked_nodes[frame.code.id]
        if node.change != "in_context_manager" and (
            is_foreign or (context.level and is_registered)
        ):
            self._dispatch.escapes.note(context)

    def _class(self, context: CallContext, cls: Class) -> None:
        """Runs the hooks for a class, even one that nothing constructs, and counts it as a caller
        of its ancestors' constructors.
        """
        bases = (node for node in operands(context.code.nodes[cls.node]) if node in context.tracked)
        if context.level and not set(bases) <= self._facts.tracked_nodes[context.code.id].keys():
            # The base class was passed in, as in `mixin(Base)`.
            self._dispatch.escapes.note(context)
        unconstructed = Open(cls.place, None)
        self._dispatch.class_hooks(context, cls, None, (unconstructed,))
        self._wrappers.inherit(context, self._evaluator.objects.any_instance(cls, (unconstructed,)))


def _named(context: CallContext) -> tuple[Site, str]:
    """Where the context's function stands, and its name."""
    code, scope = context.code, context.code.graph.scopes[context.frame.scope]
    if scope.definition is not None:
        return code.origin(scope.definition).site, scope.name
    line, names = code.unit.first_line, (each.name for each in code.graph.scopes[1:])
    name = "" if code.file.outline.eager else next(names, "")
    return Site(code.file.path, line, 1, line, 2), name
