"""Rules out branches by a call's arguments. A module's constants never do, as people edit them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Atom,
    Class,
    Collection,
    Function,
    Scalar,
    Table,
    Values,
    constant_of,
    is_none,
    join,
    provenance_of,
    truth,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.marks import was_passed
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def may_hold(evaluator: Evaluator, guard: NodeId | None, frame: Frame) -> bool:
    is_top = frame.parent is None or frame.parent.scope == TOP
    if not frame.decides_branches or (is_top and not frame.given):
        return True  # Nothing was passed that could decide it.
    while guard is not None:
        node = frame.code.nodes[guard]
        assert isinstance(node, ir.Guard)
        values = evaluator.evaluate(node.test, frame) if frame.code.is_simple(node.test) else ()
        if values and all(truth(a) is (not node.truth) and was_passed(a.via) for a in values):
            return False
        guard = node.outer
    return True


def when_true(values: Values) -> Values:
    return tuple(atom for atom in values if truth(atom) is not False) or values


def operate(evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
    """The operators that mean the same in every language."""
    if operator == "and":
        stops = (tuple(a for a in operand if not truth(a)) for operand in operands[:-1])
        blocked = any(all(truth(a) is False for a in operand) for operand in operands[:-1])
        return join([*stops, () if blocked else operands[-1]])
    verdicts: set[bool | None]
    if operator == "not":
        verdicts = {None if truth(atom) is None else not truth(atom) for atom in operands[0]}
    elif (
        operator in ("==", "!=", "in")
        and len(operands[0]) * len(operands[1]) <= Limits.combinations
    ):
        test = _contained if operator == "in" else equal
        verdicts = {test(left, right) for left in operands[0] for right in operands[1]}
        if operator == "!=":
            verdicts = {None if verdict is None else not verdict for verdict in verdicts}
    else:
        return None
    if len(verdicts) != 1 or None in verdicts:
        return None
    return (
        Scalar(verdicts.pop(), None, provenance_of(atom for each in operands for atom in each)),
    )


def equal(left: Atom, right: Atom) -> bool | None:
    first, second = constant_of(left), constant_of(right)
    if first and second:
        return first == second
    if type(left) is Collection and type(right) is Collection:
        return _equal_members(left, right)
    if (first or second) and Collection in (type(left), type(right)):
        return False
    other = right if is_none(left) else left if is_none(right) else None
    is_something = isinstance(other, (Collection, Table, Function, Class))
    return False if is_something or (isinstance(other, Text) and truth(other)) else None


def _equal_members(left: Collection, right: Collection) -> bool | None:
    if not (
        left.exact and right.exact and 0 < len(left.items) == len(right.items) <= Limits.variants
    ):
        return None
    verdicts: set[bool | None] = set()
    for one, other in zip(left.items, right.items, strict=True):
        ones, others = (set(map(constant_of, member())) for member in (one, other))
        if None not in ones | others and ones.isdisjoint(others):
            return False
        verdicts.add(True if len(ones | others) == 1 and None not in ones else None)
    return None if None in verdicts else True


def _contained(item: Atom, container: Atom) -> bool | None:
    if isinstance(container, Table) and container.entries:
        if any(stores(frame, node) for frame, node, stores in container.origins):
            return None
        keys = (each for key, _ in container.entries for each in (key() if key else UNKNOWN))
        return False if all(equal(item, key) is False for key in keys) else None
    if isinstance(item, Text) and isinstance(container, Text):
        known = item.literal is not None and container.literal is not None
        return item.skeleton in container.skeleton if known else None
    if not (isinstance(container, Collection) and container.exact and container.items):
        return None
    options = [member() for member in container.items[: Limits.combinations]]
    if len(container.items) > Limits.combinations or any(len(option) != 1 for option in options):
        return None
    verdicts = {equal(item, option[0]) for option in options}
    return True if True in verdicts else None if None in verdicts else False
