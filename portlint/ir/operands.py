"""Which nodes each node consumes."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from portlint.ir import nodes as ir
from portlint.ir.graph import Graph
from portlint.ir.nodes import Node, NodeId

_OPERANDS: dict[type, Callable[[Any], Sequence[NodeId | None]]] = {
    ir.Template: lambda node: node.parts,
    ir.Local: lambda node: (node.target,),
    ir.Binding: lambda node: (node.value, node.annotation),
    ir.Annotation: lambda node: (*node.types, *node.extras, node.container),
    ir.Parameter: lambda node: (node.default, node.annotation),
    ir.Super: lambda node: (node.receiver,),
    ir.Attribute: lambda node: (node.base,),
    ir.Item: lambda node: (node.base, node.key),
    ir.Call: lambda node: (node.callee, *node.arguments, *map(itemgetter(1), node.keywords)),
    ir.Operation: lambda node: node.operands,
    ir.Sequence: lambda node: node.items,
    ir.Mapping: lambda node: [part for entry in node.entries for part in entry],
    ir.Spread: lambda node: (node.value,),
    ir.Element: lambda node: (node.iterable,),
    ir.Entered: lambda node: (node.manager,),
    ir.Changed: lambda node: (node.base, node.key, node.value),
    ir.Either: lambda node: node.options,
    ir.Fallback: lambda node: (node.first, node.second),
    ir.Guarded: lambda node: (node.value,),
    ir.Loop: lambda node: (node.entry, *node.carried),
    ir.Class: lambda node: node.bases,
}


def operands(node: Node) -> Sequence[NodeId]:
    """The nodes whose values flow into this one."""
    read = _OPERANDS.get(type(node))
    found: Any = read(node) if read else ()
    return [each for each in found if each is not None] if None in found else found


def arguments_of(call: Node) -> list[NodeId]:
    """Positional and keyword arguments alike."""
    return list(operands(call)[1:]) if type(call) is ir.Call else []


def inputs_of(nodes: list[Node], *starts: NodeId) -> Iterator[Node]:
    """These nodes, and all that they are computed from."""
    reached, seen = list(starts), set(starts)
    for node in map(nodes.__getitem__, reached):
        yield node
        reached += (fresh := set(operands(node)) - seen)
        seen |= fresh


def alternatives(nodes: list[Node], start: NodeId, *, to_origin: bool = False) -> list[NodeId]:
    """What a node may stand for, looking through names and branches.

    `to_origin` also looks back through loops and mutations, to where the variable began.
    """
    found: list[NodeId] = []
    seen: set[NodeId] = set()
    stack = [start]
    while stack:
        current = stack.pop()
        if current in seen:
            continue
        seen.add(current)
        node = nodes[current]
        if isinstance(node, ir.Binding) and node.value is not None:
            stack.append(node.value)
        elif isinstance(node, (ir.Local, ir.Either, ir.Guarded)):
            stack.extend(reversed(operands(node)))
        elif to_origin and isinstance(node, ir.Loop):
            stack.append(node.entry)
        elif to_origin and isinstance(node, ir.Changed):
            stack.append(node.base)
        else:
            found.append(current)
    return found


def spelling(nodes: list[Node], node_id: NodeId) -> str:
    """A chain of names as the source writes it, with `…` for any other part."""
    parts: list[str] = []
    while True:
        node = nodes[node_id]
        if isinstance(node, ir.Attribute):
            parts.append("." + node.name)
            node_id = node.base
        elif isinstance(node, (ir.Call, ir.Item)):
            parts.append("()" if isinstance(node, ir.Call) else "[…]")
            node_id = node.callee if isinstance(node, ir.Call) else node.base
        else:
            head = "super()" if isinstance(node, ir.Super) else getattr(node, "name", "…")
            return head + "".join(reversed(parts))


def enclosing_text(graph: Graph, node_id: NodeId) -> NodeId:
    """The largest expression that builds text out of this node."""
    while len(users := graph.users[node_id]) == 1:
        user = graph.nodes[users[0]]
        builds = isinstance(user, ir.Template) or (
            isinstance(user, ir.Operation) and user.operator in ("+", "%")
        )
        call_id = users[0] if builds else _text_method(graph, users[0])
        if call_id is None:
            break
        node_id = call_id
    return node_id


def _text_method(graph: Graph, node_id: NodeId) -> NodeId | None:
    """The call in `"…".format(…)`, or in `"…".join([…])`."""
    node = graph.nodes[node_id]
    for user in graph.users[node_id]:
        if isinstance(call := graph.nodes[user], ir.Call):
            method = getattr(graph.nodes[call.callee], "name", "")
            if (method, type(node)) in (("format", ir.Attribute), ("join", ir.Sequence)):
                return user
    return None


def holders_of(graph: Graph, start: NodeId) -> list[NodeId]:
    """The nodes that may stand for the same object as this one."""
    reached, seen = [start], {start}
    kinds = (ir.Binding, ir.Local, ir.Either, ir.Guarded, ir.Loop, ir.Changed)
    for holder in reached:
        for user in graph.users[holder]:
            if isinstance(graph.nodes[user], kinds) and user not in seen:
                seen.add(user)
                reached.append(user)
    return reached
