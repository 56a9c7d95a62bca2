"""Turns facts and effects into bytes and back. Decoding can make only the types that are listed.

Each distinct object is one row of a table, which refers to earlier rows by their numbers.
"""

import marshal
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any

from portlint.analysis.discover.effects import Effect, Effects, Reason, Stop, Why
from portlint.analysis.discover.facts import Dependence, Summary
from portlint.analysis.discover.hooks import Found, Undecided
from portlint.analysis.index.program import Code, File, Program
from portlint.ir.spans import Origin
from portlint.model.records import Site

_PLAIN = {str, int, bool, type(None)}
_RECORDS = (Dependence, Effect, Effects, Found, Origin, Reason, Site, Stop, Summary, Undecided)
_TYPES = (tuple, list, set, frozenset, dict, Why, Code, File, *_RECORDS)
_TAGS: dict[type, int] = {kind: tag for tag, kind in enumerate(_TYPES)}


def encode(value: object) -> bytes:
    """Raises KeyError for a type that is not listed, which only a plug-in can bring."""
    rows: list[object] = []
    numbers: dict[object, int] = {}
    seen: dict[int, tuple[int, object]] = {}

    def number_of(item: Any) -> int:
        kind = type(item)
        if kind in _PLAIN:
            key: object = (kind, item)
            row = item
        elif id(item) in seen:
            return seen[id(item)][0]
        else:
            tag = _TAGS[Code if isinstance(item, Code) else kind]
            key = row = (tag, *map(number_of, _parts(item)))
        number = numbers.setdefault(key, len(rows))
        if number == len(rows):
            rows.append(row)
        seen[id(item)] = number, item  # It is kept alive, so that its id is not reused.
        return number

    return marshal.dumps((number_of(value), rows))


def _parts(item: Any) -> Iterable[object]:
    if isinstance(item, Code):
        return item.id
    if isinstance(item, (File, Why)):
        return (item.path if isinstance(item, File) else item.value,)
    return chain.from_iterable(item.items()) if type(item) is dict else item


def decoder(program: Program) -> Callable[[bytes], Any]:
    special: dict[type, Callable[[Any], object]] = {
        dict: lambda parts: dict(zip(parts, parts, strict=True)),
        Why: lambda parts: Why(*parts),
        Code: lambda parts: program.reference(tuple(parts)),
        File: lambda parts: program.files.get(*parts),
        **{kind: partial(tuple.__new__, kind) for kind in _RECORDS},
    }
    makers: list[Any] = [special.get(kind, kind) for kind in _TYPES]

    def decode(data: bytes) -> Any:
        root, rows = marshal.loads(data)
        objects: list[object] = []
        add, get = objects.append, objects.__getitem__
        for row in rows:
            add(makers[row[0]](map(get, row[1:])) if type(row) is tuple else row)
        return objects[root]

    return decode
