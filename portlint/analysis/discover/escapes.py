"""Notes where a tracked value goes out of sight: into a library, or into an unknown object."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.relevance import method_key
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.evaluate.contents import with_members
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.flow.uses import is_called, uses_of
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Arguments,
    Atom,
    Class,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Module,
    Unknown,
    Values,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import arguments_of, operands

_CALLABLE = (Function, Class, Instance)


class Escapes:
    def __init__(
        self,
        evaluator: Evaluator,
        hooks: HookTable,
        events: Events,
        facts: Facts,
        recorder: Recorder,
        tracking: Tracking,
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._events = events
        self._facts = facts
        self._recorder = recorder
        self._tracking = tracking

    def note(self, context: CallContext, may_call: bool = True) -> None:
        """Records that this node's tracked operands go where they cannot be followed."""
        evaluator, node = self._evaluator, context.code.nodes[context.node]
        frame = context.frame_of(context.node)
        given = arguments_of(node) if type(node) is ir.Call else _stored_by(node)
        returned, wrappers = cache(partial(self._returned, context)), set[Place]()
        for operand in (each for each in given if self._tracking.is_tracked(each, context)):
            values = evaluator.evaluate(operand, frame)
            held = self._tracking.tracked_in(values)
            for atom in self._tracking.origins_of(operand, context) if held is None else held:
                things = [atom, *self._given_by(atom)] if may_call else [atom]
                for thing in (each for each in things if type(each) is ExternalRef):
                    listeners = self._hooks.under("escape", thing.name)
                    if listeners and thing.name not in returned():
                        event = self._events.escape(
                            operand, frame, context.node, thing not in values
                        )
                        self._recorder.fire(context, listeners, event)
                if may_call and type(atom) is ExternalRef:
                    wrappers.update(each.place for each in self._tracking.wrappers_behind(atom))
                elif may_call and type(atom) in _CALLABLE and atom[:2] not in returned():
                    wrappers.update(each.place for each in self._wrappers_in(atom))
        # Wrappers may now be called from anywhere, perhaps with the texts that went with them.
        beside = with_members(evaluator.each(given, frame)) if wrappers else ()
        texts = {each.pattern for each in beside if type(each) is Text}
        for wrapper in wrappers:
            self._facts.effects.escape(wrapper, context.stop, texts)

    def of_lost_result(self, context: CallContext, function: Function) -> None:
        """The function may return a tracked value, and a bound has left this call's unknown."""
        call, frame = context.code.nodes[context.node], context.frame_of(context.node)
        if type(call) is ir.Call and self._tracking.is_lost(context.node, context):
            held = self._tracking.tracked_in_result(function)
            for thing in (each for each in held if type(each) is ExternalRef):
                event = self._events.escape(call.callee, frame, context.node, True)
                self._recorder.fire(context, self._hooks.under("escape", thing.name), event)

    def of_replacement(self, context: CallContext) -> None:
        """The decorator in hand may return another wrapper, which the name's callers then call."""
        evaluator, frame = self._evaluator, context.frame_of(context.node)
        decorated = [
            (context.code, each) for each in arguments_of(context.code.nodes[context.node])
        ]
        results = evaluator.evaluate(context.node, frame)
        for atom in (each for result in results for each in self._wrappers_in(result)):
            # A function defined inside the decorator has no seen caller, so it is reported anyway.
            if atom.frame.scope == TOP and atom.place not in decorated:
                self._facts.effects.escape(atom.place, context.stop, ())

    def of_special_methods(self, context: CallContext, operand: NodeId) -> None:
        """An operator is applied to an object, so any of its special methods may run unseen."""
        is_special = context.code.file.language.is_special
        for atom in self._evaluator.evaluate(operand, context.frame_of(context.node)):
            for wrapper, name in self._members(atom) if type(atom) is Instance else ():
                if is_special(name) and name != context.code.file.language.initialiser:
                    self._facts.effects.escape(wrapper, context.stop, ())

    def of_method_reference(self, context: CallContext, node: ir.Attribute) -> None:
        """`pool.submit(vault.read_secret, name)`, where nothing says what `vault` is."""
        code, frame = context.code, context.frame_of(context.node)
        methods = self._facts.wrapping_methods[method_key(code, context.node)]
        is_handed_on = methods and any(
            use.kind in ("argument", "entry", "member", "returned", "supplied")
            or (use.kind == "bound" and is_called(code, use.user))
            for use in uses_of(code, context.node)
        )
        if is_handed_on and Unknown in map(type, self._evaluator.evaluate(node.base, frame)):
            for method in methods:
                self._facts.effects.escape(method, context.stop, ())

    def of_ambiguous_call(self, context: CallContext, call: ir.Call, receivers: Values) -> None:
        """So many wrappers have the method's name that each reports its own line instead."""
        if any(type(each) in (Unknown, ExternalRef) for each in receivers):
            given = self._evaluator.each(arguments_of(call), context.frame_of(context.node))
            for text in ("", *(each.pattern for each in given if type(each) is Text)):
                key = method_key(context.code, call.callee)
                self._facts.ambiguous_calls.add(key, text, 0, (context.stop,))

    def of_computed_member(self, context: CallContext) -> None:
        """`getattr(self, f"on_{event}")()` may call any wrapper whose name fits."""
        evaluator, code, frame = self._evaluator, context.code, context.frame_of(context.node)
        member = evaluator.language(frame).computed_member(code, context.node)
        function = code.graph.scopes[code.scope_of[context.node]].name
        is_proxy = function == evaluator.language(frame).operators.get("missing attribute")
        if member is None or not (is_proxy or is_called(code, context.node)):
            return
        holder, key = member
        holders = (Module(code.file.path),) if holder is None else evaluator.evaluate(holder, frame)
        for wrapper, name in (each for atom in holders for each in self._members(atom)):
            keys = evaluator.texts(evaluator.evaluate(key, frame))
            if any(each.literal is None and fnmatchcase(name, each.pattern) for each in keys):
                self._facts.effects.escape(wrapper, context.stop, ())

    def _members(self, holder: Atom) -> Iterator[tuple[Place, str]]:
        """The wrappers that a module or an object has, with their names."""
        cls = holder.cls if type(holder) is Instance else holder
        owners: list[Place | str] = [holder.path] if type(holder) is Module else []
        if type(cls) is Class:
            owners += (each.place for each in self._evaluator.objects.first_party(cls))
        for code, node in (each for owner in owners for each in self._facts.member_wrappers[owner]):
            yield (code, node), code.graph.scopes[getattr(code.nodes[node], "scope", TOP)].name

    def _given_by(self, atom: Atom) -> Iterator[Atom]:
        """What a function returns escapes with it, since whoever has the function can call it."""
        if type(atom) is Function and self._facts.tracked_members[atom.place]:
            call = Invocation(Arguments(), atom.frame, 0)
            result = self._evaluator.calls.apply((atom,), call)
            held = self._tracking.tracked_in(result)
            yield from self._tracking.tracked_in_unit(atom) if held is None else held

    def _returned(self, context: CallContext) -> set[object]:
        """What the call gives back, as a copy does. That can be followed, so it is no escape."""
        evaluator, frame = self._evaluator, context.frame_of(context.node)
        if type(node := context.code.nodes[context.node]) is not ir.Call or node.decorating:
            return set()
        result = evaluator.evaluate(context.node, frame)
        held = with_members(evaluator.language(frame).field_default(evaluator, result))
        near = (each for each in islice(held, Limits.members) if type(each) is not Text)
        return {each.name if type(each) is ExternalRef else each[:2] for each in near}

    def _wrappers_in(self, atom: Atom) -> Iterator[Function | Class]:
        """The wrappers that an escaping function, class or object lets other code call.

        Methods with distinctive names are left out, since their calls are found by name.
        """
        objects, members = self._evaluator.objects, list[str]()
        if isinstance(atom, (Function, Class)):
            yield atom
        if not isinstance(atom, (Class, Instance)):
            return
        cls = atom if isinstance(atom, Class) else atom.cls
        if isinstance(atom, Class):
            members.append(self._evaluator.language(cls.frame).initialiser)
        for ancestor in objects.first_party(cls):
            members += self._facts.tracked_members[ancestor.place]
        for name in members:
            yield from (m for m in objects.class_member(cls, name) or () if type(m) is Function)


def _stored_by(node: ir.Node) -> Sequence[NodeId]:
    if isinstance(node, (ir.Changed, ir.Binding)):
        return [node.value or 0]
    return operands(node)
