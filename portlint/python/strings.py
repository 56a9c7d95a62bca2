"""The methods of `str`, on partly known text."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

from portlint.analysis import containers
from portlint.analysis.calls import spread_keywords
from portlint.analysis.text import HOLE, Text
from portlint.analysis.values import (
    Arguments,
    Atom,
    Collection,
    Scalar,
    Values,
    constant_of,
    fixed,
    join,
    tagged,
    via_of,
)
from portlint.python.formatting import braces

if TYPE_CHECKING:
    from portlint.analysis.evaluator import Evaluator

_CASES = ("upper", "lower", "casefold", "swapcase")
_WHOLE_TEXT_ONLY = ("title", "capitalize", "startswith", "endswith", "zfill")
_MOST_PARTS = 256


def call_method(evaluator: Evaluator, text: Text, name: str, arguments: Arguments) -> Values | None:
    if name in ("encode", "decode", "__str__", "__fspath__"):
        return (Text(text.pieces),)
    if name == "format":
        return braces(evaluator, text, arguments)
    if name == "format_map" and (mapping := arguments.get(0)):
        return braces(evaluator, text, spread_keywords(mapping()))
    if name == "join" and (items := arguments.get(0)):
        return join([_joined(evaluator, text, each) for each in items()])
    if name not in (*_CASES, *_WHOLE_TEXT_ONLY, *_WITH_CONSTANTS):
        return None
    results: list[Values] = []
    for atoms in product(*(argument()[:8] for argument in arguments.positional[:3])):
        boxes = [constant_of(atom) for atom in atoms]
        constants = [box[0] for box in boxes if box]
        result = _apply(text, name, constants) if all(boxes) and not arguments.keywords else None
        results.append(tagged(result or (Text.unknown(text.via),), via_of(atoms)))
    return join(results)


def _apply(text: Text, name: str, constants: list[object]) -> Values | None:
    try:
        if name in _CASES:
            return (text.mapped(getattr(str, name)),)
        if name in _WITH_CONSTANTS:
            return _WITH_CONSTANTS[name](text, name, *constants)
        if text.literal is None or any(isinstance(c, int) and c > _MOST_PARTS for c in constants):
            return None
        result = getattr(text.literal, name)(*constants)
    except (TypeError, ValueError):
        return None
    origin = next((piece.origin for piece in text.pieces), None)
    return (
        Text.of(result, origin, text.via)
        if isinstance(result, str)
        else Scalar(result, None, text.via),
    )


def _trimmed(text: Text, name: str, *constants: object) -> Values:
    """Trimming a variable's value leaves it that variable's."""
    skeleton = text.skeleton
    kept = getattr(skeleton, name)(*constants)
    from_the_right = name in ("rstrip", "removesuffix")
    start = 0 if from_the_right else len(skeleton) - len(kept)
    if name == "strip":
        start = len(skeleton) - len(skeleton.lstrip(*constants))  # type: ignore[arg-type]
    return (text.cut(start, start + len(kept)).tagged(() if kept else text.via),)


def _replaced(text: Text, name: str, old: str, new: str, count: int = -1) -> Values | None:
    if not old or not isinstance(new, str):
        return None
    parts: list[Text | str] = []
    done = 0
    for number, match in enumerate(re.finditer(re.escape(old), text.skeleton)):
        if number == count:
            break
        origin = next((p.origin for p in text.cut(match.start(), match.end()).pieces), None)
        parts += [text.cut(done, match.start()), Text.of(new, origin, text.via)]
        done = match.end()
    result = Text.join([*parts, text.cut(done)])
    # Only a URL's scheme can be swapped and leave it the variable's destination.
    return (result if "://" in old or text.literal else result.mapped(str),)


def _split(text: Text, name: str, *constants: object) -> Values | None:
    skeleton, parts, done = text.skeleton, [], 0
    for part in getattr(skeleton, name)(*constants):
        start = skeleton.find(part, done)
        done = start + len(part)
        parts.append(text.cut(start, done).tagged(text.via if len(part) == 0 else ()))
    if len(parts) > _MOST_PARTS:
        return None
    if HOLE in skeleton:  # A hole may hold separators, so places are unknown.
        return (Collection(tuple(fixed(part.mapped(str)) for part in parts), exact=False),)
    return (Collection(tuple(map(fixed, parts))),)


def _joined(evaluator: Evaluator, separator: Text, items: Atom) -> Values:
    if not (isinstance(items, Collection) and items.exact):
        return (Text.unknown(via_of(containers.elements(evaluator, (items,)))),)
    parts = [part for item in items.items for part in ((separator,), tagged(item(), items.via))]
    return evaluator.concatenate(parts[1:])


def sliced(text: Text, bounds: slice) -> Text:
    skeleton = text.skeleton
    start, stop, step = bounds.indices(len(skeleton))
    if step == 1 and HOLE not in skeleton:
        return text.cut(start, stop)
    from_the_left = bounds.stop is None and (bounds.start or 0) >= 0
    if step == 1 and from_the_left and HOLE not in skeleton[:start]:
        return text.cut(start)
    return Text.unknown(text.via)


_WITH_CONSTANTS: dict[str, Callable[..., Values | None]] = {
    **dict.fromkeys(("strip", "lstrip", "rstrip", "removeprefix", "removesuffix"), _trimmed),
    **dict.fromkeys(("split", "rsplit", "splitlines", "partition", "rpartition"), _split),
    "replace": _replaced,
}
