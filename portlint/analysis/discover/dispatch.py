"""Sends each call where it leads: to hooks, into a wrapper, or on through a library."""

from __future__ import annotations

from collections.abc import Collection

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.decorators import Decoration, decoration_by
from portlint.analysis.discover.escapes import Escapes
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.hooks import Hook, answers_of
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.relevance import method_key
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.discover.wrappers import Wrappers
from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import FIRST_PARTY, foreign
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.shared_state import in_shared_state
from portlint.analysis.flow.paths import Passing
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Partial,
    Table,
    Unknown,
    Values,
    join,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.marks import Provenance
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, arguments_of, spelling


class Dispatch:
    def __init__(
        self,
        evaluator: Evaluator,
        hooks: HookTable,
        events: Events,
        facts: Facts,
        recorder: Recorder,
        tracking: Tracking,
        wrappers: Wrappers,
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._events = events
        self._facts = facts
        self._recorder = recorder
        self._tracking = tracking
        self._wrappers = wrappers
        self.escapes = Escapes(evaluator, hooks, events, facts, recorder, tracking)

    def call(self, context: CallContext, node: ir.Call, node_id: NodeId, frame: Frame) -> None:
        evaluator = self._evaluator
        method = frame.code.nodes[node.callee]
        name = method.name if isinstance(method, ir.Attribute) else ""
        call = context.calls.get(node_id) or evaluator.calls.invocation(node, node_id, frame)
        if name in self._hooks.methods:
            self._method_hooks(context, name, call)
        for origin in alternatives(frame.code.nodes, node.callee) if not name else ():
            held = frame.code.nodes[origin]  # `save = path.write_text`
            if type(held) is ir.Attribute and held.name in self._hooks.methods:
                self._method_hooks(context, held.name, call._replace(node=origin))
        self._handed_methods(context, node, name, call)
        tracked = [n for n in arguments_of(node) if self._tracking.is_tracked(n, context)]
        by_name = self._facts.wrapping_methods[method_key(frame.code, node.callee)] if name else ()
        frameworks = frame.code.file.language.frameworks_methods
        if by_name and spelling(frame.code.nodes, node.callee) in frameworks:
            by_name = ()
        if not (
            tracked
            or by_name
            or self._tracking.is_live(node.callee, context)
            or self._hooks.watches_every_call
        ):
            return
        context.calls[node_id], carried = call, evaluator.each(tracked, frame)
        if carried:
            untracked = (evaluator.lazy(n, frame) for n in arguments_of(node) if n not in tracked)
            call = call._replace(untracked=frozenset(untracked))
        if isinstance(method, ir.Attribute):
            receivers = evaluator.narrowed(evaluator.evaluate(method.base, frame))
            if len(by_name) > Limits.namesakes:
                self.escapes.of_ambiguous_call(context, node, receivers)
                by_name = ()
            callees = join([self._methods(each, name, call, by_name) for each in receivers])
            callees = join([callees, in_shared_state(evaluator, method, frame.code, receivers)])
            is_foreign = not all(isinstance(receiver, FIRST_PARTY) for receiver in receivers)
            if is_foreign and self._forwarded(context, f".{name}", call, carried):
                carried = ()
        else:
            callees = evaluator.evaluate(node.callee, frame)
        if node.decorating:
            carried = self._decorated(context, callees, carried)
        self.dispatch(context, callees, call, carried)

    def _decorated(self, context: CallContext, decorators: Values, decorated: Values) -> Values:
        """The tracked values that the decorators receive. Those that only pass calls on receive
        none.
        """
        own = [each for each in decorators if type(each) is Function]
        if any(self._facts.tracked_members[each.place] for each in own):
            self.escapes.of_replacement(context)
        kinds = {decoration_by(self._evaluator, each) for each in own if decorated}
        if Decoration.HANDS_IT_ON in kinds:
            self.escapes.note(context)
        is_followed = len(own) == len(decorators) and Decoration.CHANGES_ARGUMENTS not in kinds
        return () if is_followed else decorated

    def _method_hooks(self, context: CallContext, name: str, call: Invocation) -> None:
        """Runs the hooks for a method's name, and keeps their answers if the receiver is external.

        The hooks rule out most calls by their arguments, which costs less than evaluating the
        receiver.
        """
        hooks = (hook for hook in self._hooks.under("method", name) if _fits(hook, call.arguments))
        answers, nodes = answers_of(hooks, self._events.call(call, None)), call.frame.code.nodes
        method = nodes[getattr(nodes[call.node], "callee", call.node)]
        if (
            answers
            and type(method) is ir.Attribute
            and foreign(self._evaluator.evaluate(method.base, call.frame))
        ):
            for answer in answers:
                self._recorder.note(context, answer)

    def _handed_methods(
        self, context: CallContext, node: ir.Call, name: str, call: Invocation
    ) -> None:
        """`to_thread(path.write_text, text)` calls the method, though no call spells it."""
        evaluator, code = self._evaluator, call.frame.code
        for argument in node.arguments[:2]:
            method = code.nodes[argument]
            if type(method) is not ir.Attribute or method.name not in self._hooks.methods:
                continue
            callees = evaluator.evaluate(node.callee, call.frame)
            for callee in (*(c.name for c in callees if type(c) is ExternalRef), f".{name}"):
                forward = evaluator.language(call.frame).forwards(evaluator, callee, call.arguments)
                if forward and forward.callee == evaluator.evaluate(argument, call.frame):
                    handed = Invocation(forward.arguments, call.frame, argument)
                    self._method_hooks(context, method.name, handed)

    def _methods(
        self, receiver: Atom, name: str, call: Invocation, by_name: Collection[Place]
    ) -> Values:
        """What `receiver.name` may be: by the receiver's value, else its declared type, else by
        name.
        """
        evaluator = self._evaluator
        cls = receiver.cls if isinstance(receiver, Instance) else None
        if cls and not cls.exact and (own := self._facts.wrapping_methods[cls.place, name]):
            return self._wrappers.bound_to(receiver, own)
        methods = evaluator.objects.attribute(receiver, name, call.frame)
        # An object that has no such attribute of its own may be a proxy for one that has.
        is_proxy = cls and {*map(type, methods)} == {Unknown}
        if by_name and (is_proxy or isinstance(receiver, Unknown)):
            return self._wrappers.bound_to(receiver, by_name)
        if by_name and type(receiver) is ExternalRef and receiver.invocation:
            # `injector.get(Vault)` may give an instance of what it was given.
            given = join([each() for each in receiver.invocation.arguments.positional])
            ours = [a for a in given if type(a) in (Instance, Class)]
            named = (m for a in ours for m in evaluator.objects.attribute(a, name, call.frame))
            places = {m.place for m in named if type(m) is Function}.intersection(by_name)
            return join([methods, self._wrappers.bound_to(receiver, places)])
        if isinstance(receiver, Table) and name == "get" and (key := call.arguments.get(0)):
            copied = containers.copied_from(receiver, key())
            return join(
                [methods, *(evaluator.objects.attribute(c, name, call.frame) for c in copied)]
            )
        return methods

    def dispatch(
        self, context: CallContext, callees: Values, call: Invocation, carried: Values = ()
    ) -> None:
        """`carried` are the tracked values among the arguments."""
        for callee in callees:
            if isinstance(callee, ExternalRef):
                listeners = self._hooks.named("call", callee.name) + self._hooks.under("call", "*")
                self._recorder.fire(context, listeners, self._events.call(call, callee))
                name = self._evaluator.models.standard(callee.name)
                is_seen = self._forwarded(context, name, call, carried)
                if carried and not is_seen:
                    self._given_to_library(context, name, call, carried)
                self.dispatch(context, self._tracking.wrappers_behind(callee), call, carried)
            elif isinstance(callee, Function):
                self._wrappers.enter(context, callee, call, bool(carried))
                if not context.level and self._facts.tracked_members[callee.place]:
                    self.escapes.of_lost_result(context, callee)
            elif isinstance(callee, Class):
                self.class_hooks(context, callee, call.arguments)
                instance = self._evaluator.calls.construct(callee, call)
                name = callee.frame.code.file.language.initialiser
                methods = self._evaluator.objects.method(instance, name)
                initialisers = tuple(
                    each for each in methods if type(each) in (Function, ExternalRef)
                )
                if not (methods or self._evaluator.objects.fields.record_fields(callee)):
                    # The class inherits its constructor from a library, which gets the arguments.
                    initialisers = UNKNOWN
                self.dispatch(context, initialisers, call, carried)
                self._wrappers.construct(context, instance, bool(carried))
            elif isinstance(callee, Partial):
                arguments = callee.arguments.followed_by(call.arguments)
                self.dispatch(context, callee.callee, call._replace(arguments=arguments), carried)
            elif isinstance(callee, Instance):
                self.dispatch(
                    context, self._evaluator.calls.special_methods(callee, "call"), call, carried
                )
            elif isinstance(callee, Unknown) and carried and not _fills_a_container(call):
                self.escapes.note(context, may_call=not _makes_its_own_class(call))

    def _given_to_library(
        self, context: CallContext, name: str, call: Invocation, carried: Values
    ) -> None:
        may_call = not self._evaluator.never_calls_back(name, call.arguments, call.frame)
        gives_it_back = self._evaluator.language(call.frame).passing(name) is Passing.ITSELF
        is_decorator = getattr(call.frame.code.nodes[call.node], "decorating", False)
        # A function is followed through the result; a class or an object is not.
        is_hidden = gives_it_back and not is_decorator and Function not in map(type, carried)
        self.escapes.note(context, may_call or is_hidden)
        if (may_call or gives_it_back) and any(map(self._tracking.is_wrapper, carried)):
            self._facts.given_a_wrapper.add(call.frame.code.id, call.node)

    def _forwarded(
        self, context: CallContext, name: str, call: Invocation, carried: Values
    ) -> bool:
        language = self._evaluator.language(call.frame)
        forward = None
        if carried or context.level or name in language.always_tracked:
            forward = language.forwards(self._evaluator, name, call.arguments)
        if forward is None:
            return False
        inner = call._replace(arguments=forward.arguments)
        for callee in forward.callee:
            others = tuple(each for each in carried if each not in forward.callee)
            if forward.partial and isinstance(callee, Function):
                self._wrappers.enter_partly(context, callee, inner, bool(others))
            elif not forward.partial:
                self.dispatch(context, (callee,), inner, others)
            elif isinstance(callee, ExternalRef) and forward.arguments.positional:
                self.dispatch(context, (callee,), inner)
        return True

    def class_hooks(
        self, context: CallContext, cls: Class, arguments: Arguments | None, via: Provenance = ()
    ) -> None:
        ancestors = self._evaluator.objects.outside_ancestors(cls)
        listeners = [hook for name in ancestors for hook in self._hooks.under("class", name)]
        if listeners:
            self._recorder.fire(context, listeners, self._events.of_class(cls, arguments), via)


def _fills_a_container(call: Invocation) -> bool:
    """`xs.append(x)` is also lowered as a store, and it is the store that may be an escape."""
    nodes, users = call.frame.code.nodes, call.frame.code.graph.users
    method = nodes[getattr(nodes[call.node], "callee", call.node)]
    stores = map(nodes.__getitem__, users[method.base]) if type(method) is ir.Attribute else ()
    return any(type(each) is ir.Changed and each.change != "remove_or_reorder" for each in stores)


def _makes_its_own_class(call: Invocation) -> bool:
    """Whether it is `super().__new__(cls)`, which does not call the class that it is given."""
    nodes = call.frame.code.nodes
    method, given = (
        nodes[getattr(nodes[call.node], "callee", 0)],
        getattr(nodes[call.node], "arguments", ()),
    )
    is_inherited = type(method) is ir.Attribute and type(nodes[method.base]) is ir.Super
    return is_inherited and [getattr(nodes[each], "name", "") for each in given[:1]] == ["cls"]


def _fits(hook: Hook, arguments: Arguments) -> bool:
    if not hook.given or arguments.more_positional or arguments.more_keywords:
        return True
    return not {len(arguments.positional), *dict(arguments.keywords)}.isdisjoint(hook.given)
