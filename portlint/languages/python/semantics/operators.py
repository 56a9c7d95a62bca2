"""Python's operators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import strings
from portlint.analysis.limits import Limits
from portlint.analysis.values import paths
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    Collection,
    ExternalRef,
    Scalar,
    Table,
    Unknown,
    Values,
    constant_of,
    derived,
    fixed,
    is_none,
    join,
    provenance_of,
)
from portlint.analysis.values.frames import LIMIT
from portlint.analysis.values.marks import union
from portlint.analysis.values.text import Text
from portlint.languages.python.semantics import collections, formatting, pathlib

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def operate(evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
    if operator == "format":
        specs = [text.literal for text in evaluator.texts(operands[1])]
        spec = specs[0] if len(specs) == 1 else None
        if spec is None:
            return None
        return formatting.formatted(operands[0], spec, lambda value: format(value, spec))
    if operator == "negate":
        return join([_negated(atom) for atom in operands[0]])
    if operator in ("is_text", "is_sequence"):
        return _is_kind(operands[0], operator == "is_text")
    if operator == "slice":
        return join([_sliced(atom, operands[1:]) for atom in operands[0]])
    if operator not in ("+", "-", "/", "%", "|"):
        return None
    result = operands[0]
    for operand in operands[1:]:
        narrower = min(len(result), len(operand))
        if len(result) * len(operand) > Limits.combinations and narrower > Limits.variants // 2:
            operand = (Unknown((LIMIT, *provenance_of(operand))),)
        result = join([_binary(evaluator, operator, a, b) for a in result for b in operand])
    return result


def _binary(evaluator: Evaluator, operator: str, left: Atom, right: Atom) -> Values:
    if operator == "%" and isinstance(left, Text):
        return formatting.percent(evaluator, left, right)
    if operator == "|" and isinstance(left, ExternalRef) and isinstance(right, ExternalRef):
        return (Collection((fixed(left), fixed(right)), exact=False),)  # A set of flags.
    if operator == "|" and Class in (type(left), type(right)):
        return left, right
    if is_none(left) or is_none(right):
        return () if operator != "|" else (left, right)
    if (combined := collections.operate(evaluator, operator, left, right)) is not None:
        return combined
    if isinstance(left, Scalar) and isinstance(right, Scalar) and operator in ("+", "-"):
        first, second = left.value or 0, right.value or 0
        total = first + second if operator == "+" else first - second
        return (Scalar(total, left.origin, union(left.via, right.via)),)
    if operator == "-" and isinstance(left, Text) and left.is_path and isinstance(right, Scalar):
        return (pathlib.ancestor(left, int(right.value or 0)),)  # django-environ's `Path - 2`.
    has_text = isinstance(left, Text) or isinstance(right, Text)
    if has_text and operator == "+":
        return evaluator.concatenate([(left,), (right,)])
    if has_text and operator == "/" and Scalar not in (type(left), type(right)):
        pairs = evaluator.combinations([(left,), (right,)])
        return tuple(paths.joined(pair, is_path=True) for pair in pairs)
    return derived(left, right)


def _is_kind(atoms: Values, asks_for_text: bool) -> Values | None:
    """Evaluates `isinstance(x, str)` or `isinstance(x, (list, tuple))`, if `x` is known."""
    is_text = all(isinstance(atom, Text) and atom.literal and not atom.is_path for atom in atoms)
    if not is_text and not all(isinstance(atom, Collection) for atom in atoms):
        return None
    return (Scalar(is_text == asks_for_text, None, provenance_of(atoms)),)


def _negated(atom: Atom) -> Values:
    if isinstance(atom, Scalar) and atom.value is not None:
        return (atom._replace(value=-atom.value),)
    return derived(atom)


def _sliced(atom: Atom, bounds: list[Values]) -> Values:
    boxes = [constant_of(bound[0]) if len(bound) == 1 else None for bound in bounds]
    numbers = [box[0] for box in boxes if box and (box[0] is None or type(box[0]) is int)]
    known = slice(*numbers) if len(numbers) == 3 and numbers[2] != 0 else None
    if isinstance(atom, Collection):
        if known and atom.exact:
            items = atom.items[known]
            return (atom._replace(items=items, sealed=atom.sealed or not items),)
        return (atom.shuffled(),)
    if isinstance(atom, Text) and known:
        return (strings.sliced(atom, known),)
    return () if is_none(atom) or isinstance(atom, Table) else derived(atom)
