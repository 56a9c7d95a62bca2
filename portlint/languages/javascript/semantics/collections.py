"""Plain objects and arrays: their properties, and the built-in functions over them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers, strings
from portlint.analysis.evaluate.containers import any_element
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Absent,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Lazy,
    Module,
    Table,
    Values,
    constant_of,
    derived,
    fixed,
    handed_in,
    join,
    tagged,
)
from portlint.analysis.values.text import Text
from portlint.languages.javascript.semantics import maps

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_REORDER = ("sort", "toSorted", "reverse", "toReversed", "slice", "splice", "filter", "values")
_PICK = ("pop", "shift", "at", "find", "findLast")


def property_of(table: Table, name: str, look_in: Callable[[Atom], Values]) -> Values:
    """`look_in` reads the same property of something that was spread into the object."""
    written = _property_of(table, name, look_in, aliased=False)
    # Assume that a method is not replaced through an alias. If it is, the analysis finds that when
    # it follows the new function.
    is_code = all(type(atom) in (Function, Class, Module, ExternalRef) for atom in written)
    return written if is_code else _property_of(table, name, look_in, aliased=True)


def _property_of(
    table: Table, name: str, look_in: Callable[[Atom], Values], *, aliased: bool
) -> Values:
    found: list[Values] = []
    for key, value in reversed(containers.entries(table, aliased=aliased)):
        if key is None:
            found += map(look_in, value())
            continue
        options = [constant_of(option) for option in key()]
        if (name,) in options:
            found.append(handed_in(value()) if table.via else value())
            if len(options) == 1:
                break
        elif None in options:
            # An unknown key may be this one. Give an unknown rather than its value, or after
            # `copy[key] = source[key]` each property would hold all of `source`'s values.
            found.append(derived(table))
    if not any(found):
        # Unless the object is sealed, code that was not seen may have added the property.
        return (Absent(table.via),) if table.sealed else derived(table)
    return tagged(join(reversed(found)), table.via)


def call_method(
    evaluator: Evaluator, array: Collection, name: str, arguments: Arguments
) -> Values | None:
    if name in ("get", "keys", "values", "entries") and maps.is_map(array):
        return maps.call_method(evaluator, array, name, arguments)
    if name == "join":
        separators = evaluator.texts((arguments.get(0) or fixed(Text.of(",")))())
        return join([strings.joined(evaluator, each, array) for each in separators])
    if name == "concat":
        for more in arguments.positional:
            array = containers.extended(evaluator, array, _as_arrays(more()))
        return (array,)
    if name == "flat":
        return _list_of(lambda: flat(evaluator, containers.elements(evaluator, (array,))))
    if name == "entries":
        return _list_of(_pair(fixed(*UNKNOWN), any_element(evaluator, fixed(array))))
    if name in _REORDER:
        return (array.shuffled(),)
    return containers.elements(evaluator, (array,)) if name in _PICK else None


def _as_arrays(values: Values) -> Values:
    return tuple(a if isinstance(a, Collection) else Collection((fixed(a),)) for a in values)


def flat(evaluator: Evaluator, values: Values) -> Values:
    return containers.elements(evaluator, _as_arrays(values))


def _list_of(*items: Lazy) -> Values:
    return (Collection(items, exact=False),)


def _pair(key: Lazy, value: Lazy) -> Lazy:
    return fixed(Collection((key, value)))


def _view(part: Callable[[Lazy, Lazy], Lazy], evaluator: Evaluator, objects: Lazy) -> Values:
    views: list[Atom] = []
    for each in objects():
        entries = containers.entries(each) if isinstance(each, Table) else [(None, fixed(each))]
        items = (
            part(key, value)
            if key
            else part(any_element(evaluator, value), partial(_unknown_member, value))
            for key, value in entries
        )
        via = each.via if isinstance(each, Table) else ()
        views.append(Collection(tuple(items), exact=False, via=via))
    return tuple(views)


def _unknown_member(holder: Lazy) -> Values:
    return derived(*holder())


def _copied(evaluator: Evaluator, source: Lazy) -> Values:
    return tuple(Table(((None, fixed(a)),)) if isinstance(a, ExternalRef) else a for a in source())


FUNCTIONS: dict[str, Callable[[Evaluator, Lazy], Values]] = {
    "Object.keys": partial(_view, lambda key, value: key),
    "Object.values": partial(_view, lambda key, value: value),
    "Object.entries": partial(_view, _pair),
    "Object.fromEntries": lambda e, pairs: (maps.table_of(e, pairs()),),
    **dict.fromkeys(("Promise.race", "Promise.any"), lambda e, items: any_element(e, items)()),
    "globalThis.structuredClone": _copied,
    **dict.fromkeys(("Set", "Array.from"), lambda e, items: _list_of(any_element(e, items))),
}
"""Functions of one argument."""
