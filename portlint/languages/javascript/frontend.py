"""Reads JavaScript and TypeScript. tree-sitter is fast, so each file is lowered whole."""

from portlint.ir.frontend import Extent, Parsed, Sought, already_lowered
from portlint.ir.graph import Graph
from portlint.ir.outline import SourceError, Unit
from portlint.languages.javascript.lower.expressions import TOO_DEEP
from portlint.languages.javascript.lower.lowering import lower_file
from portlint.languages.javascript.outline.comments import notes_in
from portlint.languages.javascript.source import SyntaxTree


def outline(path: str, data: bytes, sought: Sought) -> Parsed:
    source = SyntaxTree(path, data)
    try:
        graph, imports = lower_file(source)
    except RecursionError:  # The lowering's depth limit does not count nested destructuring.
        raise SourceError(TOO_DEEP) from None
    return already_lowered([Unit(1, len(source.lines), imports=imports)], [graph], notes_in(source))


def lower(path: str, data: bytes, extent: Extent) -> Graph:
    graph, _ = lower_file(SyntaxTree(path, data))
    return graph
