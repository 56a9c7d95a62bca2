"""What code elsewhere puts in a module's or a class's name: `config.NAMES.append("PORT")`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.index.program import Code, File
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Atom,
    Class,
    Collection,
    Instance,
    Lazy,
    Outside,
    Table,
    Unknown,
    Values,
    filled_in_later,
    join,
)
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.indexing import ADD_NOTHING
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def through_attribute(
    evaluator: Evaluator, name: str, is_holder: Callable[[Atom], bool]
) -> Iterator[Values]:
    """The values after each `holder.name = …`, and each change to `holder.name` in place."""
    for unit in evaluator.program.mentions(words.changed(words.attribute(name))):
        code = evaluator.program.code(unit)
        for node_id, change in _changes(code):
            if _attribute_assigned(code, change) == name:
                holders, value = [change.base], change.value
            else:
                reads = map(code.nodes.__getitem__, _origins(code, change.base))
                holders = [r.base for r in reads if type(r) is ir.Attribute and r.name == name]
                value = node_id
            origins = (each for holder in holders for each in _origins(code, holder))
            named = [each for each in origins if _is_named_outright(code, each)]
            if any(map(is_holder, evaluator.each(named, evaluator.top(code)))):
                yield evaluator.evaluate(value, evaluator.top(code))


def with_shared_state(
    evaluator: Evaluator, read: ir.Attribute, code: Code, bases: Values, values: Values
) -> Values:
    """`request.app.state.cache` holds whatever any `….state.cache = …` has put there."""
    holders = evaluator.models.state_holders(getattr(code.nodes[read.base], "name", ""))
    if not holders or not any(type(base) in (Unknown, Outside) for base in bases):
        return values
    stored = []
    for word in (words.changed(words.member(holder, read.name)) for holder in holders):
        for storer in map(evaluator.program.code, evaluator.program.mentions(word)):
            for _, change in _changes(storer):
                if state_assigned(evaluator, storer, change) == read.name:
                    stored.append(evaluator.evaluate(change.value, evaluator.top(storer)))
    known = tuple(atom for atom in values if type(atom) not in (Unknown, Outside))
    return filled_in_later(join([known, *stored])) if stored else values


def state_assigned(evaluator: Evaluator, code: Code, change: ir.Changed) -> str | None:
    holder = getattr(code.nodes[change.base], "name", "")
    return _attribute_assigned(code, change) if evaluator.models.state_holders(holder) else None


def with_changes_to_classes(
    evaluator: Evaluator, line: list[Class], name: str, values: Values
) -> Values:
    """Adds to what a line of classes binds whatever is put there after their definitions."""
    if not evaluator.program.mentions(words.changed(words.attribute(name))):
        return values

    def is_in_line(atom: Atom) -> bool:
        return isinstance(atom, Class) and any(atom.place == each.place for each in line)

    def changed() -> Values:
        return join([values, *through_attribute(evaluator, name, is_in_line)])

    known, key = evaluator.objects.changed_members, (tuple(line), name)
    if key in known:
        return known[key]
    return evaluator.memo.work_out(
        known, key, changed, lambda is_cycle: values if is_cycle else values + UNKNOWN
    )


def with_changes_by_importers(evaluator: Evaluator, file: File, name: str, held: Values) -> Values:
    """Adds to a module's containers and objects what the files that import them do to them."""
    if not any(isinstance(atom, (Collection, Table, Instance)) for atom in held):
        return held
    variants: list[Values] = []
    assigned: dict[str, list[Lazy]] = defaultdict(list)
    for importer, member, local in evaluator.program.imports.all_importers(file, name):
        for index in importer.mentioning(words.changed(local)):
            code = evaluator.program.code((importer.path, index))
            for node_id, change in _changes(code, but=("disturb", "within")):
                reads = map(code.nodes.__getitem__, _origins(code, change.base))
                if not any(_reads_import(each, member, local) for each in reads):
                    continue
                if attribute := _attribute_assigned(code, change):
                    assigned[attribute].append(evaluator.lazy(change.value, evaluator.top(code)))
                elif not all(isinstance(atom, Instance) for atom in held):
                    variants.append(evaluator.evaluate(node_id, evaluator.top(code)))
    return join([tuple(_with_attributes(evaluator, atom, assigned) for atom in held), *variants])


def _with_attributes(evaluator: Evaluator, atom: Atom, assigned: dict[str, list[Lazy]]) -> Atom:
    """One object with wider attributes costs far less than a variant for each assignment."""
    if not isinstance(atom, Instance) or not assigned:
        return atom

    def either(name: str) -> Values:
        before = evaluator.objects.attribute(atom, name, atom.cls.frame)
        return join([before, *(value() for value in assigned[name])])

    return atom._replace(fields=(*atom.fields, *((n, partial(either, n)) for n in assigned)))


def _attribute_assigned(code: Code, change: ir.Changed) -> str | None:
    is_assignment = change.change == "attribute" and change.key is not None
    return getattr(code.nodes[change.key or 0], "value", None) if is_assignment else None


def _changes(code: Code, but: tuple[str, ...] = ADD_NOTHING) -> Iterator[tuple[NodeId, ir.Changed]]:
    for node_id, node in enumerate(code.nodes):
        if type(node) is ir.Changed and node.change not in but:
            yield node_id, node


def _origins(code: Code, node: NodeId) -> list[NodeId]:
    return alternatives(code.nodes, node, to_origin=True)


def _is_named_outright(code: Code, node_id: NodeId) -> bool:
    node = code.nodes[node_id]
    if type(node) is ir.Attribute:
        return any(_is_named_outright(code, each) for each in _origins(code, node.base))
    return type(node) in (ir.Global, ir.Import)


def _reads_import(node: ir.Node, member: str, local: str) -> bool:
    if type(node) is ir.Import:
        return node.member == member
    return type(node) is ir.Global and node.name == local
