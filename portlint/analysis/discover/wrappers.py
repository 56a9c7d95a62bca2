"""Enters wrappers: examines again, with a call's arguments, the nodes that depend on them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import Stop
from portlint.analysis.discover.facts import Facts, Input
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.summaries import Summaries
from portlint.analysis.discover.tracking import Tracking
from portlint.analysis.evaluate.calls import construction_by, scope_of
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.memo import computed_in
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    Function,
    Instance,
    Invocation,
    Values,
    is_blank,
)
from portlint.analysis.values.frames import Construction, Frame, Gap
from portlint.analysis.values.marks import Passed
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId


class _Waiting(NamedTuple):
    wrapper: Place
    context: CallContext
    keys: list[Hashable]


class Wrappers:
    def __init__(
        self, evaluator: Evaluator, facts: Facts, tracking: Tracking, recorder: Recorder
    ) -> None:
        self._evaluator = evaluator
        self._facts = facts
        self._tracking = tracking
        self._summaries = Summaries(evaluator, facts, recorder)
        self._waiting: dict[Stop, list[_Waiting]] = defaultdict(list)
        self._seen: set[frozenset[object]] = set()
        self._counts: Counter[Stop] = Counter()
        self.refused: list[tuple[CallContext, NodeId]] = []
        """The calls whose tracked arguments were not followed in, or not back out."""

    def admitted(self) -> list[CallContext]:
        """The contexts that were asked for. A call gets all or none, so order cannot matter."""
        contexts: dict[CallContext, None] = {}
        for call, batch in self._waiting.items():
            fresh = {each.context for each in batch if not each.context.is_admitted}
            self._counts[call] += sum(context.level > 1 for context in fresh)
            for wrapper, context, keys in batch:
                assert context.caller
                context.caller.entered.update(keys)
                if context.level == 1 or context not in fresh or not self._is_spent(call):
                    context.is_admitted, contexts[context] = True, None
                else:
                    self._facts.effects.escape(wrapper, call, _texts_in(context))
                    if context.sources:
                        self.refused.append((context.caller, context.route[-1].node))
        self._waiting.clear()
        return list(contexts)

    def _is_spent(self, call: Stop) -> bool:
        return self._counts[call] > Limits.wrapper_calls

    def enter(
        self, caller: CallContext, function: Function, call: Invocation, carries: bool
    ) -> None:
        """`carries` says that some argument is tracked."""
        if not (carries or self._facts.open_sites[function.place]):
            return
        self._note_call(caller, function.place)
        sites = self._sites(caller, function.place)
        if not (sites or carries):
            return
        # A call is examined again whenever its callee is found to do more.
        key = (caller.node, function, call.arguments)
        if key not in caller.frames:
            caller.frames[key] = self._evaluator.calls.enter(function, call.arguments, call.frame)
            caller.frames[key].mark = Passed()
        frame, parameters = caller.frames[key], scope_of(function).parameters if carries else ()
        sources = [
            node for node in parameters if frame.given.get(node) not in (None, *call.untracked)
        ]
        evaluate, top = self._evaluator.evaluate, self._evaluator.top(frame.code)
        expected = [n for n in sources if self._is_expected(evaluate(n, frame), evaluate(n, top))]
        # A method's own unit tracks its receiver's members, but not the receiver as a whole.
        code, harmless = frame.code, words.only_looked_into("self")
        is_handed_on = code.id[1] not in code.file.outline.mentions.get(harmless, ())
        receiver = parameters[: function.receiver is not None and is_handed_on]
        sources = [node for node in sources if node in receiver or node not in expected]
        self._open(function.place, function, frame, caller, sites, sources)

    def enter_partly(
        self, caller: CallContext, function: Function, call: Invocation, carries: bool
    ) -> None:
        """For `partial(function, …)`: reports what those arguments settle, and leaves the rest
        open.
        """
        if not (carries or self._facts.open_sites[function.place]):
            return
        held = construction_by(call)
        assert held.arguments is not None
        frame = self._evaluator.calls.enter(function, held.arguments, call.frame, partial=True)
        frame.open_in = function.place
        if frame.given.keys() >= set(scope_of(function).parameters):
            self._note_call(caller, function.place)
        frame.mark = held
        sites, sources = self._sites(caller, function.place), [*frame.given] if carries else []
        self._open(function.place, function, frame, caller, sites, sources)

    def construct(self, caller: CallContext, instance: Instance, carries: bool) -> None:
        """What a constructor stores and a method later uses is reported at the constructor."""
        for ancestor in self._evaluator.objects.first_party(instance.cls):
            if self._facts.open_sites[ancestor.place]:
                self._note_call(caller, ancestor.place)
                self._run_methods(caller, ancestor, instance)
            self._facts.effects.calls.add((caller.function, ancestor.place))
        if carries and self._is_given_the_unexpected(instance):
            self._run_readers(caller, instance)

    def _is_given_the_unexpected(self, instance: Instance, depth: int = 0) -> bool:
        """Whether a constructor's tracked arguments are more than its declared types say."""
        evaluator, frames = self._evaluator, self._evaluator.objects.fields.initialisers(instance)
        if not frames or depth > Limits.nesting:
            return True
        frame = frames[0]
        for node in frame.code.graph.scopes[frame.scope].parameters[1:]:
            passed = evaluator.evaluate(node, frame)
            usual = evaluator.evaluate(node, evaluator.top(frame.code))
            if self._tracking.any_tracked(passed) and not self._is_expected(passed, usual, depth):
                return True
        return False

    def inherit(self, caller: CallContext, instance: Instance) -> None:
        for ancestor in self._evaluator.objects.first_party(instance.cls)[1:]:
            self._facts.effects.calls.add((None, ancestor.place))
            self._run_methods(caller, ancestor, instance)

    def bound_to(self, receiver: Atom, methods: Iterable[Place]) -> Values:
        """For a receiver whose class is unknown, every wrapping method that it may have."""
        bound = []
        for code, node in sorted(methods, key=lambda place: (place[0].id, place[1])):
            top = self._evaluator.top(code)
            method = Function(self._evaluator.frame_for(code.scope_of[node], top), node)
            role = scope_of(method).role
            cls = self._evaluator.objects.owner(self._evaluator.calls.blank_frame(method, None))
            if cls and role != "function":
                cls = cls._replace(exact=False)
                instance = self._evaluator.objects.any_instance(cls, receiver.via)
                method = method.bound_to(cls if role == "classmethod" else instance)
            bound.append(method)
        return tuple(bound)

    def _note_call(self, caller: CallContext, callee: Place) -> None:
        self._facts.effects.calls.add((caller.function, callee))
        if not caller.level:
            self._facts.callees.add(caller.stop, callee)

    def _sites(self, caller: CallContext, wrapper: Place) -> list[Stop]:
        """The wrapper's open sites that are worth examining for this call.

        If the call stands inside another wrapper, those are only the sites that depend on that
        wrapper's own callers. The others were settled when the call was examined in its own unit.
        """
        sites: Collection[Stop] = self._facts.open_sites[wrapper]
        if sites and type(wrapper[0].nodes[wrapper[1]]) is ir.Class:
            sites = {route[0] for _, route in self._facts.method_sites[wrapper].values()}
        if not (sites and caller.level and wrapper in self._facts.callees[caller.stop]):
            return sorted(sites)
        dependent_callees = self._facts.dependent_callees[caller.stop]
        return sorted(
            s
            for s, (cost, _) in dependent_callees.items()
            if s in sites and caller.level - 1 <= -cost
        )

    def _open(
        self,
        wrapper: Place,
        function: Function,
        frame: Frame,
        caller: CallContext,
        sites: Iterable[Stop],
        sources: Iterable[NodeId] = (),
    ) -> None:
        """Asks for a context in which to examine the sites that no summary or earlier context
        answers.
        """
        receiver = function.receiver
        key = (caller.node, function.place, getattr(receiver, "cls", None))
        sites = [site for site in sites if (key, site) not in caller.entered]
        sources = [node for node in sources if (key, node) not in caller.entered]
        if not (sites or sources):
            return
        context = caller.contexts.get(frame)
        if context is None:
            # What a function does with a tracked argument may depend on any of its others.
            inputs = self._inputs(wrapper, sites).union(frame.given if sources else ())
            if _brings_nothing_new(frame, caller, inputs):
                return
            call = (*caller.route, caller.stop)[0]
            if (caller.level and self._is_spent(call)) or self._evaluator.program.work.left < 0:
                self._facts.effects.escape(wrapper, call, _texts_in(caller))
                if sources:
                    self.refused.append((caller, caller.node))
                return
            frame.level, frame.depth, frame.caller = caller.level + 1, 0, None
            context = caller.contexts[frame] = CallContext(frame, caller, frame.mark)
        if function.frame.scope == TOP and frame.open_in != wrapper:
            sites = self._summaries.remaining(wrapper, context, receiver, sites)
            sites = [site for site in sites if self._is_first_of_its_kind(wrapper, context, site)]
        if sites or sources:
            context.sites.update(site.node for site in sites)
            context.sources.update(sources)
            keys: list[Hashable] = [(key, each) for each in (*sites, *sources)]
            self._waiting[context.route[0]].append(_Waiting(wrapper, context, keys))

    def _is_expected(self, passed: Values, usual: Values, depth: int = 0) -> bool:
        """Whether a call passes only objects of the classes that any caller is declared to pass.

        The code that receives them has then been examined with such objects, in its own unit.
        An object that was given something tracked holds more than those, so it is not expected.
        """
        classes = {each.cls.place for each in usual if type(each) is Instance}
        first_party = self._evaluator.objects.first_party
        return all(
            any(each.place in classes for each in first_party(atom.cls))
            and not self._holds_the_unexpected(atom, depth)
            if type(atom) is Instance
            else is_blank(atom)
            for atom in passed
        )

    def _holds_the_unexpected(self, instance: Instance, depth: int) -> bool:
        tracking = self._tracking
        return any(tracking.any_tracked(value()) for _, value in instance.fields) or (
            tracking.was_made_by_tracked_call(instance)
            and self._is_given_the_unexpected(instance, depth + 1)
        )

    def _inputs(self, wrapper: Place, sites: Iterable[Stop]) -> set[Input]:
        """The parameters and attributes that these sites depend on."""
        summaries = (each for site in sites for each in self._facts.summaries[wrapper, site])
        return {dependence.input for each in summaries for dependence in each.dependences}

    def _is_first_of_its_kind(self, wrapper: Place, context: CallContext, site: Stop) -> bool:
        """False if the same outermost call has already brought the same texts to the site."""
        inputs = self._inputs(wrapper, [site])
        if context.level == 1 or not inputs or not all(isinstance(each, int) for each in inputs):
            return True
        key: set[object] = {site, context.route[0]}
        for parameter in (each for each in inputs if isinstance(each, int)):
            for atom in self._evaluator.evaluate(parameter, context.frame):
                if type(atom) is not Text and not is_blank(atom):
                    return True
                marks = (
                    m for m in atom.via if type(m) not in (Passed, Gap) or m is context.marks[0]
                )
                key.add((parameter, getattr(atom, "shape", type(atom)), frozenset(marks)))
        is_first = frozenset(key) not in self._seen
        self._seen.add(frozenset(key))
        return is_first

    def _run_methods(self, caller: CallContext, cls: Class, instance: Instance) -> None:
        by_method: dict[Function, list[Stop]] = defaultdict(list)
        for site in self._sites(caller, cls.place):
            if method := self._method_around(
                (self._evaluator.program.code(site.unit), site.node), cls
            ):
                by_method[method].append(site)
        for method, sites in by_method.items():
            if not self._is_replaced(method, instance.cls):
                self._run_method(caller, cls, method.bound_to(instance), sites, [])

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

    def _run_readers(self, caller: CallContext, instance: Instance) -> None:
        """A constructor that is given a tracked value hands it to the methods that read it."""
        objects = self._evaluator.objects
        names = set(objects.fields.record_fields(instance.cls))
        for frame in objects.fields.initialisers(instance):
            names.update(frame.code.graph.scopes[frame.scope].stores)
        for name in sorted(names):
            values = objects.fields.initial(instance, name) or ()
            given = tuple(atom for atom in values if instance.construction in atom.via)
            usual = objects.fields.initial(objects.any_instance(instance.cls, ()), name) or ()
            if self._is_expected(given, usual) or not self._tracking.any_tracked(given):
                continue
            for ancestor in objects.first_party(instance.cls):
                for method in objects.methods(ancestor, reading=name):
                    code = method.frame.code
                    reads = code.graph.mentions.get(words.own_attribute(name), ())
                    own = [n for n in reads if self._method_around((code, n), ancestor) == method]
                    self._run_method(caller, ancestor, method.bound_to(instance), [], own)

    def _run_method(
        self,
        caller: CallContext,
        cls: Class,
        method: Function,
        sites: list[Stop],
        sources: list[NodeId],
    ) -> None:
        assert isinstance(method.receiver, Instance)
        frame = self._evaluator.calls.blank_frame(method, None)
        frame.open_in, frame.mark = method.place, method.receiver.construction
        self._open(cls.place, method, frame, caller, sites, sources)

    def _method_around(self, site: Place, cls: Class) -> Function | None:
        code, node = site
        scope_id = code.scope_of[node]
        while scope_id != TOP:
            scope = code.graph.scopes[scope_id]
            assert scope.definition is not None
            if (code, scope.owner) == cls.place:
                return Function(cls.frame, scope.definition)
            if scope.parent == TOP and code.unit.owner is not None:
                return Function(self._evaluator.top(code), scope.definition)
            scope_id = scope.parent
        return None


def _brings_nothing_new(frame: Frame, caller: CallContext, inputs: set[Input]) -> bool:
    """Recursion is followed twice, and then for as long as it brings the sites a new text."""
    same = [
        e.frame for e in caller.chain() if e.frame.scope == frame.scope and e.code is frame.code
    ]
    return len(same) > 1 and _literals_in([frame], inputs) <= _literals_in(same, inputs)


def _texts_in(context: CallContext) -> Iterator[str]:
    """The known texts among the arguments that were evaluated, which are those that matter."""
    held = [each for node, each in computed_in(context.frame.values) if node in context.frame.given]
    if type(construction := context.frame.mark) is Construction:
        held += (each for _, each in computed_in(construction.attributes))
    return (
        atom.pattern
        for values in held
        for atom in values
        if type(atom) is Text and not is_blank(atom)
    )


def _literals_in(frames: list[Frame], inputs: set[Input]) -> set[str | None]:
    given = (v() for frame in frames for node, v in frame.given.items() if v and node in inputs)
    return {None, *(atom.literal for atoms in given for atom in atoms if isinstance(atom, Text))}
