"""Lowers a whole file to one graph."""

from typing import Any

from portlint.ir import nodes as ir
from portlint.ir.graph import Graph
from portlint.ir.outline import Imported
from portlint.ir.spans import NOWHERE
from portlint.languages.javascript.conventions import STAR_EXPORTS, WHOLE_EXPORT, export_variable
from portlint.languages.javascript.lower.scopes import SUFFIX_MARK, source_name
from portlint.languages.javascript.lower.statements import Statements
from portlint.languages.javascript.source import SyntaxTree

_NAMED = {ir.Global, ir.Local, ir.Binding, ir.Parameter}


def lower_file(source: SyntaxTree) -> tuple[Graph, list[Imported]]:
    """The graph, and every import in it."""
    lowering = Statements(source)
    builder = lowering.graph
    builder.assign(WHOLE_EXPORT, builder.add(ir.Mapping((), NOWHERE)), NOWHERE)
    lowering.scopes.alias("this", lowering.whole_export)  # As in a CommonJS module.
    lowering.function_body(source.root)
    builder.apply_nested_mutations()
    if lowering.whole_export not in lowering.used:
        del builder.body.values[WHOLE_EXPORT]
    if lowering.star_exports:
        builder.assign(STAR_EXPORTS, builder.either(lowering.star_exports), NOWHERE)
    for name, local in lowering.exported:
        if (value := builder.body.values.get(local)) is not None:
            builder.assign(export_variable(name), value, NOWHERE)
    graph = builder.finish()
    _restore_names(graph)
    # Importers see later assignments to an exported variable, so the export shares them.
    live = {
        export_variable(n): graph.rebinds[v] for n, v in lowering.exported if v in graph.rebinds
    }
    others = (graph.nodes[each] for each in graph.landmarks if each not in lowering.imports)
    loaded = dict.fromkeys(node.module for node in others if type(node) is ir.Import)
    imports = [*lowering.imports.values(), *(Imported("", name, None, name) for name in loaded)]
    return graph._replace(rebinds={**graph.rebinds, **live}), imports


def _restore_names(graph: Graph) -> None:
    """Strips the suffixes that `Scopes.fresh` added, since rules match the source's names.

    Also defers each early read of a name that the module binds, so that it finds that binding
    rather than a global.
    """
    named: list[Any] = [each for each in enumerate(graph.nodes) if type(each[1]) in _NAMED]
    for index, node in named:
        if type(node) is ir.Global:
            if not node.deferred and node.name in graph.exports:
                graph.nodes[index] = node._replace(deferred=True)
        elif SUFFIX_MARK in node.name and (
            type(node) is ir.Local or node.name not in graph.exports
        ):
            graph.nodes[index] = node._replace(name=source_name(node.name))
