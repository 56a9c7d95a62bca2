"""Models a `Map` as a list of pairs with a marker, so that iterating over it needs no more code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.values.atoms import (
    NONE,
    Arguments,
    Collection,
    Lazy,
    Table,
    Values,
    constant_of,
    derived,
    fixed,
    join,
)

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_MARK = fixed()
"""The first item of every Map. It has no value, which is true of no array's item."""


def new_map(evaluator: Evaluator, pairs: Lazy | None) -> Values:
    given = [lambda: containers.elements(evaluator, pairs())] if pairs else []
    return (Collection((_MARK, *given), exact=False),)


def is_map(collection: Collection) -> bool:
    return bool(collection.items) and not collection.exact and not collection.items[0]()


def table_of(evaluator: Evaluator, pairs: Values) -> Table:
    """What `Object.fromEntries` gives."""
    return Table(
        tuple(
            (pair.items[0], pair.items[1])
            if isinstance(pair, Collection) and len(pair.items) == 2
            else (None, fixed(pair))
            for pair in containers.elements(evaluator, pairs)
        )
    )


def call_method(evaluator: Evaluator, pairs: Collection, name: str, arguments: Arguments) -> Values:
    if name == "get":
        key = arguments.get(0) or fixed()
        # Look in each entry separately: their order is not kept, so none overwrites another.
        tables = (Table((entry,)) for entry in table_of(evaluator, (pairs,)).entries)
        lookups = [containers.lookup(table, key()) for table in tables]
        found = (values + (derived(*opaque) if opaque else ()) for values, opaque, _ in lookups)
        held = join(found) or derived(pairs)
        return held if all(map(constant_of, key())) else held + NONE
    if name in ("keys", "values"):
        entries = table_of(evaluator, (pairs,)).entries
        picked = ((k if name == "keys" else v) if k else fixed(*derived(*v())) for k, v in entries)
        return (Collection(tuple(picked), exact=False, via=pairs.via),)
    return (pairs,)
