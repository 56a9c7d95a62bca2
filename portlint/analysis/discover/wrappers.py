"""Enters wrappers: examines again, with a call's arguments, the nodes that depend on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from portlint.analysis.discover.replay import replay
from portlint.analysis.discover.stack import Activation
from portlint.analysis.discover.tracking import contents
from portlint.analysis.evaluate.calls import argument_frame, scope_of
from portlint.analysis.evaluate.mutations import altered
from portlint.analysis.evaluate.sharing import is_blank
from portlint.analysis.values.atoms import (
    Arguments,
    Class,
    Function,
    Instance,
    Invocation,
    Outside,
    Scalar,
    Unknown,
    Values,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Text
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.discover.examiner import Examiner
    from portlint.analysis.values.frames import Place

_DEEPEST = 16
_MOST_RECURSION = 2
_ENTRIES_PER_CALL = 40
_STEPS_PER_CALL = 1200
_MANY_SITES = 10


class Wrappers:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self._evaluator = examiner.evaluator
        self._tracking = examiner.tracking
        self._budget = self._last_step = 0

    def renew_budget(self) -> None:
        self._budget = _ENTRIES_PER_CALL
        self._last_step = self._evaluator.steps + _STEPS_PER_CALL

    def enter(self, function: Function, call: Invocation, carries_tracked: bool) -> None:
        if self._tracking.is_wrapper(function.place) or carries_tracked:
            frame = self._evaluator.calls.enter(function, call.arguments, call.frame)
            self._note_call(function.place)
            sources = scope_of(function).parameters if carries_tracked else ()
            passed = [node for node in sources if frame.given.get(node) not in (None, *call.cold)]
            summarised = function if function.frame.scope == TOP else None
            self._run(function.place, frame, frame, self._own_sites(function), passed, summarised)

    def enter_partly(self, function: Function, call: Invocation) -> None:
        """What the arguments so far settle is reported here; the rest waits for a call."""
        entry = argument_frame(call)
        assert entry.arguments is not None
        if self._tracking.is_wrapper(function.place):
            frame = self._evaluator.calls.enter(function, entry.arguments, call.frame, partial=True)
            frame.open_in = function.place
            if frame.given.keys() >= set(scope_of(function).parameters):
                self._note_call(function.place)
            self._run(function.place, frame, entry, self._own_sites(function), ())

    def construct(self, cls: Class, call: Invocation, carried: Values) -> None:
        """What a constructor stores and a method later uses is reported at the constructor."""
        objects = self._evaluator.objects
        instance = self._evaluator.calls.construct(cls, call)
        initialisers = objects.method(instance, cls.frame.code.language.initialiser)
        self._examiner.calls.dispatch(
            tuple(each for each in initialisers if isinstance(each, (Function, Outside))),
            call,
            carried,
        )
        for ancestor in objects.first_party(cls):
            self._note_call(ancestor.place)
            if self._is_broad(ancestor) and _reveals_nothing(call.arguments):
                self._examiner.recorder.account.escaped.add(ancestor.place)
            elif self._tracking.is_wrapper(ancestor.place):
                for each in (instance, *altered(self._evaluator, instance, call)):
                    self._run_methods(ancestor, each)
        if carried:
            self._run_readers(instance)

    def inherit(self, instance: Instance) -> None:
        for ancestor in self._evaluator.objects.first_party(instance.cls)[1:]:
            self._examiner.recorder.account.calls.add((None, ancestor.place))
            self._run_methods(ancestor, instance)

    def bound_to(self, receiver: Unknown, methods: list[Function], call: Invocation) -> Values:
        """For a receiver that is unknown, every wrapping method of the name that was called."""
        bound = []
        for method in methods:
            role = scope_of(method).role
            cls = self._evaluator.objects.owner(self._evaluator.calls.blank_frame(method, None))
            if cls and role != "function":
                cls = cls._replace(exact=False)
                instance = self._evaluator.objects.any_instance(cls, receiver.via)
                method = method.bound_to(cls if role == "classmethod" else instance)
            bound.append(method)
        return tuple(bound)

    def escape(self, values: Values, depth: int = 0) -> None:
        """These go where calls cannot be seen, so wrappers among them speak for themselves."""
        escaped = self._examiner.recorder.account.escaped
        for atom in values:
            if isinstance(atom, (Function, Class)):
                escaped.add(atom.place)
            if isinstance(atom, Class):
                initialiser = atom.frame.code.language.initialiser
                self.escape(self._evaluator.objects.class_member(atom, initialiser) or ())
            for inner in contents(atom) if depth < 3 else ():
                self.escape(inner, depth + 1)

    def _is_broad(self, cls: Class) -> bool:
        """A client with many methods is better left to speak for itself than run for nothing."""
        is_wrapper = self._tracking.is_wrapper(cls.place)
        return is_wrapper and len(self._examiner.ledger.open_sites[cls.place]) > _MANY_SITES

    def _own_sites(self, function: Function) -> list[NodeId]:
        return [node for _, node in self._examiner.ledger.sites_of(function.place)]

    def _note_call(self, callee: Place) -> None:
        self._examiner.recorder.account.calls.add((self._examiner.stack[-1].function, callee))

    def _run_methods(self, cls: Class, instance: Instance) -> None:
        if not self._tracking.is_wrapper(cls.place):
            return
        by_method: dict[Function, list[NodeId]] = defaultdict(list)
        for site in self._examiner.ledger.sites_of(cls.place):
            if method := _method_around(site, cls):
                by_method[method].append(site[1])
        for method, sites in by_method.items():
            if not self._is_replaced(method, instance.cls):
                self._run_method(cls.place, method, instance, sites, ())

    def _is_replaced(self, method: Function, cls: Class) -> bool:
        """Whether the class overrides the method with one that never calls it."""
        name = scope_of(method).name
        nearest = self._evaluator.objects.class_member(cls, name) or ()
        return bool(nearest) and all(
            isinstance(each, Function)
            and each.place != method.place
            and scope_of(each).role == scope_of(method).role
            and words.attribute(name) not in each.frame.code.graph.mentions
            for each in nearest
        )

    def _run_readers(self, instance: Instance) -> None:
        """A constructor that is given a tracked value hands it to the methods that read it."""
        objects = self._evaluator.objects
        names = set(objects.fields.record_fields(instance.cls))
        for frame in objects.fields.initialisers(instance):
            names.update(frame.code.graph.scopes[frame.scope].stores)
        for name in sorted(names):
            values = objects.attribute(instance, name, instance.cls.frame)
            given = tuple(atom for atom in values if instance.construction in atom.via)
            if not self._tracking.any_tracked(given):
                continue
            for ancestor in objects.first_party(instance.cls):
                for method in objects.methods(ancestor, reading=name):
                    code = method.frame.code
                    reads = code.graph.mentions.get(words.own_attribute(name), ())
                    own = [n for n in reads if _method_around((code, n), ancestor) == method]
                    self._run_method(ancestor.place, method, instance, (), own)

    def _run_method(
        self,
        wrapper: Place,
        method: Function,
        instance: Instance,
        sites: Iterable[NodeId],
        sources: Iterable[NodeId],
    ) -> None:
        frame = self._evaluator.calls.blank_frame(method.bound_to(instance), None)
        frame.open_in = method.place
        self._run(wrapper, frame, instance.construction, sites, sources)

    def _run(
        self,
        wrapper: Place,
        frame: Frame,
        entry: Frame,
        sites: Iterable[NodeId],
        sources: Iterable[NodeId],
        summarised: Function | None = None,
    ) -> None:
        stack = self._examiner.stack
        self._budget -= 1
        is_spent = self._budget < 0 or self._evaluator.steps > self._last_step
        if is_spent or len(stack) > _DEEPEST:
            self._examiner.recorder.account.escaped.add(wrapper)
            return
        same = [e.root for e in stack if e.root.scope == frame.scope and e.code is frame.code]
        if len(same) >= _MOST_RECURSION and _literals_in([frame]) <= _literals_in(same):
            return
        frame.level, frame.depth, frame.caller, frame.is_passing = len(stack), 0, None, True
        activation = Activation(frame, len(stack), entry)
        if summarised:
            sites = [
                site for site in sites if not replay(self._examiner, summarised, activation, site)
            ]
        self._examiner.examine(activation, self._tracking.spread(activation, sources).union(sites))


def _literals_in(frames: list[Frame]) -> set[str | None]:
    """Recursion is followed for as long as it brings a name that has not been seen."""
    given = (value() for frame in frames for value in frame.given.values() if value)
    return {None, *(atom.literal for atoms in given for atom in atoms if isinstance(atom, Text))}


def _reveals_nothing(arguments: Arguments) -> bool:
    given = (*arguments.positional, *(value for _, value in arguments.keywords))
    return all(is_blank(atom) or isinstance(atom, Scalar) for value in given for atom in value())


def _method_around(site: Place, cls: Class) -> Function | None:
    code, node = site
    scope_id = code.scope_of[node]
    while scope_id != TOP:
        scope = code.graph.scopes[scope_id]
        assert scope.definition is not None
        if (code, scope.owner) == cls.place:
            return Function(cls.frame, scope.definition)
        if scope.parent == TOP and code.unit.owner is not None:
            return Function(code.top, scope.definition)
        scope_id = scope.parent
    return None
