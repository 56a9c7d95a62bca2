"""Lowers libcst expressions."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import libcst as cst

from portlint.ir import nodes as ir
from portlint.ir.builder import Builder
from portlint.ir.graph import Conditionality
from portlint.ir.nodes import NodeId
from portlint.ir.spans import Span
from portlint.languages.python.lower.literals import number_value, string_value, unescape
from portlint.languages.python.lower.positions import Positions

_KEYWORD_CONSTANTS = {"None": None, "True": True, "False": False}
OPERATORS = {"Add": "+", "Subtract": "-", "Divide": "/", "Modulo": "%", "BitOr": "|"}
_COMPARISONS = {"Equal": "==", "Is": "==", "NotEqual": "!=", "IsNot": "!=", "In": "in"}

Bind = Callable[[str, NodeId, Span], object]


def identifier(name: cst.Name) -> str:
    return name.value if name.value.isascii() else normalised(name.value)


def last_name(node: cst.BaseExpression) -> str:
    """`c` in `a.b.c`."""
    named = node.attr if isinstance(node, cst.Attribute) else node
    return named.value if isinstance(named, cst.Name) else ""


def normalised(name: str) -> str:
    """Python normalises identifiers to NFKC, so two spellings may be the same name."""
    return unicodedata.normalize("NFKC", name)


class Expressions(ABC):
    def __init__(self, positions: Positions) -> None:
        self.graph = Builder()
        self.add = self.graph.add
        self.at = positions.of
        self.is_optional = False
        """True in a part of an expression that may not run, such as the `b` of `a or b`."""
        self.is_repeated = False
        """True inside a comprehension."""
        self.tested_keys: tuple[str, ...] = ()
        """The keys that this statement or an enclosing one has tested: `k in d`, `d.get(k)`."""

    @abstractmethod
    def bind(self, target: cst.BaseExpression, value: NodeId, bind: Bind | None = None) -> None:
        """Assigns to a target; `bind` receives its plain names."""

    @abstractmethod
    def annotation(self, node: cst.BaseExpression) -> NodeId: ...

    @abstractmethod
    def lambda_(self, node: cst.Lambda) -> NodeId: ...

    @abstractmethod
    def called(self, node: cst.Call, call_id: NodeId) -> None:
        """Records what the call may have changed."""

    @contextmanager
    def _optionally(self, *, repeated: bool = False, is_unguarded: bool = True) -> Iterator[None]:
        before = self.is_optional, self.is_repeated
        self.is_optional, self.is_repeated = True, self.is_repeated or repeated
        with self.graph.branching(Conditionality.BRANCH if is_unguarded else Conditionality.NONE):
            yield
        self.is_optional, self.is_repeated = before

    def expression(self, node: cst.BaseExpression) -> NodeId:
        lower = _LOWERINGS.get(type(node).__name__, Expressions.unknown)
        return lower(self, node)

    def constant(self, value: str | int | None) -> NodeId:
        return self.add(ir.Constant(value))

    def unknown(self, node: cst.CSTNode) -> NodeId:
        """Gives an unknown for syntax that is not modelled, but still lowers its children."""
        for child in node.children:
            if isinstance(child, cst.BaseExpression):
                self.expression(child)
            else:
                self.unknown(child)
        return self.add(ir.Opaque(self.at(node)))

    def _name(self, node: cst.Name) -> NodeId:
        if node.value in _KEYWORD_CONSTANTS:
            return self.add(ir.Constant(_KEYWORD_CONSTANTS[node.value], self.at(node)))
        return self.graph.read(identifier(node), self.at(node))

    def _number(self, node: cst.Integer | cst.Float) -> NodeId:
        value = number_value(node)
        return self.add(ir.Opaque() if value is None else ir.Constant(value, self.at(node)))

    def _ellipsis(self, node: cst.Ellipsis) -> NodeId:
        return self.add(ir.Import("builtins", "Ellipsis", self.at(node)))

    def _string(self, node: cst.SimpleString) -> NodeId:
        return self.add(ir.Constant(string_value(node), self.at(node)))

    def _adjacent_strings(self, node: cst.ConcatenatedString) -> NodeId:
        parts = []
        rest: cst.BaseExpression = node
        while isinstance(rest, cst.ConcatenatedString):
            parts.append(self.expression(rest.left))
            rest = rest.right
        return self.add(ir.Template((*parts, self.expression(rest)), self.at(node)))

    def _formatted_string(self, node: cst.FormattedString) -> NodeId:
        return self._interpolated(node.parts, node.prefix, self.at(node))

    def _interpolated(self, parts: Sequence[Any], prefix: str, span: Span) -> NodeId:
        lowered = []
        for part in parts:
            if not hasattr(part, "expression"):
                text = unescape(part.value, prefix).replace("{{", "{").replace("}}", "}")
                lowered.append(self.add(ir.Constant(text, span)))
                continue
            value = self.expression(part.expression)
            if part.format_spec:
                spec = self._interpolated(part.format_spec, prefix, span)
                value = self.add(ir.Operation("format", (value, spec), span))
            if part.equal or part.conversion in ("r", "a"):
                value = self.add(ir.Operation("repr", (value,), span))
            lowered.append(value)
        return self.add(ir.Template(tuple(lowered), span))

    def _attribute(self, node: cst.Attribute) -> NodeId:
        base = self.expression(node.value)
        return self.graph.attribute(base, identifier(node.attr), self.at(node))

    def _subscript(self, node: cst.Subscript) -> NodeId:
        if last_name(node.value) in ("Annotated", "Optional", "Union"):  # An alias of a type.
            return self.annotation(node)
        base, index = self.expression(node.value), node.slice[0].slice
        if len(node.slice) == 1 and isinstance(index, cst.Slice):
            bounds = (index.lower, index.upper, index.step)
            lowered = [self.expression(bound) if bound else self.constant(None) for bound in bounds]
            return self.add(ir.Operation("slice", (base, *lowered), self.at(node)))
        is_tested = _key_spelling(getattr(index, "value", None)) in self.tested_keys
        may_be_missing = is_tested or self.graph.body.conditionality == Conditionality.CAUGHT
        return self.add(ir.Item(base, self.key(node), self.at(node), may_be_missing))

    def _note_test_of(self, key: cst.BaseExpression) -> None:
        if spelling := _key_spelling(key):
            self.tested_keys += (spelling,)

    def key(self, node: cst.Subscript) -> NodeId:
        keys = [
            self.expression(index.value) if isinstance(index, cst.Index) else self.unknown(index)
            for index in (element.slice for element in node.slice)
        ]
        return (
            keys[0] if len(keys) == 1 else self.add(ir.Sequence(tuple(keys), True, self.at(node)))
        )

    def _call(self, node: cst.Call) -> NodeId:
        receiver = self.graph.body.receiver
        if receiver is not None and isinstance(node.func, cst.Name) and node.func.value == "super":
            return self.add(ir.Super(receiver, self.at(node)))
        callee = self.expression(node.func)
        arguments, keywords = self.arguments(node.args)
        if test := _isinstance_test(node):
            return self.add(ir.Operation(test, arguments[:1], self.at(node)))
        if name := _constant_getattr_name(node):
            value = self.graph.attribute(arguments[0], name, self.at(node))
            return self.graph.either([value, *arguments[2:]])
        if node.args and last_name(node.func) in ("get", "getenv"):
            self._note_test_of(node.args[0].value)
        holder = node.func.value if isinstance(node.func, cst.Attribute) else None
        if (
            isinstance(holder, cst.Name)
            and (self.graph.current_value(identifier(holder)) or 0) > callee
        ):
            callee = self.expression(node.func)  # The arguments changed it: `xs.append(xs.pop())`.
        call = ir.Call(callee, arguments, keywords, self.graph.body.guard, self.at(node))
        result = self.add(call)
        self.called(node, result)
        return result

    def arguments(
        self, nodes: Sequence[cst.Arg]
    ) -> tuple[tuple[NodeId, ...], tuple[tuple[str | None, NodeId], ...]]:
        positional: list[NodeId] = []
        keywords: list[tuple[str | None, NodeId]] = []
        for node in nodes:
            value = self._spread(node.value) if node.star else self.expression(node.value)
            if node.keyword or node.star == "**":
                keywords.append((identifier(node.keyword) if node.keyword else None, value))
            else:
                positional.append(value)
        return tuple(positional), tuple(keywords)

    def _spread(self, node: cst.BaseExpression) -> NodeId:
        return self.add(ir.Spread(self.expression(node), self.at(node)))

    def _binary(self, node: cst.BinaryOperation) -> NodeId:
        kind = type(node.operator)
        rights = []
        left: cst.BaseExpression = node
        while isinstance(left, cst.BinaryOperation) and type(left.operator) is kind:
            rights.append(left.right)
            left = left.left
        operands = tuple(map(self.expression, [left, *reversed(rights)]))
        return self.add(
            ir.Operation(OPERATORS.get(kind.__name__, "other"), operands, self.at(node))
        )

    def _unary(self, node: cst.UnaryOperation) -> NodeId:
        operator = {"Not": "not", "Minus": "negate"}.get(type(node.operator).__name__, "other")
        return self.add(ir.Operation(operator, (self.expression(node.expression),), self.at(node)))

    def _boolean(self, node: cst.BooleanOperation) -> NodeId:
        left = self.expression(node.left)
        with self._optionally():
            right = self.expression(node.right)
        if isinstance(node.operator, cst.Or):
            return self.add(ir.Fallback(left, right, self.at(node)))
        return self.add(ir.Operation("and", (left, right), self.at(node)))

    def _comparison(self, node: cst.Comparison) -> NodeId:
        left, span, tests = self.expression(node.left), self.at(node), []
        for comparison in node.comparisons:
            right, kind = self.expression(comparison.comparator), type(comparison.operator).__name__
            operator = "in" if kind == "NotIn" else _COMPARISONS.get(kind, "compare")
            if operator == "in":
                self._note_test_of(node.left)
            test = self.add(ir.Operation(operator, (left, right), span))
            tests.append(self.add(ir.Operation("not", (test,), span)) if kind == "NotIn" else test)
            left = right
        return tests[0] if len(tests) == 1 else self.add(ir.Operation("and", tuple(tests), span))

    def _conditional(self, node: cst.IfExp) -> NodeId:
        test, body = self.expression(node.test), self.graph.body
        outer, options = body.guard, []
        for truth, branch in ((True, node.body), (False, node.orelse)):
            with self._optionally(is_unguarded=False):
                self.graph.assume(test, truth)
                with self.graph.when_true(test) if truth else nullcontext():
                    value = self.expression(branch)
            options.append(value if body.guard == outer else self.graph.guarded(value))
            body.guard = outer
        return self.add(ir.Either(tuple(options), self.at(node)))

    def _sequence(self, node: cst.List | cst.Tuple | cst.Set) -> NodeId:
        items = tuple(
            self._spread(item.value)
            if isinstance(item, cst.StarredElement)
            else self.expression(item.value)
            for item in node.elements
        )
        is_sealed = isinstance(node, cst.Tuple) and ir.Spread not in map(
            type, map(self.graph.nodes.__getitem__, items)
        )
        return self.add(ir.Sequence(items, True, self.at(node), is_sealed))

    def _starred(self, node: cst.StarredElement) -> NodeId:
        return self._spread(node.value)

    def _dict(self, node: cst.Dict) -> NodeId:
        entries = tuple(
            (self.expression(entry.key), self.expression(entry.value))
            if isinstance(entry, cst.DictElement)
            else (None, self._spread(entry.value))
            for entry in node.elements
        )
        return self.add(ir.Mapping(entries, self.at(node)))

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp) -> NodeId:
        (item,) = self._repeated(node.for_in, node.elt)
        return self.add(ir.Sequence((item,), False, self.at(node)))

    def _dict_comprehension(self, node: cst.DictComp) -> NodeId:
        key, value = self._repeated(node.for_in, node.key, node.value)
        return self.add(ir.Mapping(((key, value),), self.at(node)))

    def _repeated(self, first: cst.CompFor, *results: cst.BaseExpression) -> list[NodeId]:
        with self.graph.shadowing() as names, self._optionally(repeated=True):
            for clause in _clauses(first):
                element = self.add(ir.Element(self.expression(clause.iter), self.at(clause.iter)))
                self.bind(
                    clause.target, element, lambda name, value, _: names.update({name: value})
                )
                for condition in clause.ifs:
                    test = self.expression(condition.test)
                    self.add(ir.Operation("filter", (test,), self.at(condition.test)))
            return [self.expression(result) for result in results]

    def _walrus(self, node: cst.NamedExpr) -> NodeId:
        first_node = len(self.graph.nodes)
        value = self.expression(node.value)
        if self.is_repeated and isinstance(node.target, cst.Name):
            reads = (getattr(each, "name", "") for each in self.graph.nodes[first_node:])
            if identifier(node.target) in reads:  # It reads its own earlier value: `(n := n + 1)`.
                value = self.graph.either([value, self.add(ir.Opaque())])
        self.bind(node.target, value, self.graph.may_assign if self.is_optional else None)
        return value

    def _await(self, node: cst.Await) -> NodeId:
        return self.expression(node.expression)

    def _yield(self, node: cst.Yield) -> NodeId:
        if isinstance(node.value, cst.From):
            value = self._spread(node.value.item)
        else:
            value = self.expression(node.value) if node.value else self.constant(None)
        self.graph.body.yields.append(value)
        return self.add(ir.Opaque(self.at(node)))


def _key_spelling(key: cst.BaseExpression | None) -> str | None:
    if isinstance(key, cst.Attribute):
        return f"{_key_spelling(key.value)}.{key.attr.value}"
    return key.value.replace("'", '"') if isinstance(key, (cst.Name, cst.SimpleString)) else None


def _constant_getattr_name(call: cst.Call) -> str | None:
    """`getattr(a, "b")` is `a.b`."""
    if getattr(call.func, "value", None) != "getattr" or len(call.args) not in (2, 3):
        return None
    name = call.args[1].value
    is_plain = isinstance(name, cst.SimpleString) and not any(
        a.star or a.keyword for a in call.args
    )
    return name.raw_value if is_plain and name.raw_value.isidentifier() else None  # type: ignore[attr-defined]


def _isinstance_test(call: cst.Call) -> str | None:
    """The `isinstance` tests that are operators, so that a caller's argument can decide them."""
    if getattr(call.func, "value", None) != "isinstance" or len(call.args) != 2:
        return None
    kind = call.args[1].value
    kinds = [each.value for each in kind.elements] if isinstance(kind, cst.Tuple) else [kind]
    names = {each.value if isinstance(each, cst.Name) else "" for each in kinds}
    if names - {"bytes"} == {"str"}:
        return "is_text"
    return "is_sequence" if names - {"set"} == {"list", "tuple"} else None


