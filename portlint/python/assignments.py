"""Lowers assignments, imports and the method calls that fill a container."""

import libcst as cst
from libcst.helpers import get_full_name_for_node

from portlint.ir import nodes as ir
from portlint.ir.nodes import Change, NodeId
from portlint.ir.outline import EVERYTHING, Imported
from portlint.python.conventions import MUTATORS, plain_import
from portlint.python.definitions import Definitions
from portlint.python.expressions import OPERATORS, Bind, identifier
from portlint.python.positions import Positions


class Assignments(Definitions):
    def __init__(self, positions: Positions, is_method: bool) -> None:
        super().__init__(positions, is_method)
        self.star_imports: list[Imported] = []

    def assignment(self, node: cst.Assign) -> None:
        value = self.expression(node.value)
        for target in node.targets:
            self.bind(target.target, value)

    def annotated_assignment(self, node: cst.AnnAssign) -> None:
        value = self.expression(node.value) if node.value else None
        annotation, span = self.annotation(node.annotation.annotation), self.at(node.target)
        if isinstance(node.target, cst.Name):
            self.graph.assign(identifier(node.target), value, span, annotation)
        elif value is not None:
            self.bind(node.target, self.add(ir.Binding("", value, annotation, span)))

    def augmented_assignment(self, node: cst.AugAssign) -> None:
        operands = (self.expression(node.target), self.expression(node.value))
        operator = OPERATORS.get(type(node.operator).__name__.removesuffix("Assign"), "other")
        span = self.at(node.target)
        if operator == "|" and not isinstance(node.target, cst.Name):
            value = self.add(ir.Changed(operands[0], "extend", None, operands[1], span))
        else:
            value = self.add(ir.Operation(operator, operands, span))
        self.bind(node.target, value)

    def bind(self, target: cst.BaseExpression, value: NodeId, bind: Bind | None = None) -> None:
        span = self.at(target)
        if isinstance(target, cst.Name):
            (bind or self.graph.assign)(identifier(target), value, span)
        elif isinstance(target, cst.Tuple | cst.List):
            self._unpack(target, value, bind)
        elif isinstance(target, cst.Subscript):
            self._change(
                target.value, self.expression(target.value), "item", self.key(target), value
            )
        elif isinstance(target, cst.Attribute):
            base, name = self.expression(target.value), identifier(target.attr)
            if self.graph.is_receiver(base):
                self.graph.store(name, self.add(ir.Binding(name, value, None, span)))
            else:
                self._change(target.value, base, "attribute", self.constant(name), value)

    def _unpack(self, target: cst.Tuple | cst.List, value: NodeId, bind: Bind | None) -> None:
        source, span, offset = self.graph.nodes[value], self.at(target), 0
        for index, element in enumerate(target.elements):
            if isinstance(element, cst.StarredElement):
                offset = len(target.elements)
                part = self.add(ir.Sequence((self.add(ir.Element(value, span)),), False, span))
            elif not offset and _is_display_of(source, self.graph.nodes, len(target.elements)):
                assert isinstance(source, ir.Sequence)
                part = source.items[index]
            else:
                part = self.add(ir.Item(value, self.constant(index - offset), span))
            self.bind(element.value, part, bind)

    def _change(
        self,
        holder: cst.BaseExpression,
        base: NodeId,
        how: Change,
        key: NodeId | None,
        value: NodeId,
    ) -> None:
        """Records a mutation, and that the variable `holder` now holds its result."""
        changed = self.add(ir.Changed(base, how, key, value, self.at(holder)))
        if self.graph.is_receiver(base):
            return
        if isinstance(holder, cst.Name):
            self.graph.mutate(identifier(holder), changed)
        elif (
            isinstance(holder, cst.Attribute)
            and isinstance(holder.value, cst.Name)
            and self.graph.is_receiver(self.expression(holder.value))
        ):
            self.graph.store(identifier(holder.attr), changed)

    def expression_statement(self, node: cst.Expr) -> None:
        if isinstance(node.value, cst.SimpleString | cst.Ellipsis):
            return
        call = self.graph.nodes[self.expression(node.value)]
        if not (isinstance(call, ir.Call) and isinstance(node.value, cst.Call)):
            return
        method, callee = node.value.func, self.graph.nodes[call.callee]
        if isinstance(method, cst.Attribute) and isinstance(callee, ir.Attribute):
            if callee.name in MUTATORS and (change := self._mutation(callee.name, call)):
                self._change(method.value, callee.base, *change)

    def _mutation(self, method: str, call: ir.Call) -> tuple[Change, NodeId | None, NodeId] | None:
        match method, call.arguments:
            case ("add" | "append", [item]) | ("insert", [_, item]):
                return "append", None, item
            case "setdefault", [key, value]:
                return "item", key, value
            case "extend" | "update", [items] if not call.keywords:
                return "extend", None, items
            case "update", []:
                entries = tuple(
                    (None if name is None else self.constant(name), value)
                    for name, value in call.keywords
                )
                return "extend", None, self.add(ir.Mapping(entries, call.span))
        return None

    def deletion(self, node: cst.Del) -> None:
        listed = isinstance(node.target, cst.Tuple | cst.List)
        for target in [e.value for e in node.target.elements] if listed else [node.target]:  # type: ignore[attr-defined]
            if isinstance(target, cst.Subscript):
                self.key(target)
            if isinstance(target, cst.Subscript | cst.Attribute):
                self.expression(target.value)

    def import_(self, node: cst.Import) -> None:
        for alias in node.names:
            self._bind_import(plain_import(alias.evaluated_name, alias.evaluated_alias), alias)

    def import_from(self, node: cst.ImportFrom) -> None:
        module = "." * len(node.relative) + (
            (node.module and get_full_name_for_node(node.module)) or ""
        )
        if isinstance(node.names, cst.ImportStar):
            self.star_imports.append(Imported(EVERYTHING, module, EVERYTHING, module))
            return
        for alias in node.names:
            member = alias.evaluated_name
            self._bind_import(
                Imported(alias.evaluated_alias or member, module, member, module), alias
            )

    def _bind_import(self, imported: Imported, alias: cst.ImportAlias) -> None:
        span = self.at(alias)
        value = self.add(ir.Import(imported.module, imported.member, span))
        self.graph.assign(imported.local, value, span)


def _is_display_of(node: ir.Node, nodes: list[ir.Node], length: int) -> bool:
    return (
        isinstance(node, ir.Sequence)
        and node.exact
        and len(node.items) == length
        and not any(isinstance(nodes[item], ir.Spread) for item in node.items)
    )
