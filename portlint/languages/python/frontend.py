"""Reads Python: `ast` cuts a file into units, and libcst lowers the ones that matter."""

import ast
import warnings
from functools import lru_cache

from portlint.ir.frontend import Extent, Parsed, Sought, already_lowered
from portlint.ir.graph import Graph
from portlint.ir.nodes import Import
from portlint.ir.outline import Imported, SourceError, Unit
from portlint.languages.python import limits
from portlint.languages.python.outline.comments import notes_in
from portlint.languages.python.outline.outliner import outline_module
from portlint.languages.python.source import conflict_line, decode, snippet


def outline(path: str, data: bytes, sought: Sought) -> Parsed:
    text = decode(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (RecursionError, MemoryError):
        raise SourceError(limits.TOO_DEEP) from None
    except SyntaxError as error:
        if line := conflict_line(text):
            raise SourceError("the file holds an unresolved merge conflict", line) from None
        return _lower_whole(text, SourceError(error.msg, error.lineno or 1, error.offset or 1))
    return Parsed(outline_module(tree, text.split("\n"), sought, notes_in(text)))


def lower(path: str, data: bytes, extent: Extent) -> Graph:
    from portlint.languages.python.lower.lowering import lower_snippet

    return lower_snippet(snippet(_lines_of(data), extent))


@lru_cache(maxsize=32)
def _lines_of(data: bytes) -> list[str]:
    """Cached, because a file's units are lowered one at a time, as their values are needed."""
    return decode(data).split("\n")


def _lower_whole(text: str, refusal: SourceError) -> Parsed:
    """Tries libcst on a file that `ast` refused, since libcst may know newer syntax.

    If it fails too, this raises `ast`'s error, which has the right line.
    """
    from portlint.languages.python.lower.lowering import lower_snippet

    if not limits.tokens_within_limits(text):
        reason = f"{refusal.reason} (and too long or nested to try as newer syntax)"
        raise SourceError(reason, refusal.line, refusal.column)
    lines = text.split("\n")
    star_imports: list[Imported] = []
    try:
        graph = lower_snippet(snippet(lines, Extent(1, len(lines))), star_imports)
    except SourceError:
        raise refusal from None
    imports = [
        Imported("", node.module, node.member, node.module)
        for node in graph.nodes
        if isinstance(node, Import)
    ]
    unit = Unit(1, len(lines), imports=[*star_imports, *imports])
    return already_lowered([unit], [graph], notes_in(text))