def _clauses(clause: cst.CompFor | None) -> Iterator[cst.CompFor]:
    while clause:
        yield clause
        clause = clause.inner_for_in


# By name, so that a node type that only newer libcst versions have needs no special care.
_LOWERINGS: dict[str, Callable[[Any, Any], NodeId]] = {
    "Name": Expressions._name,
    "Integer": Expressions._number,
    "Float": Expressions._number,
    "Ellipsis": Expressions._ellipsis,
    "SimpleString": Expressions._string,
    "ConcatenatedString": Expressions._adjacent_strings,
    "FormattedString": Expressions._formatted_string,
    "TemplatedString": Expressions._formatted_string,
    "Attribute": Expressions._attribute,
    "Subscript": Expressions._subscript,
    "Call": Expressions._call,
    "BinaryOperation": Expressions._binary,
    "UnaryOperation": Expressions._unary,
    "BooleanOperation": Expressions._boolean,
    "Comparison": Expressions._comparison,
    "IfExp": Expressions._conditional,
    "List": Expressions._sequence,
    "Tuple": Expressions._sequence,
    "Set": Expressions._sequence,
    "StarredElement": Expressions._starred,
    "Dict": Expressions._dict,
    "ListComp": Expressions._comprehension,
    "SetComp": Expressions._comprehension,
    "GeneratorExp": Expressions._comprehension,
    "DictComp": Expressions._dict_comprehension,
    "NamedExpr": Expressions._walrus,
    "Await": Expressions._await,
    "Yield": Expressions._yield,
    "Lambda": lambda lowering, node: lowering.lambda_(node),
}
