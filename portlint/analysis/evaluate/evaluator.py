"""Evaluates nodes on demand. Every bound widens to an unknown, never to nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any, cast

from portlint.analysis.evaluate import conditions, containers
from portlint.analysis.evaluate.aliasing import Aliasing, Sight
from portlint.analysis.evaluate.calls import Calls, or_default
from portlint.analysis.evaluate.language import Language, Models, NoLanguage
from portlint.analysis.evaluate.memo import Memo
from portlint.analysis.evaluate.names import Names
from portlint.analysis.evaluate.objects import Objects
from portlint.analysis.evaluate.shared_state import in_shared_state
from portlint.analysis.flow.flows import Flows
from portlint.analysis.index.program import Code, File, Program, empty_code
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    CUT_SHORT,
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Metadata,
    Scalar,
    Super,
    Table,
    Unknown,
    Values,
    derived,
    distinct,
    fixed,
    handed_in,
    is_none,
    join,
    provenance_of,
    tagged,
    truth,
)
from portlint.analysis.values.frames import LIMIT, Frame, Gap
from portlint.analysis.values.marks import Open, was_passed
from portlint.analysis.values.pooling import pooled
from portlint.analysis.values.text import NAME, Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives
from portlint.ir.outline import Outline

_LEAVES = {ir.Constant, ir.Opaque, ir.Function, ir.Class}
_PASS_VALUES_ON = {
    ir.Constant,
    ir.Function,
    ir.Class,
    ir.Either,
    ir.Guarded,
    ir.Sequence,
    ir.Mapping,
}
_ALLOCATE = {ir.Sequence, ir.Mapping, ir.Call, ir.Operation}
_CONTAINERS = {Collection, Table}
_SAME_IN_EVERY_FRAME = {ir.Global, ir.Import}


class Evaluator:
    def __init__(
        self,
        program: Program,
        models: Callable[[Evaluator], Models],
        sight: Sight = Sight.VALUES,
        flows: Callable[[], Flows] | None = None,
    ) -> None:
        self.program = program
        self._tops: dict[Code, Frame] = {}
        self.nowhere = self.top_of(File("", Outline((), {}, {}, ()), NoLanguage()))
        self.names = Names(self)
        self.objects = Objects(self)
        self.calls = Calls(self)
        self.aliasing = Aliasing(self, sight, partial(Evaluator, program, models), flows)
        self.models = models(self)
        self.memo = Memo(program.work, program.dependencies)
        self._evaluate = self.evaluate  # Bound once, for the very many lazy values.
        self.answers = program.dependencies.cached(lambda ask, *about: ask(self, *about))
        """Calls a function with the evaluator and these arguments, and remembers the result."""

    def top_of(self, file: File) -> Frame:
        return Frame(empty_code(file), TOP)

    def top(self, code: Code) -> Frame:
        """The frame of a unit's own statements."""
        self.program.dependencies.on_file(code.id[0])
        return self._tops.get(code) or self._tops.setdefault(code, Frame(code, TOP))

    def language(self, frame: Frame) -> Language:
        return self.language_of(frame.code.file)

    def language_of(self, file: File) -> Language:
        """The index knows a language only as a `Naming`; the evaluator needs all of it."""
        return cast(Language, file.language)

    def never_calls_back(self, name: str, arguments: Arguments, frame: Frame) -> bool:
        """Whether this external function leaves uncalled any function or class that it is given."""
        name, language = self.models.standard(name), self.language(frame)
        return language.never_calls_back(name, arguments) or self.models.never_calls_back(name)

    def evaluate(self, node_id: NodeId, frame: Frame) -> Values:
        code = frame.code
        if frame.scope != code.scope_of[node_id]:
            frame = self.frame_for(code.scope_of[node_id], frame)
        values = frame.values.get(node_id)
        if values is not None:
            return values
        node: Any = code.nodes[node_id]
        kind = type(node)
        if kind is ir.Local:
            return self.evaluate(node.target, frame)
        if kind in _LEAVES:
            return frame.values.setdefault(node_id, _computed(self, node, node_id, frame))
        if kind in _SAME_IN_EVERY_FRAME:
            frame = self.top(code)
            if (values := frame.values.get(node_id)) is not None:
                return values
        arguments = (self, node, node_id, frame)
        return self.memo.memoize(frame.values, node_id, _computed, _cut_short, arguments, frame)

    def lazy(self, node_id: NodeId, frame: Frame) -> Lazy:
        """Always the same object for one node in one frame, so that it can be recognised."""
        lazy = frame.lazies.get(node_id)
        if lazy is None:
            lazy = frame.lazies[node_id] = partial(self._evaluate, node_id, frame)
        return lazy

    def each(self, node_ids: Iterable[NodeId], frame: Frame) -> Values:
        return join([self.evaluate(node_id, frame) for node_id in node_ids])

    def frame_for(self, scope: int, frame: Frame) -> Frame:
        """The enclosing frame of that scope, or one that knows no arguments."""
        enclosing: Frame | None = frame
        while enclosing is not None:
            if enclosing.scope == scope:
                return enclosing
            enclosing = enclosing.parent
        parent = self.frame_for(frame.code.graph.scopes[scope].parent, frame)
        parent.inner = parent.inner or {}
        if scope not in parent.inner:
            parent.inner[scope] = Frame(frame.code, scope, parent, parent)
            parent.inner[scope].budget = parent.budget
        return parent.inner[scope]

    def texts(self, values: Values) -> list[Text]:
        """Each value as text. None is left out: no name, host or path is meant to be "None"."""
        texts: list[Text] = []
        for atom in values:
            if isinstance(atom, Text):
                texts.append(atom)
            elif isinstance(atom, Scalar):
                texts += [] if is_none(atom) else [Text.of(str(atom.value), atom.origin, atom.via)]
            elif isinstance(atom, Instance):
                texts += self.objects.text_of(atom)
            elif isinstance(atom, ExternalRef):
                note = NAME if self.models.is_a_name(atom.name) else ""
                texts.append(Text.unknown((*atom.via, _gap_of(atom, self.nowhere)), note))
            else:
                texts.append(Text.unknown(atom.via))
        return list(dict.fromkeys(texts)) if len(texts) > 1 else texts

    def combinations(self, parts: Sequence[Values]) -> Iterable[tuple[Text, ...]]:
        """One text from each part, in every way. Too many ways make the later parts unknown."""
        options = [self.texts(part) or [Text.unknown(provenance_of(part))] for part in parts]
        count = prod(map(len, options))
        # The first part holds a path's root or a name's prefix, so it is widened last.
        for index in reversed(range(len(options))):
            if count > max(Limits.combinations, 4 * max(map(len, options))):
                count //= len(options[index])
                if len(options[index]) > 1:
                    options[index] = [Text.unknown((LIMIT, *provenance_of(options[index])))]
        return product(*options)

    def concatenate(self, parts: Sequence[Values]) -> Values:
        return distinct(map(Text.join, self.combinations(parts)))

    def _constant(self, node: ir.Constant, node_id: NodeId, frame: Frame) -> Values:
        origin = frame.code.origin(node_id) if node.span else None
        if isinstance(node.value, str):
            return (Text.of(node.value, origin),)
        return (Scalar(node.value, origin),)

    def _import(self, node: ir.Import, node_id: NodeId, frame: Frame) -> Values:
        file = frame.code.file
        values = self.names.imported(file, node.module, node.member)
        is_code = file.language.resolve(file.path, node.module) in self.program.files
        return values if is_code else self.aliasing.parsed(values, node_id, frame)

    def _binding(self, node: ir.Binding, node_id: NodeId, frame: Frame) -> Values:
        values = UNKNOWN if node.value is None else self.evaluate(node.value, frame)
        return self.objects.declared(values, node.annotation, frame)

    def _annotation(self, node: ir.Annotation, node_id: NodeId, frame: Frame) -> Values:
        calls = (each for each in node.extras if type(frame.code.nodes[each]) is ir.Call)
        return (*self.each(node.types, frame), *(Metadata(self.lazy(c, frame)) for c in calls))

    def _supplied(self, node: ir.Parameter, frame: Frame) -> Values:
        """What a framework passes for a parameter such as `Annotated[X, Depends(make)]`, if
        modelled.
        """
        declared = () if node.annotation is None else self.evaluate(node.annotation, frame)
        given = join([each.result() for each in declared if type(each) is Metadata])
        return tuple(a for a in given if not (type(a) is ExternalRef and a.invocation))

    def _parameter(self, node: ir.Parameter, node_id: NodeId, frame: Frame) -> Values:
        if node_id in frame.given:
            if source := frame.given[node_id]:
                values = source()
                if Scalar in map(type, values):
                    own = fixed() if node.default is None else self.lazy(node.default, frame)
                    values = or_default(values, own)
            else:
                values = UNKNOWN if node.default is None else self.evaluate(node.default, frame)
            values = self._arrived(values, node, frame)
            return values if frame.open_in else tagged(values, (frame.mark,))
        if node.style == "receiver":
            return self.objects.receiver(frame)
        default = node.default
        if default is None:
            default = self.language(frame).declared_default(frame, node.name)
        otherwise = (
            self._supplied(node, frame) if default is None else self.evaluate(default, frame)
        )
        anything, otherwise = (self._arrived(each, node, frame) for each in (UNKNOWN, otherwise))
        if frame.open_in:
            anything = tagged(anything, (Open(frame.open_in, frame.level, node_id),))
            otherwise = tagged(otherwise, (Open(frame.open_in, frame.level, node_id, True),))
        return anything + otherwise

    def _arrived(self, values: Values, node: ir.Parameter, frame: Frame) -> Values:
        if node.annotation is not None and node.style not in ("rest", "keywords"):
            values = self.objects.declared(values, node.annotation, frame)
        return handed_in(values)

    def _super(self, node: ir.Super, node_id: NodeId, frame: Frame) -> Values:
        owner = self.objects.owner(frame)
        return tuple(
            Super(atom, owner) if owner and isinstance(atom, (Instance, Class)) else Unknown()
            for atom in self.evaluate(node.receiver, frame)
        )

    def _attribute(self, node: ir.Attribute, node_id: NodeId, frame: Frame) -> Values:
        bases = self.evaluate(node.base, frame)
        read = self.objects.attribute
        values = join([read(base, node.name, frame) for base in self.narrowed(bases)])
        if stored := in_shared_state(self, node, frame.code, bases):
            return join([tuple(a for a in values if type(a) not in (Unknown, ExternalRef)), stored])
        return values

    def narrowed(self, values: Values) -> Values:
        """Replaces very many external names, none of which a rule knows, by one unknown."""
        if len(values) <= Limits.variants:
            return values
        knows = self.models.knows
        idle = {
            id(a): a for a in values if type(a) is ExternalRef and not (a.fields or knows(a.name))
        }
        if len(idle) <= Limits.variants:
            return values
        return join([tuple(a for a in values if id(a) not in idle), derived(*idle.values())])

    def _item(self, node: ir.Item, node_id: NodeId, frame: Frame) -> Values:
        key = self.lazy(node.key, frame)
        bases = self.evaluate(node.base, frame)
        return join([containers.item(self, base, key, frame, node_id) for base in bases])

    def _operation(self, node: ir.Operation, node_id: NodeId, frame: Frame) -> Values:
        operands = [self.evaluate(operand, frame) for operand in node.operands]
        result = conditions.operate(self, node.operator, operands)
        if result is None:
            result = self.language(frame).operate(self, node.operator, operands)
        return derived(*(a for each in operands for a in each)) if result is None else result

    def _element(self, node: ir.Element, node_id: NodeId, frame: Frame) -> Values:
        return containers.elements(self, self.evaluate(node.iterable, frame))

    def _entered(self, node: ir.Entered, node_id: NodeId, frame: Frame) -> Values:
        managers, call = self.evaluate(node.manager, frame), frame.code.nodes[node.manager]
        if (
            type(call) is ir.Call
            and {*map(type, managers)} == {Collection}
            and not any(type(callee) is Function for callee in self.evaluate(call.callee, frame))
        ):
            # A library's result, such as that of `os.scandir`, is entered as itself.
            return managers
        return self.entered(managers, node_id, frame)

    def entered(self, managers: Values, node_id: NodeId, frame: Frame) -> Values:
        def enter(manager: Atom) -> Values:
            if isinstance(manager, Collection):  # A generator, made a context manager.
                return containers.elements(self, (manager,))
            entered = self.calls.special(manager, "enter", frame, node_id)
            return (manager,) if entered is None else entered

        return join(map(enter, managers))

    def _changed(self, node: ir.Changed, node_id: NodeId, frame: Frame) -> Values:
        return containers.changed(self, node, frame, self.evaluate(node.base, frame))

    def _fallback(self, node: ir.Fallback, node_id: NodeId, frame: Frame) -> Values:
        first = self.evaluate(node.first, frame)
        if first and all(truth(atom) and was_passed(atom.via) for atom in first):
            return first
        kept = tuple(atom for atom in first if truth(atom) is not False)
        # An empty argument caused the fallback, so its finding is reported at that caller.
        why = tuple(m for m in provenance_of(a for a in first if not truth(a)) if m.from_caller)
        second = self.evaluate(node.second, frame)
        return join([kept, tagged(handed_in(second), why) if why else second])

    def _guarded(self, node: ir.Guarded, node_id: NodeId, frame: Frame) -> Values:
        if node.guard is None:
            return conditions.when_true(self.evaluate(node.value, frame))
        possible = conditions.may_hold(self, node.guard, frame)
        return self.evaluate(node.value, frame) if possible else ()

    def _loop(self, node: ir.Loop, node_id: NodeId, frame: Frame) -> Values:
        entry, carried = self.evaluate(node.entry, frame), self.each(node.carried, frame)
        if any(isinstance(atom, Unknown) for atom in carried):
            # A counter's first value must not pass for its value in every pass.
            entry = tuple(atom for atom in entry if not isinstance(atom, Scalar) or is_none(atom))
        return join([entry, carried])


