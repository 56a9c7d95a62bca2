"""Tells the project's decorators that do more than pass calls on."""

from collections.abc import Iterator

from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.mutations import holders_of
from portlint.analysis.values.atoms import Function
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives


def registers(decorator: Function) -> bool:
    """Whether it puts what it decorates in a container, from which anything may call it."""
    return any(
        type(user) in (ir.Sequence, ir.Mapping)
        or (type(user) is ir.Changed and user.value == holder != user.base)
        for holder, user in _uses_of_the_decorated(decorator)
    )


def adds_arguments(decorator: Function) -> bool:
    """Whether it calls what it decorates with anything but its own wrapper's parameters."""
    code = decorator.frame.code
    for holder, user in _uses_of_the_decorated(decorator):
        if type(user) is ir.Call and user.callee == holder:
            for given in (*user.arguments, *(value for _, value in user.keywords)):
                node = code.nodes[given]
                for each in alternatives(
                    code.nodes, node.value if type(node) is ir.Spread else given
                ):
                    is_near = code.scope_of[each] == code.scope_of[holder]
                    if not (is_near and type(code.nodes[each]) is ir.Parameter):
                        return True
    return False


def _uses_of_the_decorated(decorator: Function) -> Iterator[tuple[NodeId, ir.Node]]:
    graph, first = decorator.frame.code.graph, int(decorator.receiver is not None)
    for parameter in scope_of(decorator).parameters[first : first + 1]:
        for holder in holders_of(graph, parameter):
            yield from ((holder, graph.nodes[user]) for user in graph.users[holder])
