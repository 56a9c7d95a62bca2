"""The methods of strings, on partly known text."""

from collections.abc import Callable
from itertools import product
from typing import Any

from portlint.analysis.evaluate import strings
from portlint.analysis.values.atoms import (
    Arguments,
    Values,
    constant_of,
    join,
    provenance_of,
    tagged,
)
from portlint.analysis.values.text import Text

_MOST_OPTIONS = 8


def _sliced(text: Text, start: int | None = None, end: int | None = None) -> Values:
    return (strings.sliced(text, slice(start, end)),)


def _substring(text: Text, *places: int) -> Values:
    """It takes its ends in either order, and a negative one for 0."""
    return _sliced(text, *sorted(max(each, 0) for each in places))


def _split(text: Text, separator: str, limit: int | None = None) -> Values | None:
    return strings.split(text, "split", separator) if separator else None


METHODS: dict[str, Callable[..., Values | None]] = {
    "toString": lambda text: (Text(text.pieces),),
    "toUpperCase": lambda text: (text.mapped(str.upper),),
    "toLowerCase": lambda text: (text.mapped(str.lower),),
    "slice": _sliced,
    "substring": _substring,
    "trim": lambda text: strings.trimmed(text, "strip"),
    "trimStart": lambda text: strings.trimmed(text, "lstrip"),
    "trimEnd": lambda text: strings.trimmed(text, "rstrip"),
    "replace": lambda text, old, new: strings.replaced(text, "replace", old, new, 1),
    "replaceAll": lambda text, old, new: strings.replaced(text, "replace", old, new),
    "split": _split,
}


def call_method(text: Text, name: str, arguments: Arguments) -> Values:
    results: list[Values] = []
    for atoms in product(*(each()[:_MOST_OPTIONS] for each in arguments.positional[:2])):
        boxes = [constant_of(atom) for atom in atoms]
        result = _apply(name, text, [box[0] for box in boxes if box]) if all(boxes) else None
        results.append(tagged(result or (Text.unknown(text.via),), provenance_of(atoms)))
    return join(results)


def _apply(name: str, text: Text, constants: list[Any]) -> Values | None:
    try:
        return METHODS[name](text, *constants)
    except (TypeError, ValueError):
        return None
