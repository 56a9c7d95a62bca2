"""What an instance's own attributes hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import or_default, scope_of
from portlint.analysis.evaluate.contents import with_members
from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Partial,
    Values,
    fixed,
    handed_in,
    join,
    tagged,
)
from portlint.analysis.values.frames import Construction, Frame, Storing
from portlint.analysis.values.marks import Passed
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.outline import COMPUTED

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.evaluate.objects import Objects


class Fields:
    def __init__(self, evaluator: Evaluator, objects: Objects) -> None:
        self._evaluator = evaluator
        self._objects = objects
        self._record_fields = cache(self._annotated)

    def read(self, instance: Instance, name: str) -> Values | None:
        """The attribute's values, or None if neither a constructor nor a method sets it."""
        initial = self.initial(instance, name)
        storers = list(self._storers(instance.cls, name, initialisers=False))
        if not storers:
            return initial
        if initial is None:
            initial = self._objects.class_member(instance.cls, name) or ()
        if name in instance.storing.names:
            return initial
        if len(instance.storing.names) >= Limits.nesting or len(storers) > Limits.variants:
            return initial + UNKNOWN
        if name == COMPUTED:
            return join([initial, self._stored_in_base(instance.cls)])
        is_constructed = instance.construction.arguments is not None and not instance.storing.names
        usual = self._stored_in_any(instance.cls, name) if is_constructed else None
        return join([initial, usual or self._stored(instance, name)])

    def _stored(self, instance: Instance, name: str) -> Values:
        storing = Storing(
            (*instance.storing.names, name),
            self._evaluator.memo.budget,
            instance.construction.depth,
        )
        receiver = instance._replace(storing=storing)
        storers = self._storers(instance.cls, name, initialisers=False)
        return join([self._stored_by(each, receiver, name) for each in storers])

    def _stored_in_base(self, cls: Class) -> Values:
        """What methods set by computed names, evaluated once for any instance of their class."""
        found = []
        for owner in self._objects.first_party(cls):
            instance = self._objects.any_instance(Class(*owner[:2]), ())
            known, key = instance.construction.attributes, (owner.place, COMPUTED)
            if any(self._storers(owner, COMPUTED, initialisers=False, is_own=True)):
                found.append(
                    known[key]
                    if key in known
                    else self._evaluator.memo.memoize(
                        known,
                        key,
                        self._stored,
                        lambda *_: (),
                        (instance, COMPUTED),
                        instance.construction,
                    )
                )
        return join(found)

    def _stored_in_any(self, cls: Class, name: str) -> Values | None:
        """What methods store in every instance. None if the constructor's arguments matter."""
        instance, key = self._objects.any_instance(cls, ()), (cls[:3], name)
        known = instance.construction.attributes
        if key in known:
            return known[key] or None
        stored = self._evaluator.memo.memoize(
            known,
            key,
            self._unless_constructed,
            lambda *_: (),
            (instance, name),
            instance.construction,
        )
        return stored or None

    def _unless_constructed(self, instance: Instance, name: str) -> Values:
        values = self._stored(instance, name)
        for count, atom in enumerate(with_members(values)):
            is_lazy = isinstance(atom, (Function, Partial)) or getattr(atom, "invocation", None)
            if type(atom) is Instance and atom.construction.arguments:
                is_lazy = any(instance.construction in each.via for each in _given(atom))
            if is_lazy or instance.construction in atom.via or count > Limits.combinations:
                return ()
        return values

    def initial(self, instance: Instance, name: str) -> Values | None:
        """What the constructor leaves in the attribute, if it sets it."""
        values = self._initialised(instance, name)
        return self._recorded(instance, name) if values is None else values

    def _initialised(self, instance: Instance, name: str) -> Values | None:
        if not any(self._storers(instance.cls, name, initialisers=True)):
            return None
        for frame in self.initialisers(instance):
            store = frame.code.graph.scopes[frame.scope].stores.get(name)
            if store is not None:
                return self._evaluator.evaluate(store, frame)
        return UNKNOWN

    def initialisers(self, instance: Instance) -> list[Frame]:
        """The frame of the class's initialiser, then of each `super().__init__` that it calls."""
        known, place = instance.construction.initialisers, instance.cls.place
        if place in known:
            return known[place]
        return self._evaluator.memo.memoize(
            known, place, self._initialisers, lambda *_: [], (instance,), instance.construction
        )

    def _initialisers(self, instance: Instance) -> list[Frame]:
        evaluator, construction = self._evaluator, instance.construction
        initialiser = evaluator.language(instance.cls.frame).initialiser
        receiver = Instance(instance.cls._replace(exact=True), construction)
        frames = [
            self._first_frame(function, construction)
            for function in self._objects.method(receiver, initialiser)
            if isinstance(function, Function)
        ]
        for frame in frames:
            frame.mark = Passed(construction)
        for frame in frames:
            for node_id, node in _initialiser_calls(frame, initialiser):
                call = evaluator.calls.invocation(node, node_id, frame)
                for callee in evaluator.evaluate(node.callee, frame):
                    if isinstance(callee, Function) and len(frames) < 2 * Limits.variants:
                        frames.append(evaluator.calls.enter(callee, call.arguments, frame))
                        frames[-1].mark = Passed(construction, call.origin)
        return frames

    def _first_frame(self, function: Function, construction: Construction) -> Frame:
        calls = self._evaluator.calls
        if construction.arguments is not None:
            return calls.enter(function, construction.arguments, construction.frame)
        # No call is known, so each parameter is an unknown that the constructor's callers decide.
        frame = calls.blank_frame(function, construction.frame)
        for parameter in scope_of(function).parameters:
            if parameter not in frame.given:
                default = getattr(frame.code.nodes[parameter], "default", None)
                frame.given[parameter] = self._unsettled(default, frame, construction)
        return frame

    def _unsettled(self, default: int | None, frame: Frame, construction: Construction) -> Lazy:
        def value() -> Values:
            known = () if default is None else self._evaluator.evaluate(default, frame)
            return tagged(UNKNOWN + known, (construction,))

        return value

    def _storers(
        self, cls: Class, name: str, *, initialisers: bool, is_own: bool = False
    ) -> Iterator[Function]:
        initialiser = self._evaluator.language(cls.frame).initialiser
        for ancestor in [cls] if is_own else self._objects.first_party(cls):
            for method in self._objects.methods(ancestor, storing=name):
                if (scope_of(method).name == initialiser) == initialisers:
                    yield method

    def _stored_by(self, method: Function, instance: Instance, name: str) -> Values:
        store = scope_of(method).stores.get(name)
        if store is None:
            return ()
        bound = method.bound_to(instance)
        calls, caller = self._evaluator.calls, instance.construction.frame
        given = self._evaluator.language(method.frame).implicit_arguments(
            scope_of(method).name, instance
        )
        frame = calls.enter(bound, given, caller) if given else calls.blank_frame(bound, caller)
        frame.decides_branches = bool(given)
        frame.depth = max(frame.depth, Limits.call_depth * 2 // 3)
        return self._evaluator.evaluate(store, frame)

    def record_fields(self, cls: Class) -> dict[str, tuple[Class, ir.Binding]]:
        """The annotated fields, in order, of a class whose constructor is made from them."""
        return self._record_fields(*self._objects.lineage(cls))

    def _annotated(self, *lineage: Class | ExternalRef) -> dict[str, tuple[Class, ir.Binding]]:
        line = [each for each in lineage if isinstance(each, Class)]
        if len(line) == len(lineage) and not any(node_of(each).decorated for each in line):
            return {}
        fields = {}
        for ancestor in reversed(line):
            for field in map(ancestor.frame.code.nodes.__getitem__, node_of(ancestor).fields):
                if not isinstance(field, ir.Binding) or field.annotation is None:
                    continue
                if not is_class_variable(self._evaluator, ancestor, field):
                    fields[field.name] = (ancestor, field)
        return fields

    def _recorded(self, instance: Instance, name: str) -> Values | None:
        evaluator, construction = self._evaluator, instance.construction
        fields = self.record_fields(instance.cls)
        if name not in fields:
            return None
        holder, field = fields[name]
        arguments = construction.arguments
        given = arguments.get(list(fields).index(name), name) if arguments else None
        passed = given() if given else ()
        values = or_default(passed, fixed())
        is_sure = values is passed and arguments and given not in (None, *arguments[2:])
        modelled = None if is_sure else evaluator.models.field(instance, name)
        if modelled is not None:
            values = modelled
        elif not is_sure:
            declared = self._objects.class_member(instance.cls, name)
            default = self._evaluator.language(holder.frame).field_default(
                evaluator, declared or ()
            )
            unknown = UNKNOWN if arguments is None or not (default or given) else ()
            values = join([values, tagged(unknown + default, (construction,))])
        language = evaluator.language(holder.frame)
        values = language.validated(evaluator, instance.cls, name, handed_in(values))
        return self._objects.declared(values, field.annotation, holder.frame)


def is_class_variable(evaluator: Evaluator, holder: Class, field: ir.Binding) -> bool:
    nodes, mark = holder.frame.code.nodes, evaluator.language(holder.frame).class_variable
    types = getattr(nodes[field.annotation or 0], "types", ())
    return any(getattr(nodes[each], "name", None) == mark for each in types)


def _initialiser_calls(frame: Frame, initialiser: str) -> Iterator[tuple[int, ir.Call]]:
    graph = frame.code.graph
    for attribute in graph.mentions.get(words.attribute(initialiser), ()):
        for user in graph.users[attribute] if graph.scope_of[attribute] == frame.scope else ():
            if isinstance(call := graph.nodes[user], ir.Call) and call.callee == attribute:
                yield user, call


def _given(instance: Instance) -> Iterator[Atom]:
    """What its constructor was passed."""
    arguments = instance.construction.arguments or Arguments()
    passed = (*arguments.positional, *dict(arguments.keywords).values(), *arguments[2:])
    return (atom for each in filter(None, passed) for atom in each())
