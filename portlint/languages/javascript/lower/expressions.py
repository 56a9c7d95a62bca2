"""Lowers expressions. The method for a kind of node is `on_` and the kind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.builder import Builder
from portlint.ir.nodes import NodeId
from portlint.ir.spans import NOWHERE, Span
from portlint.languages.javascript.conventions import GLOBALS, IMPORT_META, WHOLE_EXPORT
from portlint.languages.javascript.lower.literals import number_value, unescape
from portlint.languages.javascript.lower.scopes import ScopedVariable, Scopes
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import TRANSPARENT, bare, field, member_parts, parts, text

DEEPEST = 1000
"""Levels of nesting, or links in a chain of calls and members."""
TOO_DEEP = f"the code is nested or chained more than {DEEPEST:,} deep"

_OPERATORS = {
    **dict.fromkeys(("==", "==="), "=="),
    **dict.fromkeys(("!=", "!=="), "!="),
    **dict.fromkeys(("<", "<=", ">", ">="), "compare"),
    **{operator: operator for operator in ("+", "|", "in")},
}
_MARKUP = {"jsx_element", "jsx_opening_element", "jsx_self_closing_element", "jsx_attribute"}
_TYPES = frozenset({"type_annotation", "type_arguments", "type_parameters"})


class Expressions:
    def __init__(self, source: SyntaxTree) -> None:
        self.source = source
        self.graph = Builder()
        self.scopes = Scopes(self.graph)
        self.add = self.graph.add
        self.at = source.span
        self.reads: dict[NodeId, ScopedVariable] = {}
        """The variable behind each plain read, so that `items.push(x)` can update `items`."""
        self.own_fields: dict[NodeId, str] = {}
        """The field behind each read of `this.name`, for the same purpose."""
        self.whole_export = self.scopes.reserved(WHOLE_EXPORT)
        self.export_aliases = {self.whole_export: None}
        self.globals: dict[NodeId, str] = {}
        """The reads of known globals."""
        self.used: set[ScopedVariable] = set()
        self.skipped: set[int] = set()
        """The tree-sitter ids of expressions to leave unlowered (see `Proxies.proxy`)."""
        self._depth = 0

    def lower(self, node: Node) -> NodeId:
        """Lowers a node and returns its value. For a statement, the result is meaningless."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise self.source.error(TOO_DEEP, node)
        if (kind := node.type) in TRANSPARENT:
            kind = (node := bare(node)).type
        if self.skipped and node.id in self.skipped:
            value: NodeId | None = self.opaque()
        else:
            value = getattr(self, "on_" + kind, self.unknown)(node)
        self._depth -= 1
        return 0 if value is None else value

    def unknown(self, node: Node) -> NodeId:
        """Gives an unknown for syntax that is not modelled, but still lowers its children."""
        for part in parts(node):
            if part.type not in _TYPES:
                self.lower(part)
        return self.opaque()

    def opaque(self) -> NodeId:
        return self.add(ir.Opaque())

    def constant(self, value: str | int | float | None, span: Span = NOWHERE) -> NodeId:
        return self.add(ir.Constant(value, span))

    def operation(self, operator: str, operands: Sequence[NodeId], node: Node) -> NodeId:
        return self.add(ir.Operation(operator, tuple(operands), self.at(node)))

    # Names

    def read(self, variable: ScopedVariable, span: Span) -> NodeId:
        self.used.add(variable)
        value = self.graph.read(variable.key, span)
        self.reads[value] = variable
        return value

    def variable_of(self, node: Node) -> ScopedVariable | None:
        """What a name, or `module.exports`, refers to."""
        if node.type == "member_expression":
            is_export = node.text == b"module.exports" and self.scopes.find("module") is None
            return self.whole_export if is_export else None
        name = text(node)
        return self.scopes.find(name) or (self.whole_export if name == "exports" else None)

    def module_of(self, node: Node) -> str | None:
        """The module that `name` or `name.member` was imported from."""
        member = member_parts(node := bare(node))
        variable = self.scopes.find(text(member[0] if member else node))
        held = variable and variable.body.history.get(variable.key)
        value = getattr(self.graph.nodes[held[0]], "value", None) if held else None
        source = self.graph.nodes[value] if isinstance(value, int) else None
        return source.module if isinstance(source, ir.Import) else None

    def on_identifier(self, node: Node) -> NodeId:
        name = text(node)
        if variable := self.scopes.find(name) or self.variable_of(node):
            return self.read(variable, self.at(node))
        value = self.graph.read(name, self.at(node))
        if name in GLOBALS:
            self.globals[value] = name
        return value

    on_shorthand_property_identifier = on_shorthand_property_identifier_pattern = on_identifier

    def on_this(self, node: Node) -> NodeId:
        variable = self.scopes.find("this")
        return self.read(variable, self.at(node)) if variable else self.opaque()

    def on_super(self, node: Node) -> NodeId:
        receiver = self.graph.body.receiver
        return (
            self.on_this(node) if receiver is None else self.add(ir.Super(receiver, self.at(node)))
        )

    def on_meta_property(self, node: Node) -> NodeId:
        is_import = text(node).startswith("import")
        return self.graph.read(IMPORT_META, self.at(node)) if is_import else self.opaque()

    # Literals

    def on_null(self, node: Node) -> NodeId:
        return self.constant(None, self.at(node))

    on_undefined = on_null

    def on_true(self, node: Node) -> NodeId:
        return self.constant(node.type == "true", self.at(node))

    on_false = on_true

    def on_number(self, node: Node) -> NodeId:
        value = number_value(text(node))
        return self.opaque() if value is None else self.constant(value, self.at(node))

    def on_string(self, node: Node) -> NodeId:
        return self.constant(unescape(text(node)[1:-1]), self.at(node))

    def on_regex(self, node: Node) -> NodeId:
        return self.opaque()

    def on_template_string(self, node: Node) -> NodeId:
        data, span, pieces, done = self.source.data, self.at(node), [], node.start_byte + 1
        for part in node.named_children:
            if part.type == "template_substitution":
                pieces.append(self.constant(unescape(data[done : part.start_byte].decode()), span))
                pieces.append(self.lower(parts(part)[0]))
                done = part.end_byte
        last = self.constant(unescape(data[done : node.end_byte - 1].decode()), span)
        return self.add(ir.Template((*pieces, last), span)) if pieces else last

    def on_array(self, node: Node) -> NodeId:
        return self.add(
            ir.Sequence(tuple([self.lower(p) for p in parts(node)]), True, self.at(node))
        )

    def on_spread_element(self, node: Node) -> NodeId:
        return self.add(ir.Spread(self.lower(parts(node)[0]), self.at(node)))

    def on_jsx_element(self, node: Node) -> NodeId:
        """Lowers only the `{…}` parts. The rest is markup, whose URLs only a browser follows."""
        pending = [node]
        while pending:
            part = pending.pop()
            if (kind := part.type) == "jsx_expression":
                for expression in parts(part):
                    self.lower(expression)
            elif kind in _MARKUP:
                pending += reversed(part.named_children)
        return self.opaque()

    on_jsx_self_closing_element = on_jsx_element

    # Members

    def attribute(self, base: NodeId, name: str, span: Span) -> NodeId:
        value = self.graph.attribute(base, name, span)
        if self.is_this(base):
            self.own_fields[value] = name
        return value

    def is_this(self, value: NodeId) -> bool:
        variable = self.reads.get(value)
        return variable is not None and variable.is_receiver

    def item(self, base: NodeId, key: NodeId, span: Span) -> NodeId:
        name = self.plain_name(key)
        return self.attribute(base, name, span) if name else self.add(ir.Item(base, key, span))

    def plain_name(self, key: NodeId) -> str | None:
        """The key, if it could have been written after a dot."""
        node = self.graph.nodes[key]
        name = node.value if isinstance(node, ir.Constant) else None
        return name if isinstance(name, str) and name.replace("#", "_").isidentifier() else None

    def key(self, node: Node) -> NodeId:
        """A property's name, in an object, a class or a pattern."""
        if node.type == "computed_property_name":
            return self.lower(parts(node)[0])
        if node.type in ("string", "number"):
            return self.lower(node)
        return self.constant(text(node), self.at(node))

    def on_member_expression(self, node: Node) -> NodeId:
        name = text(field(node, "property"))
        if name == "exports" and (variable := self.variable_of(node)):
            return self.read(variable, self.at(node))
        return self.attribute(self.lower(field(node, "object")), name, self.at(node))

    def on_subscript_expression(self, node: Node) -> NodeId:
        base = self.lower(field(node, "object"))
        return self.item(base, self.lower(field(node, "index")), self.at(node))

    # Operators

    def on_sequence_expression(self, node: Node) -> NodeId:
        return [self.lower(part) for part in parts(node)][-1]

    def on_unary_expression(self, node: Node) -> NodeId:
        operator, argument = field(node, "operator").type, bare(field(node, "argument"))
        if operator == "delete":
            for name in ("object", "index"):
                if part := argument.child_by_field_name(name):
                    self.lower(part)
            return self.opaque()
        value = self.lower(argument)
        if operator == "void":
            return self.constant(None)
        if operator == "+":
            return value
        return self.operation({"!": "not", "-": "negate"}.get(operator, "other"), (value,), node)

    def on_binary_expression(self, node: Node) -> NodeId:
        # `a + b + c` nests to the left. Flatten it, or a long chain would pass the depth limit.
        operator, left, rights = field(node, "operator").type, node, []
        while left.type == "binary_expression" and field(left, "operator").type == operator:
            rights.append(field(left, "right"))
            left = field(left, "left")
        value = self.lower(left)
        rights.reverse()
        if operator in ("+", "|"):
            return self.operation(operator, [value, *map(self.lower, rights)], node)
        for right in rights:
            value = self.binary(operator, value, right, node)
        return value

    def binary(self, operator: str, left: NodeId, right: Node, whole: Node) -> NodeId:
        if operator not in ("&&", "||", "??"):
            return self.operation(
                _OPERATORS.get(operator, "other"), (left, self.lower(right)), whole
            )
        with self.only_if(left, operator == "&&"):
            second = self.lower(right)
        if operator == "&&":
            return self.operation("and", (left, second), whole)
        return self.add(ir.Fallback(left, second, self.at(whole), operator == "??"))

    def on_ternary_expression(self, node: Node) -> NodeId:
        test, body, options = self.lower(field(node, "condition")), self.graph.body, []
        outer = body.guard
        for truth, branch in ((True, "consequence"), (False, "alternative")):
            with self.only_if(test, truth):
                value = self.lower(field(node, branch))
                options.append(value if body.guard == outer else self.graph.guarded(value))
        return self.add(ir.Either(tuple(options), self.at(node)))

    @contextmanager
    def only_if(self, test: NodeId, truth: bool) -> Iterator[None]:
        """Code that runs only if `test` has this truth."""
        graph, start = self.graph, self.graph.snapshot()
        with graph.branching():
            graph.assume(test, truth)
            yield
        if graph.body.values != start.values:
            graph.merge(start, [start, graph.snapshot()])
        graph.body.guard = start.guard

    def on_yield_expression(self, node: Node) -> NodeId:
        for part in parts(node):
            value = self.lower(part)
            if any(child.type == "*" for child in node.children):
                value = self.add(ir.Spread(value, self.at(node)))
            self.graph.body.yields.append(value)
        return self.opaque()
