"""What calls return, and how their arguments reach parameters."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.language import HOOK_NAMES, Operator
from portlint.analysis.evaluate.result_summaries import ResultSummaries
from portlint.analysis.evaluate.shared_state import in_shared_state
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
    Invocation,
    Lazy,
    Module,
    Partial,
    Scalar,
    Super,
    Table,
    Unknown,
    Values,
    derived,
    fixed,
    is_none,
    join,
)
from portlint.analysis.values.frames import LEFT_OUT, LIMIT, Construction, Frame
from portlint.analysis.values.marks import still_open
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP, Scope
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

CALLED = "()"
"""A suffix: `name()` is the method's result for no arguments, remembered like an attribute."""
FIRST_PARTY = (Instance, Class, Module, Super)
_LEFT_OUT = fixed(Scalar(None, via=(LEFT_OUT,)))


def scope_of(function: Function) -> Scope:
    node = function.frame.code.nodes[function.node]
    assert isinstance(node, ir.Function)
    return function.frame.code.graph.scopes[node.scope]


class Calls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._shared = ResultSummaries(evaluator)

    def invocation(self, node: ir.Call, node_id: NodeId, frame: Frame) -> Invocation:
        evaluator, nodes = self._evaluator, frame.code.nodes
        keywords: tuple[tuple[str, Lazy], ...] = ()
        if node.keywords:
            keywords = tuple([(k, evaluator.lazy(value, frame)) for k, value in node.keywords if k])
        spreads = ir.Spread in map(type, map(nodes.__getitem__, node.arguments))
        if not spreads and len(keywords) == len(node.keywords):
            positional = tuple([evaluator.lazy(each, frame) for each in node.arguments])
            return Invocation(Arguments(positional, keywords), frame, node_id)
        arguments = Arguments()
        for argument in node.arguments:
            if isinstance(nodes[argument], ir.Spread):
                more = self.spread(evaluator.evaluate(argument, frame))
            else:
                more = Arguments((evaluator.lazy(argument, frame),))
            # After a spread of unknown length, the positions of the other arguments are unknown.
            if arguments.more_positional:
                pooled = [arguments.more_positional, *more.positional, more.more_positional]
                arguments = arguments._replace(more_positional=_pool(pooled))
            else:
                arguments = arguments.followed_by(more)
        for keyword, value in node.keywords:
            if keyword is None:
                arguments = arguments.followed_by(spread_keywords(evaluator.evaluate(value, frame)))
        arguments = arguments._replace(keywords=arguments.keywords + keywords)
        return Invocation(arguments, frame, node_id)

    def spread(self, values: Values) -> Arguments:
        spread = containers.extended(self._evaluator, Collection(()), values)
        if spread.exact:
            return Arguments(spread.items)
        return Arguments(more_positional=_pool(list(spread.items)))

    def result(self, node: ir.Call, node_id: NodeId, frame: Frame) -> Values:
        evaluator, callee = self._evaluator, frame.code.nodes[node.callee]
        call = self.invocation(node, node_id, frame)
        if not isinstance(callee, ir.Attribute):
            return self.apply(evaluator.evaluate(node.callee, frame), call)
        receivers = evaluator.narrowed(evaluator.evaluate(callee.base, frame))
        if stored := in_shared_state(evaluator, callee, frame.code, receivers):
            return self.apply(stored, call)
        return join([self.method(receiver, callee.name, call) for receiver in receivers])

    def method(self, receiver: Atom, name: str, call: Invocation) -> Values:
        evaluator = self._evaluator
        if not isinstance(receiver, FIRST_PARTY):
            language = self._evaluator.language(call.frame)
            result = language.call_method(evaluator, receiver, name, call)
            if result is not None:
                return result
        if type(receiver) is Instance and not any(call.arguments):
            return evaluator.objects.attribute(receiver, name + CALLED, call.frame)
        return self.looked_up_and_called(receiver, name, call)

    def looked_up_and_called(self, receiver: Atom, name: str, call: Invocation) -> Values:
        evaluator = self._evaluator
        methods = evaluator.objects.attribute(receiver, name, call.frame)
        if isinstance(receiver, Instance) and [type(each) for each in methods] == [Unknown]:
            # The method comes from an external ancestor, such as `dict`.
            language = self._evaluator.language(call.frame)
            return language.call_method(evaluator, methods[0], name, call) or derived(*methods)
        return self.apply(methods, call)

    def apply(self, callees: Values, call: Invocation) -> Values:
        if len(callees) == 1:
            return self._apply(callees[0], call)
        # An abstract method returns nothing, so only its overrides count.
        callees = tuple(c for c in callees if not is_stub(c)) or callees
        return join([self._apply(callee, call) for callee in callees])

    def _apply(self, callee: Atom, call: Invocation) -> Values:
        if isinstance(callee, ExternalRef):
            return self._outside_result(callee, call)
        if isinstance(callee, Function):
            return self._returned(callee, call)
        if isinstance(callee, Class):
            language = self._evaluator.language(callee.frame)
            if members := language.enumerated(self._evaluator, callee):
                return tuple(members.values())
            plain = language.constructed(self._evaluator, callee, call)
            is_too_deep = call.frame.depth >= Limits.call_depth - 1
            if not plain and (is_too_deep or self._evaluator.program.work.left < 0):
                return (self._evaluator.objects.any_instance(callee, (LIMIT,)),)
            return plain or (self.construct(callee, call),)
        if isinstance(callee, Partial):
            arguments = callee.arguments.followed_by(call.arguments)
            return self.apply(callee.callee, call._replace(arguments=arguments))
        if is_none(callee):
            return ()
        if isinstance(callee, Text) and callee.is_path:
            language = self._evaluator.language(call.frame)
            return (
                language.call_method(self._evaluator, callee, HOOK_NAMES["call"], call) or UNKNOWN
            )
        result_values = self.special(callee, "call", call.frame, call.node, call.arguments)
        return derived(callee) if result_values is None else result_values

    def _outside_result(self, callee: ExternalRef, call: Invocation) -> Values:
        evaluator = self._evaluator
        values = evaluator.models.result(callee, call)
        if values is None:
            standard = evaluator.models.standard(callee.name)
            like = callee if standard == callee.name else callee._replace(name=standard)
            values = evaluator.language(call.frame).call(evaluator, like, call)
        if values is not None:
            return values
        if is_too_long(callee):
            return derived(callee)
        return (ExternalRef(callee.name + "()", callee, call, via=still_open(callee.via)),)

    def _returned(self, function: Function, call: Invocation) -> Values:
        result = scope_of(function).result
        frame = self.enter(function, call.arguments, call.frame)
        if result is None or _is_recursive(frame):
            return UNKNOWN
        if frame.depth > Limits.call_depth or (frame.budget and frame.budget.steps < 0):
            return CUT_SHORT
        shared = self._shared.result(function.place, frame) if function.frame.scope == TOP else None
        return self._evaluator.evaluate(result, frame) if shared is None else shared

    def special(
        self,
        receiver: Atom,
        operator: Operator,
        frame: Frame,
        node: NodeId,
        arguments: Arguments | None = None,
    ) -> Values | None:
        """The result of an operator's method, or None if the receiver is not known to have it."""
        methods = self.special_methods(receiver, operator)
        call = Invocation(arguments or Arguments(), frame, node)
        return self.apply(methods, call) if methods else None

    def own_method(self, instance: Instance, name: str) -> Values:
        """What a method gives with no arguments; nothing if the class has none."""
        call = Invocation(Arguments(), instance.cls.frame, 0)
        return self.apply(self._evaluator.objects.method(instance, name), call)

    def special_methods(self, receiver: Atom, operator: Operator) -> Values:
        evaluator = self._evaluator
        if isinstance(receiver, Instance):
            name = evaluator.language(receiver.cls.frame).operators.get(operator)
            return evaluator.objects.method(receiver, name) if name else ()
        if isinstance(receiver, ExternalRef) and operator in HOOK_NAMES:
            name = f"{receiver.name}.{HOOK_NAMES[operator]}"
            return (ExternalRef(name, receiver),) if evaluator.models.knows(name) else ()
        return ()

    def construct(self, cls: Class, call: Invocation) -> Instance:
        construction = construction_by(call)
        construction.budget = self._evaluator.memo.budget
        return Instance(cls, construction)

    def enter(
        self, function: Function, arguments: Arguments, caller: Frame, partial: bool = False
    ) -> Frame:
        """A frame for this call. With `partial`, parameters left out are not settled."""
        frame = self.blank_frame(function, caller)
        nodes = frame.code.nodes
        parameters = scope_of(function).parameters
        if function.receiver is not None:
            arguments = Arguments((fixed(function.receiver), *arguments.positional), *arguments[1:])
        named: set[str] = set()
        for position, parameter_id in enumerate(parameters):
            parameter = nodes[parameter_id]
            assert isinstance(parameter, ir.Parameter)
            value = _argument_for(parameter, position, arguments, named)
            is_unsure = value and value in (arguments.more_positional, arguments.more_keywords)
            if is_unsure and parameter.default is not None:
                value = _pool([value, self._evaluator.lazy(parameter.default, frame)])
            if value or not partial:
                frame.given[parameter_id] = value
        return frame

    def blank_frame(self, function: Function, caller: Frame | None) -> Frame:
        """A frame that knows the function's receiver, and none of its arguments."""
        code = function.frame.code
        node = code.nodes[function.node]
        assert isinstance(node, ir.Function)
        frame = Frame(code, node.scope, function.frame, caller)
        frame.budget = self._evaluator.memo.budget
        parameters = code.graph.scopes[node.scope].parameters
        style = getattr(code.nodes[parameters[0]], "style", None) if parameters else None
        if function.receiver is not None and style == "receiver":
            frame.given[parameters[0]] = fixed(function.receiver)
        return frame


