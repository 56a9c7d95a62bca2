"""`%`, `str.format` and `string.Template` on partly known text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Collection,
    Table,
    Unknown,
    Values,
    constant_of,
    join,
)
from portlint.analysis.values.text import NAME, Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_PERCENT = re.compile(r"%(?:%|(?:\((?P<key>\w+)\))?(?P<spec>[-#0 +]*\d*(?:\.\d+)?[a-zA-Z]))")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?P<more>[^{}:]*)(?::(?P<spec>[^{}]*))?\}")
_DOLLARS = re.compile(r"\$\$|\$\{?(?P<key>\w+)\}?")
_SMALL_SPEC = re.compile(r"(?:\D|\d{1,2}(?!\d))*")


def percent(evaluator: Evaluator, template: Text, operand: Atom) -> Values:
    position = 0

    def field(match: re.Match[str]) -> Values:
        nonlocal position
        if match["key"]:
            key = (Text.of(match["key"]),)
            values = containers.lookup(operand, key)[0] if isinstance(operand, Table) else ()
        elif isinstance(operand, Collection):
            chosen = operand.items[position : position + 1] if operand.exact else operand.items
            values = containers.elements(evaluator, (operand._replace(items=chosen),))
        else:
            values = (operand,)
        position += 1
        spec = match["spec"]
        return values if spec == "s" else formatted(values, spec, lambda value: f"%{spec}" % value)

    return _filled(evaluator, template, _PERCENT, field)


def braces(evaluator: Evaluator, template: Text, arguments: Arguments) -> Values:
    position = 0

    def field(match: re.Match[str]) -> Values:
        nonlocal position
        key, spec = match["key"] or str(position), match["spec"]
        position += 1
        argument = arguments.get(int(key)) if key.isdecimal() else arguments.get(None, key)
        if argument is None or match["more"] not in ("", "!s"):
            return UNKNOWN
        return (
            formatted(argument(), spec, lambda value: format(value, spec)) if spec else argument()
        )

    return _filled(evaluator, template, _BRACES, field)


def dollars(evaluator: Evaluator, template: Text, arguments: Arguments) -> Values:
    def field(match: re.Match[str]) -> Values:
        argument = arguments.get(None, match["key"])
        return argument() if argument else UNKNOWN

    return _filled(evaluator, template, _DOLLARS, field)


def formatted(values: Values, spec: str, apply: Callable[[object], str]) -> Values:
    def one(atom: Atom) -> Values:
        boxed = constant_of(atom)
        try:
            if boxed and _SMALL_SPEC.fullmatch(spec):
                return (Text.of(apply(boxed[0]), None, atom.via),)
        except (TypeError, ValueError, OverflowError):
            pass
        return (Unknown(atom.via),)

    return join(map(one, values))


def _filled(
    evaluator: Evaluator,
    template: Text,
    pattern: re.Pattern[str],
    field: Callable[[re.Match[str]], Values],
) -> Values:
    parts: list[Values] = []
    done = 0
    for match in pattern.finditer(template.skeleton):
        is_escape = match[0] in ("%%", "{{", "}}", "$$")
        parts.append((template.cut(done, match.start() + is_escape),))
        if not is_escape:
            parts.append(field(match))
        done = match.end()
    return evaluator.concatenate([*parts, (template.cut(done),)])


def strftime(evaluator: Evaluator, layouts: Values) -> Values:
    """Replaces each field, such as `%Y`, with an unknown that is taken to hold no separator."""
    results = []
    for layout in evaluator.texts(layouts):
        parts, done = [], 0
        for field in re.finditer(r"%[-_#]?[A-Za-z]", layout.skeleton):
            parts += [layout.cut(done, field.start()), Text.unknown(note=NAME)]
            done = field.end()
        results.append(Text.join([*parts, layout.cut(done)]))
    return tuple(results)
