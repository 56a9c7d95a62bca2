"""What an instance's own attributes hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import or_default, scope_of
from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Class,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Values,
    fixed,
    handed_in,
    join,
    tagged,
)
from portlint.analysis.values.frames import Construction, Frame
from portlint.analysis.values.marks import Passed
from portlint.ir import nodes as ir
from portlint.ir import words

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
        initial = self._initial(instance, name)
        storers = list(self._storers(instance.cls, name, initialisers=False))
        if not storers:
            return initial
        if initial is None:
            initial = self._objects.class_member(instance.cls, name) or ()
        if name in instance.storing:
            return initial
        if len(instance.storing) >= Limits.nesting or len(storers) > Limits.variants:
            return initial + UNKNOWN
        receiver = instance._replace(storing=(*instance.storing, name))
        return join([initial, *(self._stored_by(each, receiver, name) for each in storers)])

    def _initial(self, instance: Instance, name: str) -> Values | None:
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

    def _storers(self, cls: Class, name: str, *, initialisers: bool) -> Iterator[Function]:
        initialiser = self._evaluator.language(cls.frame).initialiser
        for ancestor in self._objects.first_party(cls):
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
