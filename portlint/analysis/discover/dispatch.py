"""Sends each call where it leads: to hooks, into a wrapper, or on through a library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.discover.tracking import argument_nodes
from portlint.analysis.discover.wrappers import Wrappers
from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import FIRST_PARTY, scope_of
from portlint.analysis.evaluate.language import Forward
from portlint.analysis.hooks import Hook, HookTable, answers_of
from portlint.analysis.values.atoms import (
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
    join,
)
from portlint.analysis.values.frames import Frame
from portlint.api.events import Call, ClassEvent
from portlint.api.use import uses_of
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.discover.examiner import Examiner


class Dispatch:
    def __init__(self, examiner: Examiner, table: HookTable, wrappers: Wrappers) -> None:
        self._evaluator = examiner.evaluator
        self._tracking = examiner.tracking
        self._recorder = examiner.recorder
        self._stack = examiner.stack
        self._hooks = table
        self._wrappers = wrappers

    def call(self, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        evaluator, activation = self._evaluator, self._stack[-1]
        method = frame.code.nodes[node.callee]
        name = method.name if isinstance(method, ir.Attribute) else ""
        call = evaluator.calls.invocation(node, node_id, frame)
        if name in self._hooks.methods:
            self._method_hooks(name, call)
        self._handed_methods(node, name, call)
        warm = [n for n in argument_nodes(node) if self._tracking.is_warm(n, activation)]
        is_named = name and self._tracking.wrapping_methods(name)
        if not (
            warm
            or is_named
            or self._tracking.is_live(node.callee, activation)
            or self._hooks.watches_every_call
        ):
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
            if any(map(self._registers, callees)):
                self._wrappers.escape(carried)
            carried = carried if any(isinstance(each, Outside) for each in callees) else ()
        self.dispatch(callees, call, carried)

    def _registers(self, decorator: Atom) -> bool:
        """Whether it puts what it decorates in a container, from which anything may call it."""
        if not isinstance(decorator, Function):
            return False
        frame = self._evaluator.calls.blank_frame(decorator, None)
        decorated = [node for node in scope_of(decorator).parameters if node not in frame.given][:1]
        uses = (use for node in decorated for use in uses_of(self._evaluator, node, frame))
        return any(use.kind in ("entry", "member") for use in uses)

    def _method_hooks(self, name: str, call: Invocation) -> None:
        """Most calls are ruled out by their shape, so the receiver is resolved only after."""
        event = Call(self._evaluator, call, None)
        hooks = (hook for hook in self._hooks.under("method", name) if _fits(hook, call.arguments))
        answers = answers_of(hooks, event)
        if answers and event.receiver.atoms:
            for answer in answers:
                self._recorder.note(answer, ())

    def _handed_methods(self, node: ir.Call, name: str, call: Invocation) -> None:
        """`to_thread(path.write_text, text)` calls the method, though no call spells it."""
        evaluator, code = self._evaluator, call.frame.code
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
        evaluator = self._evaluator
        if isinstance(receiver, Unknown) and (by_name := self._tracking.wrapping_methods(name)):
            return self._wrappers.bound_to(receiver, by_name, call)
        methods = evaluator.objects.attribute(receiver, name, call.frame)
        if isinstance(receiver, Table) and (key := call.arguments.get(0)):
            copied = containers.outside_parts(receiver, key())
            return join(
                [methods, *(evaluator.objects.attribute(c, name, call.frame) for c in copied)]
            )
        return methods

    def dispatch(self, callees: Values, call: Invocation, carried: Values = ()) -> None:
        """`carried` is what the arguments hold that is tracked."""
        for callee in callees:
            if isinstance(callee, Outside):
                listeners = self._hooks.named("call", callee.name) + self._hooks.under("call", "*")
                self._recorder.fire(listeners, Call(self._evaluator, call, callee))
                keeps = call.frame.code.language.never_calls_back(callee.name)
                if not self._forwarded(callee.name, call, carried) and not keeps:
                    self._wrappers.escape(carried)
            elif isinstance(callee, Function):
                self._wrappers.enter(callee, call, bool(carried))
            elif isinstance(callee, Class):
                self.class_hooks(callee, call.arguments, None)
                self._wrappers.construct(callee, call, carried)
            elif isinstance(callee, Partial):
                arguments = callee.arguments.followed_by(call.arguments)
                self.dispatch(callee.callee, call._replace(arguments=arguments), carried)
            elif isinstance(callee, Instance):
                self.dispatch(
                    self._evaluator.calls.special_methods(callee, "__call__"), call, carried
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
        if carried or self._stack[-1].level:
            forward = language.forwards(self._evaluator, name, call.arguments)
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

    def class_hooks(self, cls: Class, arguments: Arguments | None, open_in: Frame | None) -> None:
        ancestors = self._evaluator.objects.outside_ancestors(cls)
        listeners = [hook for name in ancestors for hook in self._hooks.under("class", name)]
        if listeners:
            self._recorder.fire(listeners, ClassEvent(self._evaluator, cls, arguments), open_in)


def _fits(hook: Hook, arguments: Arguments) -> bool:
    if not hook.given or arguments.more_positional or arguments.more_keywords:
        return True
    return not {len(arguments.positional), *dict(arguments.keywords)}.isdisjoint(hook.given)
