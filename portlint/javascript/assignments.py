"""Lowers assignments, destructuring and mutation."""

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import Change, NodeId
from portlint.ir.spans import Span
from portlint.javascript.conventions import export_variable
from portlint.javascript.expressions import Expressions
from portlint.javascript.scopes import Variable, source_name
from portlint.javascript.syntax import bare, field, parts, text

_NAMES = ("identifier", "shorthand_property_identifier_pattern", "type_identifier")
_DEEPEST_MUTATION = 2
"""`a.b.c = x` changes `a`; a longer chain rarely ends in anything that is known."""


class Assignments(Expressions):
    def on_assignment_expression(self, node: Node) -> NodeId:
        value = self.lower(field(node, "right"))
        self.bind(field(node, "left"), value)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> NodeId:
        target, operator = field(node, "left"), field(node, "operator").type[:-1]
        value = self.binary(operator, self.lower(target), field(node, "right"), node)
        self.bind(target, value)
        return value

    def on_update_expression(self, node: Node) -> NodeId:
        target = field(node, "argument")
        value = self.operation("other", (self.lower(target),), node)
        self.bind(target, value)
        return value

    def assign(self, variable: Variable, value: NodeId, span: Span) -> None:
        self.used.add(variable)
        if variable.body is self.graph.body:
            self.graph.assign(variable.key, value, span)
        else:
            binding = self.add(ir.Binding(source_name(variable.key), value, None, span))
            self.graph.mutate(variable.key, binding)
            self.graph.assign_later(variable.body, variable.key, binding)

    def export(self, name: str, value: NodeId, span: Span) -> None:
        self.assign(Variable(export_variable(name), self.whole_export.body), value, span)

    def bind(self, target: Node, value: NodeId) -> None:
        target = bare(target)
        kind, span = target.type, self.at(target)
        if kind in _NAMES:
            # Assigning to a name that nothing declares makes a global.
            name = text(target)
            self.assign(
                self.scopes.find(name) or Variable(name, self.whole_export.body), value, span
            )
        elif kind == "object_pattern":
            for part in parts(target):
                self._bind_property(part, value)
        elif kind == "array_pattern":
            self._bind_elements(target, value)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.given(field(target, "right"))
            self.bind(field(target, "left"), self.add(ir.Fallback(value, default, span)))
        elif kind == "subscript_expression":
            base = self.lower(field(target, "object"))
            self._set(base, self.lower(field(target, "index")), value, span)
        elif kind == "member_expression":
            if variable := self.variable_of(target):
                self.assign(variable, value, span)
            else:
                base = self.lower(field(target, "object"))
                self._set(base, self.key(field(target, "property")), value, span)

    def given(self, node: Node) -> NodeId:
        """An argument or a default. An object written there has no keys but those in sight."""
        value = self.lower(node)
        mapping = self.graph.nodes[value]
        if isinstance(mapping, ir.Mapping) and bare(node).type == "object":
            # With no entry at all it would be false, as it is in Python.
            entries = mapping.entries or ((None, self.constant(None)),)
            self.graph.nodes[value] = mapping._replace(entries=entries, sealed=True)
        return value

    def _bind_property(self, part: Node, whole: NodeId) -> None:
        span = self.at(part)
        if part.type == "rest_pattern":
            copy = ir.Mapping(((None, self.add(ir.Spread(whole, span))),), span)
            self.bind(parts(part)[0], self.add(copy))
            return
        name, target = part, part
        if part.type == "pair_pattern":
            name, target = field(part, "key"), field(part, "value")
        elif part.type == "object_assignment_pattern":
            name = field(part, "left")
        self.bind(target, self.member(whole, self.key(name), self.at(name)))

    def member(self, whole: NodeId, key: NodeId, span: Span) -> NodeId:
        """Destructuring a `require` imports names; it does not use them."""
        source, name = self.graph.nodes[whole], self.plain_name(key)
        if isinstance(source, ir.Import) and source.member is None and name:
            return self.add(ir.Import(source.module, name, span))
        return self.item(whole, key, span)

    def _bind_elements(self, pattern: Node, whole: NodeId) -> None:
        position = 0
        for part in pattern.children:
            span = self.at(part)
            if part.type == ",":
                position += 1
            elif part.type == "rest_pattern":
                rest = ir.Sequence((self.add(ir.Element(whole, span)),), False, span)
                self.bind(parts(part)[0], self.add(rest))
            elif part.is_named and not part.is_extra:
                self.bind(part, self.add(ir.Item(whole, self.constant(position), span)))

    def _set(self, base: NodeId, key: NodeId, value: NodeId, span: Span) -> None:
        name = self.plain_name(key)
        if name and self.is_this(base):
            self.store(name, self.add(ir.Binding(name, value, None, span)))
            return
        if name and self.reads.get(base) is self.whole_export:
            self.export(name, value, span)  # The module's value may be a class, which keeps none.
        self.change(base, "attribute" if name else "item", key, value, span)

    def store(self, name: str, value: NodeId) -> None:
        """Sets `this.name`, from a method or from a function inside one."""
        this = self.scopes.find("this")
        if self.graph.body.receiver is not None:
            self.graph.store(name, value)
        elif this and this.is_receiver:
            self.graph.store_later(this.body, name, value)

    def change(
        self, base: NodeId, how: Change, key: NodeId | None, value: NodeId, span: Span
    ) -> NodeId:
        """Records a mutation, and that whatever held `base` now holds its result."""
        result = changed = self.add(ir.Changed(base, how, key, value, span))
        for _ in range(_DEEPEST_MUTATION):
            holder = self.graph.nodes[base]
            if base in self.own_fields:
                self.store(self.own_fields[base], changed)
            elif base in self.reads and not self.is_this(base):
                self.graph.mutate(self.reads[base].key, changed)
            elif isinstance(holder, ir.Attribute):
                base, name = holder.base, self.constant(holder.name)
                if base in self.reads or base in self.own_fields:
                    changed = self.add(ir.Changed(base, "attribute", name, changed, span))
                    continue
            break
        return result
