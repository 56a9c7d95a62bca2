"""Lowers functions, object literals and classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.builder import Body
from portlint.ir.graph import Role
from portlint.ir.nodes import NodeId, ParameterStyle
from portlint.languages.javascript.conventions import INITIALISER
from portlint.languages.javascript.lower.assignments import Assignments
from portlint.languages.javascript.lower.scopes import Variable
from portlint.languages.javascript.source import Source
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    has_keyword,
    names_in,
    parameter_parts,
    parameters_of,
    parts,
    text,
)

_CALLS = ("call_expression", "new_expression")
_FIELDS = ("field_definition", "public_field_definition")
_MAKES_A_FIELD = ("accessibility_modifier", "readonly", "override_modifier")


class Member(NamedTuple):
    name: str
    value: Node
    """A function, unless the role is None."""
    role: Role | None
    is_static: bool = False


class Jumps(NamedTuple):
    """Where `break` and `return` lead, when that is not out of a loop or a function."""

    on_break: Callable[[], None] | None = None
    on_return: Callable[[NodeId], None] | None = None


class Definitions(Assignments, ABC):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.jumps = Jumps()

    @abstractmethod
    def function_body(self, body: Node) -> None:
        """Declares its names in the current scope, and lowers it."""

    @contextmanager
    def jumping(self, jumps: Jumps) -> Iterator[None]:
        before, self.jumps = self.jumps, jumps
        yield
        self.jumps = before

    # Functions

    def function(
        self,
        node: Node,
        name: str = "",
        role: Role = "function",
        this: Variable | None = None,
        prologue: Callable[[], None] | None = None,
    ) -> NodeId:
        """`this` is for a function with no receiver; an arrow keeps the one around it."""
        with self._opened(node, name, role) as body:
            if role == "function" and node.type != "arrow_function":
                self.scopes.alias("this", this)
            self._parameters(node)
            if prologue:
                prologue()
            self.function_body(field(node, "body"))
        return body.node

    @contextmanager
    def _opened(self, node: Node, name: str, role: Role) -> Iterator[Body]:
        span = self.at(node.child_by_field_name("name") or node)
        with self.graph.function(name, role, span) as body, self.scopes.block():
            if role != "function":
                self.graph.parameter(ir.Parameter("this", "receiver", None, None, span))
                self.scopes.alias("this", Variable("this", body, is_receiver=True))
            with self.jumping(Jumps()):
                yield body
            self.graph.settle()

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
            missing = self.given(default) if default and not fallback else self.constant(None)
            value = self.graph.parameter(
                ir.Parameter(name, style, missing, self.annotation(node), span)
            )
            if fallback:
                value = self.add(ir.Fallback(value, self.lower(fallback), span))
            if fallback or variable is None:
                self.bind(pattern, value)
            if variable and any(child.type in _MAKES_A_FIELD for child in node.children):
                self.store(text(pattern), self.read(variable, span))
            self.decorators(node)

    def annotation(self, holder: Node) -> NodeId | None:
        """Only a type that may be a class says anything: one that is declared or imported."""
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

    def named(self, node: Node, name: str, this: Variable | None = None) -> NodeId:
        """A value. A function takes the name that it is given, for traces."""
        function = bare(node)
        if function.type in FUNCTIONS and not function.child_by_field_name("name"):
            # One that takes nothing is left nameless: that marks it as a supplier of a value.
            return self.function(function, name if parameters_of(function) else "", this=this)
        return self.lower(node)

    # Objects

    def on_object(self, node: Node) -> NodeId:
        """In its methods, `this` is a variable that holds the object."""
        this = self.scopes.fresh("this") if b"this" in (node.text or b"") else None
        entries = tuple([self._entry(part, this) for part in parts(node)])
        mapping = self.add(ir.Mapping(entries, self.at(node)))
        if this and this in self.used:
            self.assign(this, mapping, self.at(node))
        return mapping

    def _entry(self, part: Node, this: Variable | None) -> tuple[NodeId | None, NodeId]:
        if part.type == "spread_element":
            return None, self.lower(part)
        if part.type == "pair":
            key = self.key(field(part, "key"))
            return key, self.named(field(part, "value"), self.plain_name(key) or "", this)
        if part.type != "method_definition":
            return self.key(part), self.lower(part)
        key = self.key(field(part, "name"))
        method = self.function(part, self.plain_name(key) or "", this=this)
        if has_keyword(part, "get"):
            return key, self.add(ir.Call(method, (), (), None, self.at(part)))
        return (self.opaque() if has_keyword(part, "set") else key), method

    # Classes

    def on_class(self, node: Node) -> NodeId:
        self.decorators(node)
        heritage = next((part for part in parts(node) if part.type == "class_heritage"), None)
        bases = [
            self.lower(part.child_by_field_name("value") or part)
            for part in (parts(heritage) if heritage else ())
            if part.type != "implements_clause"
        ]
        members = [member for part in parts(field(node, "body")) for member in self._member(part)]
        return self.class_of(node, bases, members)

    def _member(self, node: Node) -> Iterator[Member]:
        self.decorators(node)
        is_static = has_keyword(node, "static")
        name = node.child_by_field_name("name") or node.child_by_field_name("property")
        method: Role = "classmethod" if is_static else "method"
        if node.type == "decorator":
            self.lower(node)
        elif node.type == "class_static_block":
            yield Member("", field(node, "body"), None, is_static=True)
        elif name is None:
            return
        elif node.type == "method_definition":
            known = self.plain_name(self.key(name)) or text(name)
            if has_keyword(node, "set"):
                known = f"set {known}"
            yield Member(known, node, "property" if has_keyword(node, "get") else method)
        elif node.type in _FIELDS and (value := node.child_by_field_name("value")):
            value = bare(value)
            yield Member(text(name), value, method if value.type in FUNCTIONS else None, is_static)

    def class_of(self, node: Node, bases: Sequence[NodeId], members: Sequence[Member]) -> NodeId:
        """Fields are set by the constructor, so a class that has them is given one."""
        name = node.child_by_field_name("name")
        span, own = self.at(name or node), self.scopes.fresh("this")
        fields = [each for each in members if each.role is None and not each.is_static]

        def set_fields() -> None:
            for each in fields:
                binding = ir.Binding(each.name, self.lower(each.value), None, self.at(each.value))
                self.graph.store(each.name, self.add(binding))

        header = ir.Class(text(name) if name else "", tuple(bases), (), (), (), False, span)
        with self.graph.class_body(header) as body, self.scopes.block():
            self.scopes.alias("this", own)
            values = []
            for each in members:
                if each.role:
                    prologue = set_fields if each.name == INITIALISER else None
                    method = self.function(each.value, each.name, each.role, prologue=prologue)
                    values.append((each.name, method))
                elif each.is_static:
                    values.append((each.name, self.lower(each.value)))
            if fields and INITIALISER not in dict(values):
                values.append((INITIALISER, self._implicit_constructor(node, set_fields)))
            # Only now, because a member's name is not in scope in the class's body.
            for member, value in values:
                self.graph.assign(member, value, span)
        if own in self.used:
            self.assign(own, body.node, span)
        return body.node

    def _implicit_constructor(self, node: Node, set_fields: Callable[[], None]) -> NodeId:
        span = self.at(node)
        with self._opened(node, INITIALISER, "method") as body:
            given = self.graph.parameter(ir.Parameter("arguments", "rest", None, None, span))
            inherited = self.add(ir.Attribute(self.on_super(node), INITIALISER, span))
            self.add(ir.Call(inherited, (self.add(ir.Spread(given, span)),), (), None, span))
            set_fields()
        return body.node
