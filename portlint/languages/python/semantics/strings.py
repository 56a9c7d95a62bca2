"""The methods of `str`, on partly known text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import strings
from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Arguments,
    Atom,
    ExternalRef,
    Scalar,
    Values,
    constant_of,
    join,
    provenance_of,
    tagged,
)
from portlint.analysis.values.text import HOLE, Text
from portlint.languages.python.semantics.formatting import braces

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_CASES = ("upper", "lower", "casefold", "swapcase")
_AFFIX_TESTS = ("startswith", "endswith")
_WHOLE_TEXT_ONLY = ("title", "capitalize", "zfill", *_AFFIX_TESTS)
_CHARACTER_CLASS = re.compile(r"(?:\[\^?(?:\\[wsd.-]|[\w ./:-])+\]|\\[WsD.-]|[-_ /])\+?")
"""The only patterns that portlint runs for `re.sub`, since none of them can be slow."""


def call_method(evaluator: Evaluator, text: Text, name: str, arguments: Arguments) -> Values | None:
    if name in ("encode", "decode", "__str__", "__fspath__"):
        return (Text(text.pieces),)
    if name == "format":
        return braces(evaluator, text, arguments)
    if name == "format_map" and (mapping := arguments.get(0)):
        return braces(evaluator, text, spread_keywords(mapping()))
    if name == "join" and (items := arguments.get(0)):
        return join([strings.joined(evaluator, text, each) for each in items()])
    if name not in (*_CASES, *_WHOLE_TEXT_ONLY, *_WITH_CONSTANTS):
        return None
    results: list[Values] = []
    for atoms in product(*(argument()[:8] for argument in arguments.positional[:3])):
        boxes = [constant_of(atom) for atom in atoms]
        constants = [box[0] for box in boxes if box]
        result = _apply(text, name, constants) if all(boxes) and not arguments.keywords else None
        results.append(tagged(result or (Text.unknown(text.via),), provenance_of(atoms)))
    return join(results)


def substituted(evaluator: Evaluator, arguments: Arguments) -> Values | None:
    """`re.sub`, as it is used to make a variable's or a file's name out of another name."""
    if len(arguments.positional) != 3 or arguments.keywords:
        return None
    patterns, replacements, subjects = arguments.positional
    pattern = _only_literal(join(map(_uncompiled, patterns())))
    if pattern is None or "--" in pattern or not _CHARACTER_CLASS.fullmatch(pattern):
        return None
    replacement = _only_literal(replacements())
    if replacement is None or "\\" in replacement:
        return None
    try:
        replace = partial(re.compile(pattern).sub, replacement)
    except re.error:
        return None
    return tuple(text.mapped(replace) for text in evaluator.texts(subjects()))


def _uncompiled(pattern: Atom) -> Values:
    if isinstance(pattern, ExternalRef) and pattern.name == "re.compile()" and pattern.invocation:
        match pattern.invocation.arguments:
            case Arguments(positional=(source,), keywords=()):
                return source()
    return (pattern,)


def _only_literal(values: Values) -> str | None:
    return values[0].literal if len(values) == 1 and isinstance(values[0], Text) else None


def _apply(text: Text, name: str, constants: list[object]) -> Values | None:
    try:
        if name in _CASES:
            return (text.mapped(getattr(str, name)),)
        if name in _WITH_CONSTANTS:
            return _WITH_CONSTANTS[name](text, name, *constants)
        if name in _AFFIX_TESTS and text.literal is None:
            return _has_affix(text, name, *constants)
        if text.literal is None or any(
            isinstance(c, int) and c > Limits.text_length for c in constants
        ):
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


def _has_affix(text: Text, name: str, end: object = None, *bounds: object) -> Values | None:
    parts = text.skeleton.split(HOLE)
    known = parts[0] if name == "startswith" else parts[-1]
    if bounds or not isinstance(end, str) or len(known) < len(end):
        return None
    return (Scalar(getattr(known, name)(end), None, text.via),)


_WITH_CONSTANTS: dict[str, Callable[..., Values | None]] = {
    **dict.fromkeys(("strip", "lstrip", "rstrip", "removeprefix", "removesuffix"), strings.trimmed),
    **dict.fromkeys(("split", "rsplit", "splitlines", "partition", "rpartition"), strings.split),
    **dict.fromkeys(("replace",), strings.replaced),
}
