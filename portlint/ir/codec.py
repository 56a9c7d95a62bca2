"""Outlines and graphs as bytes, for workers and the cache.

`marshal` holds plain data only here: loading it runs no code.
"""

import marshal
import sys
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from portlint.ir.graph import Graph, Scope
from portlint.ir.nodes import Node
from portlint.ir.outline import Imported, Note, Outline, Unit

_NODE_TYPES: tuple[Any, ...] = get_args(Node)
_TAGS = {node_type: tag for tag, node_type in enumerate(_NODE_TYPES)}
_new = tuple.__new__


def _compact(index: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
    """`marshal` keeps shared objects shared, which makes loading quicker and leaner."""
    shared: dict[tuple[int, ...], tuple[int, ...]] = {}
    entries = zip(index, map(tuple, index.values()), strict=True)
    return {sys.intern(word): shared.setdefault(places, places) for word, places in entries}


def encode_graph(graph: Graph) -> bytes:
    tags = bytes(map(_TAGS.__getitem__, map(type, graph.nodes)))
    plain: Any = graph._asdict()
    plain.update(nodes=list(map(tuple, graph.nodes)), scopes=list(map(tuple, graph.scopes)))
    plain.update(users=list(map(tuple, graph.users)), mentions=_compact(graph.mentions))
    return marshal.dumps((tags, *plain.values()))


def decode_graph(data: bytes) -> Graph:
    tags, rows, scope_of, users, scopes, *rest = marshal.loads(data)
    nodes = list(map(_new, map(_NODE_TYPES.__getitem__, tags), rows))
    return Graph(nodes, scope_of, users, [_new(Scope, scope) for scope in scopes], *rest)


def encode_outline(outline: Outline) -> bytes:
    units: Any = [(*unit[:4], list(map(tuple, unit.imports)), *unit[5:]) for unit in outline.units]
    notes = list(map(tuple, outline.notes))
    plain: Any = (
        units,
        *map(_compact, (outline.mentions, outline.imported_names)),
        notes,
        outline.eager,
    )
    return marshal.dumps(plain)


def decode_outline(data: bytes) -> Outline:
    rows, mentions, imported_names, notes, eager = marshal.loads(data)
    units = [_new(Unit, row) for row in rows]
    for unit in units:
        imports: Any = unit.imports
        if imports:
            imports[:] = [_new(Imported, imported) for imported in imports]
    return Outline(units, mentions, imported_names, [Note(*note) for note in notes], eager)
