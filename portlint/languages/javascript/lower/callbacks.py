"""Inlines a callback whose arguments are known, as those of `items.map(…)` or `.then(…)` are."""

import re
from functools import cached_property

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.lower.classes import Classes
from portlint.languages.javascript.lower.definitions import Jumps
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    member_parts,
    names_in,
    parameter_parts,
    parameters_of,
    parts,
    text,
)

_MAPPERS = ("forEach", "map", "flatMap")
ITERATIONS = (*_MAPPERS, "filter", "find", "findLast", "some", "every", "reduce")
_NEW_MAP = re.compile(rb"(?<![\w$#])([\w$#]++)(?:: *(?:Readonly)?Map<[^=\n]*)? *[=:]\s*new Map\b")
_ERROR = re.compile(r"_?(?:e|err|error)")
_PACKAGE = re.compile(r"@?[a-z]")


class Callbacks(Classes):
    def __init__(self, source: SyntaxTree) -> None:
        super().__init__(source)
        self._resolvers: list[tuple[str, list[NodeId]]] = []
        """For each enclosing `new Promise`, its `resolve`'s name and the values passed to it."""

    def iteration(self, holder: Node, how: str, arguments: list[Node], node: Node) -> NodeId | None:
        """An array method with a callback is a loop, and is lowered as one."""
        callback, span = bare(arguments[0]), self.at(node)
        is_written_here = callback.type in FUNCTIONS
        is_named = how in _MAPPERS and callback.type in ("identifier", "member_expression")
        if bare(holder).type == "this" or not (is_written_here or (is_named and not arguments[1:])):
            return None
        items = self.lower(holder)
        if how == "forEach" and (self.is_map(holder) or self.module_of(holder)):
            items = self.call(self.attribute(items, "values", span), (), node)
        element = self.add(ir.Element(items, self.at(holder)))
        others = [self.lower(each) for each in arguments[1:]]
        accumulator = [self.graph.either([*others, self.opaque()])] if how == "reduce" else []
        if not is_written_here:
            result = self.call(self.lower(callback), [element, self.opaque()], node)
        else:
            result = self._inlined(callback, [*accumulator, element, self.opaque(), items])
        if how == "flatMap":
            result = self.add(ir.Operation("flat", (result,), span))
        if how in _MAPPERS:
            return self.add(ir.Sequence((result,), False, span))
        if how == "reduce":
            return self.graph.either([result, *others])
        test = self.operation("filter", (result,), node)
        if how == "filter":
            return self.add(ir.Sequence((element,), False, span))
        return element if how.startswith("find") else test

    def is_map(self, holder: Node) -> bool:
        """Whether this file assigns `new Map` to a variable or property of the same name."""
        while (holder := bare(holder)).type == "call_expression":  # `a.set(…).set(…)`
            method = member_parts(field(holder, "function"))
            if method is None or method[1] != "set":
                return False
            holder = method[0]
        member = member_parts(holder)
        return (member[1] if member else text(holder)) in self._maps

    @cached_property
    def _maps(self) -> set[str]:
        data = self.source.data
        return {name.decode() for name in _NEW_MAP.findall(data)} if b"new Map" in data else set()

    def promise_method(self, holder: Node, how: str, arguments: list[Node], node: Node) -> NodeId:
        """`then`, `catch` or `finally`. A promise stands for the value that it will have."""
        value = self.lower(holder)
        given = [value, self.opaque()] if how == "then" else [self.opaque()]
        results = [
            self._inlined(callback, [each])
            if callback.type in FUNCTIONS
            else self.call(self.lower(callback), [each], node)
            for callback, each in zip(map(bare, arguments), given, strict=False)
        ]
        if how == "then":
            return self.graph.either(results)
        # A handler that returns nothing has logged the error or thrown it again.
        is_kept = how == "catch" and type(self.graph.nodes[results[0]]) is not ir.Opaque
        return self.graph.either([value, *results[:is_kept]])

    def promise(self, executor: Node) -> NodeId | None:
        """`new Promise((resolve) => …)` is whatever `resolve` is given."""
        parameters = parameters_of(executor) if executor.type in FUNCTIONS else []
        if not parameters or (name := parameter_parts(parameters[0])[0]).type != "identifier":
            return None
        outcomes: list[NodeId] = []
        calls = re.findall(
            rb"(?<![\w$.])%s\b(\(?)" % re.escape(name.text or b""), executor.text or b""
        )
        if calls.count(b"") > 1:  # `resolve` is passed to other code, which may give it anything.
            outcomes.append(self.opaque())
        self._resolvers.append((text(name), outcomes))
        self._inlined(executor, [])
        self._resolvers.pop()
        return self.graph.either(outcomes) if outcomes else self.opaque()

    def resolve_call(self, callee: str, argument: Node) -> NodeId | None:
        """Lowers `resolve(value)` inside a `new Promise`. None if `callee` is something else."""
        for name, outcomes in reversed(self._resolvers):
            if callee == name:
                outcomes.append(self.lower(argument))
                return self.opaque()
        return None

    def with_node_callback(
        self, function: NodeId, arguments: list[Node], node: Node
    ) -> NodeId | None:
        """`library.f(a, (error, result) => …)`, where `result` is what awaiting `f(a)` gives."""
        callback = arguments[-1]
        parameters = parameters_of(callback) if callback.type in FUNCTIONS else []
        if len(parameters) < 2 or not _ERROR.fullmatch(text(parameter_parts(parameters[0])[0])):
            return None
        module = self.module_of(field(node, "function"))
        if module is None or not _PACKAGE.match(module):
            return None
        result = self.call(function, [self.lower_argument(each) for each in arguments[:-1]], node)
        self._inlined(callback, [self.opaque(), result])
        return self.opaque()

    def _inlined(self, callback: Node, arguments: list[NodeId]) -> NodeId:
        results: list[NodeId] = []

        def return_(value: NodeId) -> None:
            results.append(value)
            self.graph.break_or_continue()

        parameters = parameters_of(callback)
        names = (name for parameter in parameters for name in names_in(parameter))
        with self.graph.loop(), self.scopes.block(names), self.jumping(Jumps(on_return=return_)):
            for position, parameter in enumerate(parameters):
                pattern = parameter.child_by_field_name("pattern") or parameter
                if pattern.type == "rest_pattern":
                    self.bind(parts(pattern)[0], self.opaque())
                else:
                    self.bind(
                        pattern, arguments[position] if arguments[position:] else self.opaque()
                    )
            self.function_body(field(callback, "body"))
        return self.graph.either(results) if results else self.opaque()
