"""What one unit does with a node's value: a single step of a flow."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from portlint.analysis.index.program import Code
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, holders_of

Kind = Literal[
    "called", "receiver", "argument", "default", "fallback", "defaulted", "compared", "searched",
    "indexed", "key", "entry", "member", "bound", "text", "operand", "iterated", "spread",
    "returned", "supplied", "annotation", "base", "changed", "escaped",
]  # fmt: skip

ONLY_READ = frozenset(
    {"called", "compared", "searched", "indexed", "iterated", "key", "spread", "text"}
)
"""The uses that cannot change the value itself."""

_SAME_VALUE = (ir.Local, ir.Either, ir.Guarded, ir.Loop, ir.Entered, ir.Fallback)
_KIND_BY_USER: dict[type, Kind] = {
    ir.Template: "text",
    ir.Sequence: "member",
    ir.Spread: "spread",
    ir.Element: "iterated",
    ir.Annotation: "annotation",
    ir.Class: "base",
}


class NodeUse(NamedTuple):
    """One thing done with a value. `portlint.api.Use` is a view of it, and explains the kinds."""

    kind: Kind
    name: str
    user: NodeId
    """The node that does it. For a function's result, the function."""
    operand: NodeId
    """The node by which the user has the value."""
    read: NodeId
    """Where the source reads the value for this use."""


def uses_of(code: Code, start: NodeId) -> Iterator[NodeUse]:
    """The uses of a node. Variables, branches and loops leave a value as it is, and are skipped."""
    nodes, graph = code.nodes, code.graph
    reached, seen = [(start, start)], {start}
    for node_id, read in reached:
        for scope in code.scopes_returning.get(node_id, ()):
            kind: Kind = "returned" if scope.name or scope.parameters else "supplied"
            yield NodeUse(kind, scope.name, scope.definition or 0, node_id, read)
        for user in graph.users[node_id]:
            node = nodes[user]
            if isinstance(node, ir.Fallback) and node.first == node_id:
                yield NodeUse("defaulted", "", user, node_id, read)
            elif parameter := _stands_in_for(nodes, node, node_id):
                yield NodeUse("fallback", parameter, user, node_id, read)
            is_changed = type(node) is ir.Changed and node.base == node_id
            if (is_changed or isinstance(node, _SAME_VALUE)) and user not in seen:
                seen.add(user)
                reached.append((user, user if isinstance(node, ir.Local) else read))
            if not isinstance(node, _SAME_VALUE):
                yield use_by(code, node_id, user)._replace(read=read)


def use_by(code: Code, operand: NodeId, user: NodeId) -> NodeUse:
    return NodeUse(*_classify(code.nodes, code.nodes[user], operand), user, operand, operand)


def calls_of(code: Code, callee: NodeId) -> Iterator[NodeId]:
    """The calls whose callee is this very node."""
    for user in code.graph.users[callee]:
        if isinstance(node := code.nodes[user], ir.Call) and node.callee == callee:
            yield user


def is_called(code: Code, node: NodeId) -> bool:
    """At once, or by way of a variable of the same unit."""
    return any(
        getattr(code.nodes[user], "callee", None) == holder
        for holder in holders_of(code.graph, node)
        for user in code.graph.users[holder]
    )


def _stands_in_for(nodes: list[ir.Node], node: ir.Node, value: NodeId) -> str:
    """The parameter whose default the value is, as in `p or value` or `if p is None: p = value`."""
    if isinstance(node, ir.Fallback):
        others = [node.first]
    elif isinstance(node, ir.Either) and isinstance(nodes[value], ir.Guarded):
        others = [option for option in node.options if option != value]
    else:
        return ""
    for source in (nodes[each] for other in others for each in alternatives(nodes, other)):
        if isinstance(source, ir.Parameter) and source.style != "receiver":
            return source.name
    return ""


def _classify(nodes: list[ir.Node], node: ir.Node, value: NodeId) -> tuple[Kind, str]:
    match node:
        case ir.Call() if node.callee == value:
            return "called", ""
        case ir.Call():
            return "argument", next((k or "" for k, v in node.keywords if v == value), "")
        case ir.Attribute():
            return "receiver", node.name
        case ir.Item():
            return ("indexed", literal_at(nodes, node.key)) if node.base == value else ("key", "")
        case ir.Binding():
            return "bound" if node.value == value else "annotation", node.name
        case ir.Parameter():
            return "default" if node.default == value else "annotation", node.name
        case ir.Mapping():
            key = next((key for key, entry in node.entries if entry == value), -1)
            return ("key", "") if key == -1 else ("entry", literal_at(nodes, key))
        case ir.Changed() if node.base == value or node.change == "in_context_manager":
            return "changed", ""
        case ir.Changed() if node.key == value:
            return "key", ""
        case ir.Changed() if node.change == "extend":
            return "spread", ""
        case ir.Changed():
            return "member" if node.key is None else "entry", literal_at(nodes, node.key)
        case ir.Operation(operator="in") if node.operands[1] == value:
            return "searched", ""
        case ir.Operation(operator="in" | "==" | "!=" | "compare"):
            return "compared", ""
        case ir.Operation():
            return "text" if node.operator in ("+", "%", "format") else "operand", node.operator
    return _KIND_BY_USER.get(type(node), "operand"), ""


def literal_at(nodes: list[ir.Node], node_id: NodeId | None) -> str:
    """A constant as text; empty for anything else."""
    node = None if node_id is None else nodes[node_id]
    return str(node.value) if isinstance(node, ir.Constant) else ""
