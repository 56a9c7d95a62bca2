"""Lowers functions and object literals."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.builder import Body
from portlint.ir.graph import Role
from portlint.ir.nodes import NodeId, ParameterStyle
from portlint.languages.javascript.conventions import INJECTED
from portlint.languages.javascript.lower.assignments import Assignments
from portlint.languages.javascript.lower.scopes import ScopedVariable
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    has_keyword,
    member_parts,
    names_in,
    parameter_parts,
    parameters_of,
    parts,
    text,
)

_CALLS = ("call_expression", "new_expression")
_FIELD_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")


class Jumps(NamedTuple):
    """Where `break` and `return` lead, when that is not out of a loop or a function."""

    on_break: Callable[[], None] | None = None
    on_return: Callable[[NodeId], None] | None = None


class Definitions(Assignments, ABC):
    def __init__(self, source: SyntaxTree) -> None:
        super().__init__(source)
        self.jumps = Jumps()

    @abstractmethod
    def function_body(self, body: Node) -> None:
        """Declares the body's names in the current scope, and lowers the body."""

    @contextmanager
    def jumping(self, jumps: Jumps) -> Iterator[None]:
        before, self.jumps = self.jumps, jumps
        yield
        self.jumps = before

    def call(self, callee: NodeId, arguments: Sequence[NodeId], node: Node) -> NodeId:
        guard = self.graph.body.guard
        return self.add(ir.Call(callee, tuple(arguments), (), guard, self.at(node)))

    # Functions

    def function(
        self,
        node: Node,
        name: str = "",
        role: Role = "function",
        this: ScopedVariable | None = None,
        prologue: Callable[[], None] | None = None,
    ) -> NodeId:
        """Lowers a function. `this` applies only to one that is neither a method nor an arrow."""
        with self.function_scope(node, name, role) as body:
            if role == "function" and node.type != "arrow_function":
                self.scopes.alias("this", this)
            self._parameters(node)
            if prologue:
                prologue()
            self.function_body(field(node, "body"))
        return body.node

    @contextmanager
    def function_scope(self, node: Node, name: str, role: Role) -> Iterator[Body]:
        span = self.at(node.child_by_field_name("name") or node)
        with self.graph.function(name, role, span) as body, self.scopes.block():
            if role != "function":
                self.graph.parameter(ir.Parameter("this", "receiver", None, None, span))
                self.scopes.alias("this", ScopedVariable("this", body, is_receiver=True))
            with self.jumping(Jumps()):
                yield body
            self.graph.apply_nested_mutations()

    def _parameters(self, function: Node) -> None:
        nodes = parameters_of(function)
        self.scopes.declare(name for node in nodes for name in names_in(node))
        for position, node in enumerate(nodes):
            pattern, default = parameter_parts(node)
            style: ParameterStyle = "positional"
            if pattern.type == "rest_pattern":
                pattern, style = parts(pattern)[0], "rest"
            variable = self.scopes.find(text(pattern)) if pattern.type == "identifier" else None
            name, span = variable.key if variable else f"argument {position + 1}", self.at(pattern)
            # A default that is a call runs each time, as the fallback in `given ?? call()` does.
            fallback = default if default and bare(default).type in _CALLS else None
            missing = self.lower_argument(default) if default and not fallback else None
            if missing is None and (default or not _is_required(node)):
                missing = self.constant(None)
            value = self.graph.parameter(
                ir.Parameter(name, style, missing, self.annotation(node), span)
            )
            if fallback:
                value = self.add(ir.Fallback(value, self.lower(fallback), span, True))
            given, value = value, self.injected(node, value)
            if fallback or variable is None or value != given:
                self.bind(pattern, value)
            if variable and any(child.type in _FIELD_MODIFIERS for child in node.children):
                stored = ir.Binding(text(pattern), self.read(variable, span), None, span, True)
                self.store(stored.name, self.add(stored))

    def injected(self, holder: Node, value: NodeId) -> NodeId:
        """Lowers the decorators of a parameter or a field. `@Inject(token)` decides its value."""
        for decorator in holder.children_by_field_name("decorator"):
            provided = self.lower(parts(decorator)[0])
            if injects(decorator):
                choose = self.add(ir.Import(INJECTED, None, self.at(decorator)))
                value = self.call(choose, (provided, value), decorator)
        return value

    def annotation(self, holder: Node) -> NodeId | None:
        """Lowers a type annotation, if it names something declared or imported: a likely class."""
        annotation = holder.child_by_field_name("type")
        kind = next(iter(parts(annotation)), None) if annotation else None
        if kind and kind.type == "generic_type":
            kind = field(kind, "name")
        if kind is None or kind.type != "type_identifier" or not self.scopes.find(text(kind)):
            return None
        return self.add(ir.Annotation((self.on_identifier(kind),), (), self.at(kind)))

    def decorators(self, node: Node) -> None:
        for decorator in node.children_by_field_name("decorator"):
            self.lower(decorator)

    def assigned_value(self, target: Node, value: Node) -> NodeId:
        """In `exports.f = function () {…}`, `this` is what the module exports."""
        member = member_parts(bare(target))
        is_exported = member and self.variable_of(bare(member[0])) in self.export_aliases
        is_nameless = value.type == "function_expression" and not value.child_by_field_name("name")
        if is_exported and is_nameless:
            return self.function(value, this=self.whole_export)
        return self.lower(value)

    def on_arrow_function(self, node: Node) -> NodeId:
        return self.function(node)

    def on_function_expression(self, node: Node) -> NodeId:
        name = node.child_by_field_name("name")
        if name is None:
            return self.function(node)
        with self.scopes.block([text(name)]):
            function = self.function(node, text(name))
            self.bind(name, function)
        return function

    on_generator_function = on_function_expression

    def lower_named(self, node: Node, name: str, this: ScopedVariable | None = None) -> NodeId:
        """Lowers a value. An anonymous function is given `name`, so that traces can show it."""
        function = bare(node)
        if function.type in FUNCTIONS and not function.child_by_field_name("name"):
            # With no parameters it stays nameless, so that the analysis treats it as a lazy value.
            return self.function(function, name if parameters_of(function) else "", this=this)
        return self.lower(node)

    # Objects

    def on_object(self, node: Node) -> NodeId:
        """Lowers an object literal. In its methods, `this` is a variable that holds the object."""
        this = self.scopes.fresh("this") if b"this" in (node.text or b"") else None
        entries = tuple([self.entry(part, this) for part in parts(node)])
        mapping = self.add(ir.Mapping(entries, self.at(node)))
        if this and this in self.used:
            self.assign(this, mapping, self.at(node))
        return mapping

    def entry(self, part: Node, this: ScopedVariable | None) -> tuple[NodeId | None, NodeId]:
        if part.type == "spread_element":
            return None, self.lower(part)
        if part.type == "pair":
            key = self.key(field(part, "key"))
            return key, self.lower_named(field(part, "value"), self.plain_name(key) or "", this)
        if part.type != "method_definition":
            return self.key(part), self.lower(part)
        key = self.key(field(part, "name"))
        method = self.function(part, self.plain_name(key) or "", this=this)
        if has_keyword(part, "get"):
            return key, self.add(ir.Call(method, (), (), None, self.at(part)))
        return (self.opaque() if has_keyword(part, "set") else key), method


def _is_required(parameter: Node) -> bool:
    """Whether it is a typed parameter with no `?`, which TypeScript makes every caller pass."""
    return parameter.type == "required_parameter" and bool(parameter.child_by_field_name("type"))


def injects(decorator: Node) -> bool:
    return decorator.type == "decorator" and text(decorator).lower().startswith("@inject(")
