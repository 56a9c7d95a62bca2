"""Lowers assignments, destructuring and mutation."""

from abc import abstractmethod

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import Change, NodeId
from portlint.ir.spans import Span
from portlint.languages.javascript.conventions import GLOBAL_SCHEME, export_variable
from portlint.languages.javascript.lower.expressions import Expressions
from portlint.languages.javascript.lower.scopes import ScopedVariable, source_name
from portlint.languages.javascript.syntax import bare, field, parts, text

_NAMES = ("identifier", "shorthand_property_identifier_pattern", "type_identifier")


class Assignments(Expressions):
    def on_assignment_expression(self, node: Node) -> NodeId:
        target, right = field(node, "left"), field(node, "right")
        value = self.assigned_value(target, right)
        if right.type == "call_expression" and text(right) == f"{text(target)}.bind(this)":
            return value  # `this.f = this.f.bind(this)` changes nothing: methods count as bound.
        self.bind(target, value)
        self.note_alias(target, right)
        return value

    @abstractmethod
    def assigned_value(self, target: Node, value: Node) -> NodeId: ...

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

    def assign(self, variable: ScopedVariable, value: NodeId, span: Span) -> None:
        self.used.add(variable)
        if variable.body is self.graph.body:
            self.graph.assign(variable.key, value, span)
        else:
            binding = self.add(ir.Binding(source_name(variable.key), value, None, span))
            self.graph.mutate(variable.key, binding)
            self.graph.assign_outer(variable.body, variable.key, binding)

    def export(self, name: str, value: NodeId, span: Span) -> None:
        self.assign(ScopedVariable(export_variable(name), self.whole_export.body), value, span)

    def bind(self, target: Node, value: NodeId) -> None:
        target = bare(target)
        kind, span = target.type, self.at(target)
        if kind in _NAMES:
            # Assigning to a name that nothing declares makes a global.
            name = text(target)
            self.assign(
                self.scopes.find(name) or ScopedVariable(name, self.whole_export.body), value, span
            )
        elif kind == "object_pattern":
            for part in parts(target):
                self._bind_property(part, value)
        elif kind == "array_pattern":
            self._bind_elements(target, value)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.lower_argument(field(target, "right"))
            self.bind(field(target, "left"), self.add(ir.Fallback(value, default, span, True)))
        elif kind == "subscript_expression":
            base = self.lower(field(target, "object"))
            self.set_member(base, self.lower(field(target, "index")), value, span)
        elif kind == "member_expression":
            if variable := self.variable_of(target):
                self.assign(variable, value, span)
            else:
                base = self.lower(field(target, "object"))
                self.set_member(base, self.key(field(target, "property")), value, span)

    def lower_argument(self, node: Node) -> NodeId:
        """Lowers an argument or a default. An object literal there has only the keys it shows."""
        value = self.lower(node)
        mapping = self.graph.nodes[value]
        if isinstance(mapping, ir.Mapping) and bare(node).type == "object":
            # Add a dummy entry: the evaluator takes an empty mapping for falsy, but `{}` is truthy.
            entries = mapping.entries or ((None, self.constant(None)),)
            self.graph.nodes[value] = mapping._replace(entries=entries, sealed=True)
        return value

    def _bind_property(self, part: Node, whole: NodeId) -> None:
        span = self.at(part)
        if part.type == "rest_pattern":
            here = self.add(ir.Local("…", whole, span))
            copy = ir.Mapping(((None, self.add(ir.Spread(here, span))),), span)
            self.bind(parts(part)[0], self.add(copy))
            return
        name, target = part, part
        if part.type == "pair_pattern":
            name, target = field(part, "key"), field(part, "value")
        elif part.type == "object_assignment_pattern":
            name = field(part, "left")
        key, span = self.key(name), self.at(name)
        member, module = self.plain_name(key), self._module_behind(whole)
        # `const { a } = require("m")` is an import of `a`, not a use of it.
        if module and member and target.type in _NAMES:
            self.bind(target, self.add(ir.Import(module, member, span)))
            # The module may export `process.env`, so read the key as well.
            if module.startswith(".") and member.isupper():
                self.item(whole, key, span)
        else:
            self.bind(target, self.item(whole, key, span))

    def _module_behind(self, value: NodeId) -> str | None:
        node = self.graph.nodes[value]
        if isinstance(node, ir.Import):
            return node.module if node.member is None else None
        name = self.globals.get(value)
        return GLOBAL_SCHEME + name if name else None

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

    def set_member(self, base: NodeId, key: NodeId, value: NodeId, span: Span) -> None:
        name = self.plain_name(key)
        if name and self.is_this(base):
            self.store(name, self.add(ir.Binding(name, value, None, span, is_field=True)))
            return
        if name and self.reads.get(base) in self.export_aliases:
            # Export it by name too: `module.exports` may be a class, which does not keep stores.
            self.export(name, value, span)
        self.change(base, "attribute" if name else "item", key, value, span)

    def store(self, name: str, value: NodeId) -> None:
        """Sets `this.name`, from a method or from a function inside one."""
        this = self.scopes.find("this")
        if self.graph.body.receiver is not None:
            self.graph.store(name, value)
        elif this and this.is_receiver:
            self.graph.store_outer(this.body, name, value)

    def change(
        self, base: NodeId, how: Change, key: NodeId | None, value: NodeId, span: Span
    ) -> NodeId:
        """Records a mutation, and makes the variable or field that `base` reads hold the result."""
        changed = self.add(ir.Changed(base, how, key, value, span))
        if base in self.own_fields:
            self.store(self.own_fields[base], changed)
        elif base in self.reads and not self.is_this(base):
            self._mutate(self.reads[base], changed)
        return changed

    def _mutate(self, variable: ScopedVariable, changed: NodeId) -> None:
        is_shared = variable in self.export_aliases
        for each in self.export_aliases if is_shared else [variable]:
            if each.body is self.graph.body:
                self.graph.mutate(each.key, changed)
            else:
                self.graph.mutate_outer(each.body, each.key, changed)

    def note_alias(self, target: Node, value: Node) -> None:
        """After `api = module.exports`, or the reverse, a change to one is a change to both."""
        if self.graph.body is not self.whole_export.body:
            return
        sides = [bare(target), value := bare(value)]
        while value.type == "assignment_expression":
            sides += [field(value, "left"), value := bare(field(value, "right"))]
        named = (side for side in sides if side.type in ("identifier", "member_expression"))
        variables = [variable for side in named if (variable := self.variable_of(side))]
        if self.whole_export in variables:
            self.export_aliases.update(dict.fromkeys(variables))
