"""Lowers assignments, deletions and imports."""

import libcst as cst
from libcst.helpers import get_full_name_for_node

from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.outline import EVERYTHING, Imported
from portlint.languages.python.conventions import plain_import
from portlint.languages.python.lower.expressions import OPERATORS, Bind, identifier, normalised
from portlint.languages.python.lower.mutations import Mutations
from portlint.languages.python.lower.positions import Positions


class Assignments(Mutations):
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
        before, more = self.expression(node.target), self.expression(node.value)
        operator = OPERATORS.get(type(node.operator).__name__.removesuffix("Assign"), "other")
        span = self.at(node.target)
        if operator in ("+", "|") and type(self.graph.nodes[more]) not in (
            ir.Constant,
            ir.Template,
        ):
            # `+=` and `|=` mutate a list, set or mapping in place, so its aliases see the change.
            extended = self.add(ir.Changed(before, "extend", None, more, span))
            if operator == "|" and not isinstance(node.target, cst.Name):
                self.bind(node.target, extended)
                return
        value = self.add(ir.Operation(operator, (before, more), span))
        self.bind(node.target, value)

    def bind(self, target: cst.BaseExpression, value: NodeId, bind: Bind | None = None) -> None:
        span = self.at(target)
        if isinstance(target, cst.Name):
            (bind or self.graph.assign)(identifier(target), value, span)
        elif isinstance(target, (cst.Tuple, cst.List)):
            self._unpack(target, value, bind)
        elif isinstance(target, cst.Subscript):
            self._assign_item(target, value)
        elif isinstance(target, cst.Attribute):
            base = self.expression(target.value)
            self.set_attribute(target.value, base, identifier(target.attr), value, span)

    def _unpack(self, target: cst.Tuple | cst.List, value: NodeId, bind: Bind | None) -> None:
        source, span, offset = self.graph.nodes[value], self.at(target), 0
        for index, element in enumerate(target.elements):
            if isinstance(element, cst.StarredElement):
                offset = len(target.elements)
                part = self.add(ir.Sequence((self.add(ir.Element(value, span)),), False, span))
            elif not offset and _is_literal_of_length(
                source, self.graph.nodes, len(target.elements)
            ):
                assert isinstance(source, ir.Sequence)
                part = source.items[index]
            else:
                part = self.add(ir.Item(value, self.constant(index - offset), span))
            self.bind(element.value, part, bind)

    def _assign_item(self, target: cst.Subscript, value: NodeId) -> None:
        base, key = self.expression(target.value), self.key(target)
        if isinstance(target.slice[0].slice, cst.Slice):
            self.change(target.value, base, ("extend", None, value), self.removal_or_reordering())
        else:
            self.change(target.value, base, ("item", key, value))

    def expression_statement(self, node: cst.Expr) -> None:
        if not isinstance(node.value, (cst.SimpleString, cst.Ellipsis)):
            self.expression(node.value)

    def deletion(self, node: cst.Del) -> None:
        self._delete(node.target)

    def _delete(self, target: cst.BaseExpression) -> None:
        if isinstance(target, (cst.Tuple, cst.List)):
            for element in target.elements:
                self._delete(element.value)
        elif isinstance(target, cst.Subscript):
            base = self.expression(target.value)
            self.change(target.value, base, self.removal_or_reordering(self.key(target)))
        elif isinstance(target, cst.Attribute):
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
        member = imported.member and normalised(imported.member)
        value = self.add(ir.Import(normalised(imported.module), member, span))
        self.graph.assign(normalised(imported.local), value, span)


def _is_literal_of_length(node: ir.Node, nodes: list[ir.Node], length: int) -> bool:
    return (
        isinstance(node, ir.Sequence)
        and node.exact
        and len(node.items) == length
        and not any(isinstance(nodes[item], ir.Spread) for item in node.items)
    )
