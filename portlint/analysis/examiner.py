"""Turns a unit's nodes into events for the hooks, and their answers into findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis import conditions, containers, hooks
from portlint.analysis.calls import FIRST_PARTY
from portlint.analysis.evaluator import Evaluator
from portlint.analysis.events import Binding, Call, ClassEvent, Literal, Mapping, Reference
from portlint.analysis.frames import Frame, mark
from portlint.analysis.hooks import Found, Hook, HookTable, Undecided
from portlint.analysis.interest import Interest
from portlint.analysis.language import Forward
from portlint.analysis.ledger import Ledger
from portlint.analysis.models import Models
from portlint.analysis.program import Code, Program
from portlint.analysis.recorder import Recorder
from portlint.analysis.stack import Activation
from portlint.analysis.text import Text, union
from portlint.analysis.tracking import Tracking, argument_nodes
from portlint.analysis.values import (
    Arguments,
    Atom,
    Class,
    Function,
    Instance,
    Invocation,
    Outside,
    Partial,
    Table,
    Unknown,
    Values,
    fixed,
    join,
)
from portlint.analysis.wrappers import Wrappers
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import enclosing_text, operands

if TYPE_CHECKING:
    from portlint.analysis.frames import Via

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
        self._wrappers = Wrappers(self)

    def examine_unit(self, code: Code) -> None:
        interest, tracking = self.interest, self.tracking
        interest.begin(code.id)
        activation = Activation(code.top, 0)
        nodes = tracking.spread_through_unit(activation).union(interest.triggers(code))
        for node_id in sorted(nodes):
            # What a node gives changes only with its operands' warmth, or with what it watched.
            node = code.nodes[node_id]
            warmth = [each in activation.warm for each in (node_id, *operands(node))]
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
            self._call(node, node_id, frame)
        elif isinstance(node, ir.Item):
            self._operator("__getitem__", node.base, node.key, node_id, frame)
        elif isinstance(node, ir.Operation) and node.operator == "in":
            self._operator("__contains__", node.operands[1], node.operands[0], node_id, frame)
        elif isinstance(node, ir.Attribute):
            self._attribute(node, node_id, frame)
        elif isinstance(node, ir.Constant):
            event = Literal(evaluator, node_id, frame, enclosing_text(frame.code.graph, node_id))
            needles = (needle for needle in self._hooks.needles if needle in str(node.value))
            self.fire((hook for n in needles for hook in self._hooks.under("text", n)), event)
        elif isinstance(node, ir.Mapping | ir.Changed):
            self._mapping(node, node_id, frame)
        elif isinstance(node, ir.Binding) and frame.scope == 0 and node.value is not None:
            self.fire(self._hooks.for_binding(node.name), Binding(evaluator, node_id, frame))
        elif isinstance(node, ir.Class):
            self._class(Class(frame, node_id))
        if self._brings_a_value(node, frame.code) and self.tracking.is_warm(node_id, activation):
            self._references(evaluator.evaluate(node_id, frame), node_id, frame)

    # Events

    def fire(self, listeners: Iterable[Hook], event: object, open_in: Frame | None = None) -> None:
        for answer in self._answers(listeners, event):
            self._record(answer, (open_in,) if open_in else ())

    def _answers(self, listeners: Iterable[Hook], event: object) -> list[Found | Undecided]:
        answers = []
        for hook in dict.fromkeys(listeners):
            for answer in hooks.run(hook, event) or ():
                answers.append(answer)
        return answers

    def _record(self, answer: Found | Undecided, via: Via) -> None:
        for source in answer.because:
            via = union(via, source.via)
        anchor = answer.anchor if isinstance(answer, Found) else None
        self.recorder.record(answer, via, None if anchor is None else anchor.via)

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
                self.fire(listeners, Reference(self.evaluator, node_id, frame, thing))

    def _attribute(self, node: ir.Attribute, node_id: NodeId, frame: Frame) -> None:
        if not self._is_live(node.base):
            return
        for base in self.evaluator.evaluate(node.base, frame):
            for source in _opaque_parts(base, (Text.of(node.name),)):
                # A model may have replaced the attribute by its value.
                if self._hooks.under("reference", f"{source.name}.*"):
                    self._references(
                        (Outside(f"{source.name}.{node.name}", source),), node_id, frame
                    )
            if isinstance(base, Instance):
                methods = self.evaluator.objects.method(base, "__getattr__")
                if methods and self.evaluator.objects.is_computed(base, node.name):
                    call = Invocation(Arguments((fixed(Text.of(node.name)),)), frame, node_id)
                    self.dispatch(methods, call)

    def _is_live(self, node: NodeId) -> bool:
        """Inside a wrapper, an operand may have become tracked through what was passed."""
        activation = self.stack[-1]
        return activation.level > 0 or self.tracking.is_warm(node, activation)

    def _operator(
        self, method: str, holder: NodeId, key: NodeId, node: NodeId, frame: Frame
    ) -> None:
        if not self._is_live(holder):
            return
        lazy_key = self.evaluator.lazy(key, frame)
        call = Invocation(Arguments((lazy_key,)), frame, node)
        for base in self.evaluator.evaluate(holder, frame):
            targets = _opaque_parts(base, lazy_key()) if isinstance(base, Table) else (base,)
            for target in targets:
                self.dispatch(self.evaluator.calls.special_methods(target, method), call)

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
        self.fire(listeners, Mapping(self.evaluator, node_id, frame, table))

    def _stored(self, node: ir.Changed, frame: Frame) -> None:
        bases = self.evaluator.evaluate(node.base, frame)
        if node.change != "within" and any(isinstance(base, Unknown | Outside) for base in bases):
            self._wrappers.escape(self.evaluator.evaluate(node.value, frame))

    def _class(self, cls: Class) -> None:
        """A class that nothing constructs still counts, and is a caller of its ancestors."""
        unconstructed = mark(cls.place, None)
        self._class_hooks(cls, None, unconstructed)
        self._wrappers.inherit(self.evaluator.objects.any_instance(cls, (unconstructed,)))

    def _class_hooks(self, cls: Class, arguments: Arguments | None, open_in: Frame | None) -> None:
        ancestors = self.evaluator.objects.outside_ancestors(cls)
        listeners = [hook for name in ancestors for hook in self._hooks.under("class", name)]
        if listeners:
            self.fire(listeners, ClassEvent(self.evaluator, cls, arguments), open_in)

    # Calls

    def _call(self, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        evaluator, activation = self.evaluator, self.stack[-1]
        method = frame.code.nodes[node.callee]
        name = method.name if isinstance(method, ir.Attribute) else ""
        call = evaluator.calls.invocation(node, node_id, frame)
        if name in self._hooks.methods:
            self._method_hooks(name, call)
        self._handed_methods(node, name, call)
        warm = [n for n in argument_nodes(node) if self.tracking.is_warm(n, activation)]
        is_named = name and self.tracking.wrapping_methods(name)
        if not (warm or is_named or self._is_live(node.callee) or self._hooks.watches_every_call):
            return
        carried = evaluator.each(warm, frame)
        if carried:
            cold = (evaluator.lazy(n, frame) for n in argument_nodes(node) if n not in warm)
            call = call._replace(cold=frozenset(cold))
        if isinstance(method, ir.Attribute):
            receivers = evaluator.evaluate(method.base, frame)
            callees = join([self._methods(receiver, name, call) for receiver in receivers])
            is_foreign = not all(isinstance(receiver, FIRST_PARTY) for receiver in receivers)
            if is_foreign and self._forwarded(f".{name}", call, carried):
                carried = ()
        else:
            callees = evaluator.evaluate(node.callee, frame)
        if node.decorating:
            # A first-party decorator nearly always passes calls on, and those are followed.
            carried = carried if any(isinstance(each, Outside) for each in callees) else ()
        self.dispatch(callees, call, carried)

    def _method_hooks(self, name: str, call: Invocation) -> None:
        """Most calls are ruled out by their shape, so the receiver is resolved only after."""
        event = Call(self.evaluator, call, None)
        answers = self._answers(self._hooks.under("method", name), event)
        if answers and event.receiver.atoms:
            for answer in answers:
                self._record(answer, ())

    def _handed_methods(self, node: ir.Call, name: str, call: Invocation) -> None:
        """`to_thread(path.write_text, text)` calls the method, though no call spells it."""
        evaluator, code = self.evaluator, call.frame.code
        for argument in node.arguments[:2]:
            method = code.nodes[argument]
            if type(method) is not ir.Attribute or method.name not in self._hooks.methods:
                continue
            for callee in (Call(evaluator, call, None).name, f".{name}"):
                forward = code.language.forwards(evaluator, callee, call.arguments)
                if forward and forward.callee == evaluator.evaluate(argument, call.frame):
                    handed = Invocation(forward.arguments, call.frame, argument)
                    self._method_hooks(method.name, handed)

    def _methods(self, receiver: Atom, name: str, call: Invocation) -> Values:
        evaluator = self.evaluator
        if isinstance(receiver, Unknown) and (by_name := self.tracking.wrapping_methods(name)):
            return self._wrappers.bound_to(receiver, by_name, call)
        methods = evaluator.objects.attribute(receiver, name, call.frame)
        if isinstance(receiver, Table) and (key := call.arguments.get(0)):
            copied = _opaque_parts(receiver, key())
            return join(
                [methods, *(evaluator.objects.attribute(c, name, call.frame) for c in copied)]
            )
        return methods

    def dispatch(self, callees: Values, call: Invocation, carried: Values = ()) -> None:
        """`carried` is what the arguments hold that is tracked."""
        for callee in callees:
            if isinstance(callee, Outside):
                listeners = self._hooks.named("call", callee.name) + self._hooks.under("call", "*")
                self.fire(listeners, Call(self.evaluator, call, callee))
                keeps = call.frame.code.language.never_calls_back(callee.name)
                if not self._forwarded(callee.name, call, carried) and not keeps:
                    self._wrappers.escape(carried)
            elif isinstance(callee, Function):
                self._wrappers.enter(callee, call, bool(carried))
            elif isinstance(callee, Class):
                self._class_hooks(callee, call.arguments, None)
                self._wrappers.construct(callee, call, carried)
            elif isinstance(callee, Partial):
                arguments = callee.arguments.followed_by(call.arguments)
                self.dispatch(callee.callee, call._replace(arguments=arguments), carried)
            elif isinstance(callee, Instance):
                self.dispatch(
                    self.evaluator.calls.special_methods(callee, "__call__"), call, carried
                )
            elif isinstance(callee, Unknown) and not self._fills_a_container(call):
                self._wrappers.escape(carried)

    def _fills_a_container(self, call: Invocation) -> bool:
        """What is appended to a list stays in view; `_stored` sees to the other cases."""
        nodes, users = call.frame.code.nodes, call.frame.code.graph.users
        method = nodes[getattr(nodes[call.node], "callee", call.node)]
        return isinstance(method, ir.Attribute) and any(
            isinstance(nodes[user], ir.Changed) for user in users[method.base]
        )

    def _forwarded(self, name: str, call: Invocation, carried: Values) -> bool:
        language = call.frame.code.language
        forward: Forward | None = None
        if carried or self.stack[-1].level:
            forward = language.forwards(self.evaluator, name, call.arguments)
        if forward is None:
            return False
        inner = call._replace(arguments=forward.arguments)
        for callee in forward.callee:
            if forward.partial and isinstance(callee, Function):
                self._wrappers.enter_partly(callee, inner)
            elif not forward.partial or (
                isinstance(callee, Outside) and forward.arguments.positional
            ):
                self.dispatch((callee,), inner)
        return True


def _opaque_parts(base: Atom, keys: Values) -> Iterator[Outside]:
    """The outside mapping that this is, or is a copy of and has not overwritten the key in."""
    if isinstance(base, Table) and all(key for key, _ in base.entries):
        return iter(())
    sources = containers.lookup(base, keys)[1] if isinstance(base, Table) else (base,)
    return (source for source in sources if isinstance(source, Outside))
