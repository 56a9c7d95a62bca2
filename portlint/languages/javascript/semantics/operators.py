"""JavaScript's operators, and the conversions that are spelled as functions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import strings
from portlint.analysis.values.atoms import (
    Atom,
    Collection,
    Scalar,
    Values,
    derived,
    fixed,
    is_none,
    join,
)
from portlint.analysis.values.marks import union
from portlint.analysis.values.text import Text
from portlint.languages.javascript.semantics import collections

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_LONGEST_NUMBER = 20


def operate(evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
    if operator == "+":
        return _added(evaluator, operands)
    if operator == "|":
        return _flags(operands)
    if operator == "negate":
        return join([_negated(atom) for atom in operands[0]])
    if operator == "flat":
        return collections.flat(evaluator, operands[0])
    if operator == "trim-slashes":
        return join([strings.trimmed(t, "rstrip", "/") for t in evaluator.texts(operands[0])])
    return None


def _added(evaluator: Evaluator, operands: list[Values]) -> Values | None:
    if any(isinstance(atom, Text) for operand in operands for atom in operand):
        return evaluator.concatenate(operands)
    match operands:
        case [[Scalar(int(left), origin, first)], [Scalar(int(right), _, second)]]:
            return (Scalar(left + right, origin, union(first, second)),)
    return None


def _flags(operands: list[Values]) -> Values | None:
    flags = [atom for operand in operands for atom in operand]
    if all(".O_" in getattr(flag, "name", "") for flag in flags):
        return (Collection(tuple(map(fixed, flags)), exact=False),)
    return None


def _negated(atom: Atom) -> Values:
    if isinstance(atom, Scalar) and atom.value is not None:
        return (atom._replace(value=-atom.value),)
    return derived(atom)


def as_number(atom: Atom) -> Values:
    """`Number(x)`. An environment variable's text is kept, so that a port can be traced to it."""
    digits = atom.literal if isinstance(atom, Text) else None
    if isinstance(atom, Text) and digits and digits.isdecimal() and len(digits) < _LONGEST_NUMBER:
        return (Scalar(int(digits), atom.pieces[0].origin, atom.via),)
    return (atom,) if isinstance(atom, (Scalar, Text)) else derived(atom)


def as_string(evaluator: Evaluator, atom: Atom) -> Values:
    return (atom,) if is_none(atom) else tuple(Text(t.pieces) for t in evaluator.texts((atom,)))