def is_too_long(thing: ExternalRef) -> bool:
    return len(thing.name) * 16 > Limits.text_length


def is_stub(callee: Atom) -> bool:
    """Whether it is a function with no `return`, as an abstract method is."""
    if type(callee) is not Function or (result := scope_of(callee).result) is None:
        return False
    node = callee.frame.code.nodes[result]
    return type(node) is ir.Opaque and not node.span


def _argument_for(
    parameter: ir.Parameter, position: int, arguments: Arguments, named: set[str]
) -> Lazy | None:
    if parameter.style == "rest":
        more = arguments.more_positional
        items = arguments.positional[position:] + ((more,) if more else ())
        return fixed(Collection(items, more is None, sealed=True))
    if parameter.style == "keywords":
        entries: list[tuple[Lazy | None, Lazy]] = []
        if arguments.more_keywords:
            entries.append((None, arguments.more_keywords))
        entries += [(fixed(Text.of(k)), value) for k, value in arguments.keywords if k not in named]
        return fixed(Table(tuple(entries), sealed=True))
    keyword = parameter.name if parameter.style in ("either", "keyword") else None
    named.add(keyword or "")
    return arguments.get(None if parameter.style == "keyword" else position, keyword)


def spread_keywords(mappings: Values) -> Arguments:
    options: dict[str, list[Lazy | None]] = {}
    opaque: list[Lazy | None] = []
    sure: Counter[str] = Counter()
    for mapping in mappings:
        if not isinstance(mapping, Table):
            opaque += [] if is_none(mapping) else [fixed(*derived(mapping))]
            continue
        own = set()
        for key, value in containers.entries(mapping):
            names = key() if key else UNKNOWN
            for name in (atom for atom in names if not is_none(atom)):
                literal = name.literal if isinstance(name, Text) else None
                found = containers.tagged_lazily(value, mapping.via)
                if literal is None:
                    opaque.append(partial(_something_in, found))
                    for earlier in options.values():  # An unknown key may replace any earlier one.
                        earlier.append(opaque[-1])
                    continue
                if len(names) == 1:
                    own.add(literal)
                if len(names) == 1 and len(mappings) == 1:
                    options[literal] = [found]
                else:
                    options.setdefault(literal, []).append(found)
        sure.update(own)
    keywords = tuple(
        (name, _pool(values if sure[name] == len(mappings) else [*values, _LEFT_OUT]))
        for name, values in options.items()
    )
    return Arguments((), keywords, None, _pool(opaque) if opaque else None)


