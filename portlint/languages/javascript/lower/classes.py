"""Lowers classes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.graph import Role
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.conventions import INITIALISER
from portlint.languages.javascript.lower.definitions import Definitions, injects
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    has_keyword,
    parts,
    text,
)

_FIELDS = ("field_definition", "public_field_definition")


class Member(NamedTuple):
    name: str
    value: Node
    """The method. If `role` is None: a field's value, an injected field or a static block."""
    role: Role | None
    is_static: bool = False


class Classes(Definitions):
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
        is_injected = node.type in _FIELDS and any(map(injects, node.children))
        if not is_injected:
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
            yield Member(known, node, "property" if has_keyword(node, "get") else method, is_static)
        elif is_injected:
            yield Member(text(name), node, None)
        elif node.type in _FIELDS and (value := node.child_by_field_name("value")):
            value = bare(value)
            yield Member(text(name), value, method if value.type in FUNCTIONS else None, is_static)

    def class_of(self, node: Node, bases: Sequence[NodeId], members: Sequence[Member]) -> NodeId:
        """Builds a class. Its constructor sets the fields, so one is made up if it is missing."""
        name = node.child_by_field_name("name")
        span, own = self.at(name or node), self.scopes.fresh("this")
        fields = [each for each in members if each.role is None and not each.is_static]

        def set_fields() -> None:
            for each in fields:
                if each.value.type in _FIELDS:
                    value = self.injected(each.value, self.opaque())
                    kind = self.annotation(each.value)
                else:
                    value, kind = self.lower(each.value), None
                binding = ir.Binding(each.name, value, kind, self.at(each.value), True)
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
            # Bind the members last, because their names are not in scope inside the class's body.
            for member, value in values:
                self.graph.assign(member, value, span)
        if own in self.used:
            self.assign(own, body.node, span)
        return body.node

    def _implicit_constructor(self, node: Node, set_fields: Callable[[], None]) -> NodeId:
        span = self.at(node)
        with self.function_scope(node, INITIALISER, "method") as body:
            given = self.graph.parameter(ir.Parameter("arguments", "rest", None, None, span))
            inherited = self.add(ir.Attribute(self.on_super(node), INITIALISER, span))
            self.add(ir.Call(inherited, (self.add(ir.Spread(given, span)),), (), None, span))
            set_fields()
        return body.node
