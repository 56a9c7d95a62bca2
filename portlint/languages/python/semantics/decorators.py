"""Decorators that supply a function's arguments, as command-line libraries' options do."""

from collections.abc import Iterator

from portlint.ir import nodes as ir
from portlint.ir.graph import Graph
from portlint.ir.nodes import NodeId


def declared_default(graph: Graph, scope: int, parameter: str) -> NodeId | None:
    """The `x` of `@option("--out-dir", default=x)`, for the parameter `out_dir`."""
    for decorator in _decorators(graph, graph.scopes[scope].definition):
        default = dict(decorator.keywords).get("default")
        if default is None or isinstance(graph.nodes[default], ir.Function):
            continue
        for flag in map(graph.nodes.__getitem__, decorator.arguments):
            if isinstance(flag, ir.Constant) and _identifier(str(flag.value)) == parameter:
                return default
    return None


def constants(graph: Graph, definition: NodeId) -> list[object]:
    """The constants among the positional arguments of a function's decorators."""
    given = (graph.nodes[n] for each in _decorators(graph, definition) for n in each.arguments)
    return [node.value for node in given if isinstance(node, ir.Constant)]


def _decorators(graph: Graph, definition: NodeId | None) -> Iterator[ir.Call]:
    for user in () if definition is None else graph.users[definition]:
        application = graph.nodes[user]
        if isinstance(application, ir.Call) and application.decorating:
            decorator = graph.nodes[application.callee]
            if isinstance(decorator, ir.Call):
                yield decorator


def _identifier(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")