def _computed(evaluator: Evaluator, node: ir.Node, node_id: NodeId, frame: Frame) -> Values:
    """The node's values. Whatever has just become unknown is marked with a `Gap` at this node."""
    values = _RULES[type(node)](evaluator, node, node_id, frame)
    if len(values) > Limits.variants * 2:
        values = pooled(values) if len(values) > Limits.combinations else values
        values = evaluator.objects.generalised(evaluator.narrowed(values))
    if _may_allocate(node) and not _CONTAINERS.isdisjoint(map(type, values)):
        values = evaluator.aliasing.allocated(values, node_id, frame)
    if type(node) in _PASS_VALUES_ON:
        return values
    for atom in values:
        if _lacks_a_gap(atom):
            gap = Gap(frame, node_id)
            return tuple([_with_gap(each, gap) if _lacks_a_gap(each) else each for each in values])
    return values


def _may_allocate(node: ir.Node) -> bool:
    return type(node) in _ALLOCATE or (type(node) is ir.Parameter and node.style == "keywords")


def _lacks_a_gap(atom: Atom) -> bool:
    if type(atom) is Text:
        return any(p[0] == "unknown" and Gap not in map(type, p.via) for p in atom.pieces)
    return type(atom) is Unknown and Gap not in map(type, atom.via)


