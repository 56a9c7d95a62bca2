"""Tells the project's decorators that do more than pass calls on."""

from collections.abc import Iterator

from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.mutations import holders_of
from portlint.analysis.values.atoms import Function
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, operands


def registers(decorator: Function) -> bool:
    """Whether it puts what it decorates in a container, from which anything may call it."""
    return any(
        type(user) in (ir.Sequence, ir.Mapping)
        or (type(user) is ir.Changed and user.value == holder != user.base)
        for holder, user in _uses_of_the_decorated(decorator)
    )


def adds_arguments(decorator: Function) -> bool:
    """Whether it calls what it decorates with a text, or with what its maker was given."""
    code = decorator.frame.code
    for holder, user in _uses_of_the_decorated(decorator):
        is_called = type(user) is ir.Call and user.callee == holder
        pending = [each for each in operands(user) if each != holder] if is_called else []
        for given in pending:
            for origin in alternatives(code.nodes, given):
                node = code.nodes[origin]
                if isinstance(node, (ir.Spread, ir.Changed)) and node.value not in pending:
                    pending.append(node.value)
                elif type(getattr(node, "value", None)) is str or (
                    type(node) is ir.Parameter
                    and code.scope_of[origin] == code.scope_of[decorator.node]
                ):
                    return True
    return False


def _uses_of_the_decorated(decorator: Function) -> Iterator[tuple[NodeId, ir.Node]]:
    graph, first = decorator.frame.code.graph, int(decorator.receiver is not None)
    for parameter in scope_of(decorator).parameters[first : first + 1]:
        for holder in holders_of(graph, parameter):
            yield from ((holder, graph.nodes[user]) for user in graph.users[holder])