def or_default(values: Values, default: Lazy) -> Values:
    """An argument's values, with the default in place of the marker for a missing keyword."""
    given = tuple(a for a in values if type(a) is not Scalar or LEFT_OUT not in a.via)
    return values if len(given) == len(values) else join([given, default()])


def _something_in(mapping: Lazy) -> Values:
    return derived(*mapping())


def _pool(values: list[Lazy | None]) -> Lazy:
    return lambda: join([value() for value in values if value])


def construction_by(call: Invocation) -> Construction:
    """Holds a call's arguments, for code that will use them later."""
    construction, arguments = Construction(call.frame, call.origin), call.arguments
    tag = partial(containers.tagged_lazily, via=(construction,))
    construction.node = call.node
    construction.arguments = Arguments(
        tuple(map(tag, arguments.positional)),
        tuple((name, tag(value)) for name, value in arguments.keywords),
        arguments.more_positional and tag(arguments.more_positional),
        arguments.more_keywords and tag(arguments.more_keywords),
    )
    return construction


def _is_recursive(frame: Frame) -> bool:
    caller = frame.caller
    while caller and not (caller.scope == frame.scope and caller.code is frame.code):
        caller = caller.caller
    return caller is not None


def foreign(receivers: Values) -> Values:
    """The receivers that are not the project's own.

    Unsound, to avoid noise: unknown receivers are dropped if any receiver is first-party.
    """
    outside = tuple(atom for atom in receivers if not isinstance(atom, FIRST_PARTY))
    if len(outside) == len(receivers):
        return outside
    return tuple(atom for atom in outside if not isinstance(atom, (Unknown, Scalar)))