def _with_gap(atom: Atom, gap: Gap) -> Atom:
    if type(atom) is not Text:
        return Unknown((*atom.via, gap))
    pieces = (p._replace(via=(*p.via, gap)) if _lacks_a_gap(Text((p,))) else p for p in atom.pieces)
    return Text(tuple(pieces), atom.is_path)


def _cut_short(
    is_cycle: bool, evaluator: Evaluator, node: ir.Node, node_id: NodeId, frame: Frame
) -> Values:
    """The values of a node that was met again in a cycle, or that is past a limit.

    A variable in a loop gives what it held when the loop began.
    """
    if is_cycle and type(node) in _SAME_IN_EVERY_FRAME:
        # `Names` has its own answer for a cycle, so it is asked once more, under another key.
        rule, arguments = _RULES[type(node)], (evaluator, node, node_id, frame)
        return evaluator.memo.memoize(frame.values, ~node_id, rule, lambda *_: UNKNOWN, arguments)
    if not is_cycle:
        return CUT_SHORT
    starts = alternatives(frame.code.nodes, node_id, to_origin=True)
    return _after_a_pass(evaluator.each([s for s in starts if s != node_id], frame)) or UNKNOWN


def _gap_of(thing: ExternalRef, nowhere: Frame) -> Gap:
    """The gap for an external value: the last call that it came out of."""
    made = thing
    while made.base and not made.invocation:
        made = made.base
    call = made.invocation
    return Gap(call.frame, call.node, thing) if call else Gap(nowhere, 0, thing)


