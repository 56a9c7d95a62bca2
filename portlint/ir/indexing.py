"""Derives a graph's look-up tables from its nodes."""

from collections import defaultdict
from collections.abc import Iterator

from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.nodes import Node, NodeId
from portlint.ir.operands import alternatives, operands


def users_of(nodes: list[Node]) -> list[list[NodeId]]:
    users: list[list[NodeId]] = [[] for _ in nodes]
    for user, node in enumerate(nodes):
        for operand in operands(node):
            if not users[operand] or users[operand][-1] != user:
                users[operand].append(user)
    return users


def mentions_in(nodes: list[Node]) -> dict[str, list[NodeId]]:
    mentions: dict[str, list[NodeId]] = defaultdict(list)
    for node_id, node in enumerate(nodes):
        if type(node) is ir.Global:
            mentions[node.name].append(node_id)
        elif type(node) is ir.Attribute:
            for word in _attribute_words(nodes, node):
                mentions[word].append(node_id)
        elif type(node) in _KEYED:
            for key in _keys(nodes, node):
                if isinstance(key, str) and len(key) <= words.LONGEST_KEY:
                    mentions[words.key(key)].append(node_id)
            if type(node) is ir.Changed and node.change == "attribute" and node.key is not None:
                name, holder = (
                    getattr(nodes[node.key], "value", ""),
                    getattr(nodes[node.base], "name", ""),
                )
                for word in (words.attribute(name), words.member(holder, name)):
                    mentions[words.stored(word)].append(node_id)
            elif type(node) is ir.Changed and node.change == "extend":
                for name in _copied_keys(nodes, node.value):
                    mentions[words.stored(words.attribute(name))].append(node_id)
    return dict(mentions)


def landmarks_in(nodes: list[Node]) -> list[NodeId]:
    return [
        node_id
        for node_id, node in enumerate(nodes)
        if type(node) in _LANDMARKS or (type(node) is ir.Constant and isinstance(node.value, str))
    ]


_KEYED = (ir.Mapping, ir.Call, ir.Changed)
_LANDMARKS = (ir.Import, ir.Class, ir.Function)


def _attribute_words(nodes: list[Node], node: ir.Attribute) -> Iterator[str]:
    yield words.attribute(node.name)
    root = node.base
    while isinstance(link := nodes[root], ir.Attribute):
        root = link.base
    spelling = getattr(nodes[root], "name", None)
    for source in alternatives(nodes, root, to_origin=True):
        origin = nodes[source]
        # Skip `b.x` after a local `b = a`: an outline cannot see that alias, and the two must
        # agree.
        if isinstance(origin, ir.Import) or (type(origin) is ir.Global and origin.name == spelling):
            yield words.member(getattr(nodes[node.base], "name", ""), node.name)
            return
        is_receiver = isinstance(origin, ir.Parameter) and origin.style == "receiver"
        if root == node.base and (is_receiver or isinstance(origin, ir.Super)):
            yield words.own_attribute(node.name)
            return


def _copied_keys(nodes: list[Node], copies: NodeId) -> Iterator[str]:
    """The attributes that JavaScript's `Object.assign(target, { name })` sets."""
    spreads = (nodes[value] for key, value in getattr(nodes[copies], "entries", ()) if key is None)
    sources = (nodes[each.value] for each in spreads if type(each) is ir.Spread)
    keys = (key for each in sources if type(each) is ir.Mapping for key in _keys(nodes, each))
    return (key for key in keys if isinstance(key, str))


def _keys(nodes: list[Node], node: Node) -> Iterator[object]:
    if isinstance(node, ir.Call):
        yield from (keyword for keyword, _ in node.keywords)
        return
    keys: list[NodeId | None] = []
    if isinstance(node, ir.Mapping):
        keys = [key for key, _ in node.entries]
    elif isinstance(node, ir.Changed) and node.change in ("item", "default"):
        keys = [node.key]
    for key in keys:
        if key is not None and isinstance(constant := nodes[key], ir.Constant):
            yield constant.value