def _after_a_pass(values: Values) -> Values:
    """A container or an object is still itself after a pass. A text or number may differ."""
    grown = (a.shuffled() if isinstance(a, Collection) else a for a in values)
    return join([(Unknown(a.via),) if isinstance(a, (Text, Scalar)) else (a,) for a in grown])


_RULES: dict[type, Callable[[Evaluator, Any, NodeId, Frame], Values]] = {
    ir.Constant: Evaluator._constant,
    ir.Template: lambda e, node, _, f: e.concatenate([e.evaluate(p, f) for p in node.parts]),
    ir.Opaque: lambda e, node, _, f: UNKNOWN,
    ir.Import: Evaluator._import,
    ir.Global: lambda e, node, _, f: e.names.read(node, f.code),
    ir.Binding: Evaluator._binding,
    ir.Annotation: Evaluator._annotation,
    ir.Parameter: Evaluator._parameter,
    ir.Super: Evaluator._super,
    ir.Attribute: Evaluator._attribute,
    ir.Item: Evaluator._item,
    ir.Call: lambda e, node, node_id, f: e.calls.result(node, node_id, f),
    ir.Operation: Evaluator._operation,
    ir.Sequence: lambda e, node, _, f: (containers.collection(e, node, f),),
    ir.Mapping: lambda e, node, _, f: (containers.table(e, node, f),),
    ir.Spread: lambda e, node, _, f: e.evaluate(node.value, f),
    ir.Element: Evaluator._element,
    ir.Entered: Evaluator._entered,
    ir.Changed: Evaluator._changed,
    ir.Either: lambda e, node, _, f: e.each(node.options, f),
    ir.Fallback: Evaluator._fallback,
    ir.Guarded: Evaluator._guarded,
    ir.Loop: Evaluator._loop,
    ir.Function: lambda e, node, node_id, f: (Function(f, node_id),),
    ir.Class: lambda e, node, node_id, f: (Class(f, node_id),),
}
