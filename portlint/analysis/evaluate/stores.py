"""What code elsewhere stores in an object, by whichever way it has come to hold that object.

    def relocate(job):            # The stores of `.out` are found by that name. This one's
        job.out = "/srv/out"      # holder is a parameter, so it is asked of the function's callers.

They are looked for only where a member would otherwise pass for certain. An evaluator of their own
works them out, with no regard to each other: or they would tie much of a project into one cycle.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.callers import Callers
from portlint.analysis.index.program import Code
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Atom,
    Class,
    Collection,
    Instance,
    Lazy,
    Module,
    Scalar,
    Table,
    Unknown,
    Values,
    is_blank,
    join,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.indexing import members_changed
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives
from portlint.ir.outline import COMPUTED

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class _Store(NamedTuple):
    holder: Atom
    value: Lazy
    """That of an attribute; or a mapping, with its keys."""


class Stores:
    def __init__(self, reader: Evaluator, begin: Callable[[], Evaluator] | None) -> None:
        """With nothing to `begin` another evaluator, it finds none."""
        self._reader = reader
        self._program = reader.program
        self._callers = begin and cache(lambda: Callers(begin()))
        self._stores = cache(lambda *key: list(self._found(*key)))
        self._known: dict[Hashable, Values] = {}

    def in_attribute(self, holder: Atom, name: str, values: Values) -> Values:
        """Adds to the values that the holder's own code gives it."""
        if not (self._callers and _identity(holder) and _is_certain(values)):
            return values
        found = [values, self._stored(holder, words.attribute(name))]
        if type(holder) is not Table and self._program.mentions(words.key(name)):
            tables = self._stored(holder, words.attribute(COMPUTED))
            found.append(containers.computed(tables, name, surely=True))
        return join(found)

    def under_keys(self, holder: Table, keys: Values, values: Values) -> Values:
        key = keys[0].literal if len(keys) == 1 and type(keys[0]) is Text else None
        if key is None or not (self._callers and holder.written_at and _is_certain(values)):
            return values
        return join([values, containers.computed(self._stored(holder, words.key(key)), key, True)])

    def _stored(self, holder: Atom, word: str) -> Values:
        is_any = type(holder) is Instance and not holder.construction.site
        key = (_identity(holder), word)
        if key not in self._known:
            stores = (s for s in self._stores(word, is_any) if self._may_be(holder, s.holder))
            self._known[key] = join(value() for value in dict.fromkeys(s.value for s in stores))
        return self._known[key]

    def _may_be(self, read: Atom, changed: Atom) -> bool:
        if type(read) is not Instance or type(changed) is not Instance:
            return type(read) is type(changed) and _identity(read) == _identity(changed)
        assert self._callers
        if not read.construction.site:
            heir, base, objects = changed, read, self._callers().evaluator.objects
        elif not changed.construction.site:
            heir, base, objects = read, changed, self._reader.objects
        else:
            return _identity(read) == _identity(changed)
        return base.cls.place in (each.place for each in objects.first_party(heir.cls))

    def _found(self, word: str, direct_too: bool) -> Iterator[_Store]:
        units = self._program.mentions(words.stored(word))
        self._program.prefetch(units)
        for code in map(self._program.code, units):
            for node_id in code.graph.mentions.get(words.stored(word), ()):
                change = code.nodes[node_id]
                assert isinstance(change, ir.Changed)
                value = change.value if change.change == "attribute" else node_id
                for member, holder in members_changed(code.nodes, change):
                    if member == word and (direct_too or not _is_direct(code, holder)):
                        yield from self._made(
                            code, holder, value if holder == change.base else node_id
                        )

    def _made(self, code: Code, holder: NodeId, value: NodeId) -> Iterator[_Store]:
        assert self._callers
        callers = self._callers()
        for frame in callers.settling(code, holder):
            stored = cache(partial(_detached, callers.evaluator.lazy(value, frame)))
            yield from (_Store(atom, stored) for atom in callers.evaluator.evaluate(holder, frame))


def _identity(atom: Atom) -> Hashable:
    """None for what no code can store in."""
    if type(atom) is Instance:
        return atom.cls.place, atom.construction.frame.code, atom.construction.node
    if type(atom) is Table:
        return atom.written_at
    return atom.path if type(atom) is Module else atom.place if type(atom) is Class else None


def _is_certain(values: Values) -> bool:
    kinds = set(map(type, values))
    return (
        Unknown not in kinds
        and not kinds.isdisjoint((Text, Collection, Table))
        and not any(map(_is_open, values))
    )


def _is_open(atom: Atom) -> bool:
    """An empty container is taken to be filled out of sight."""
    return (
        is_blank(atom) if type(atom) is Text else type(atom) in (Collection, Table) and not atom[0]
    )


def _is_direct(code: Code, holder: NodeId) -> bool:
    """Whoever has that very object sees a change by its own variable, and in its order."""
    nodes, name = code.nodes, getattr(code.nodes[holder], "name", None)

    def is_its_own(origin: NodeId) -> bool:
        node = nodes[origin]
        if type(node) is ir.Mapping:
            return any(
                getattr(nodes[user], "name", "") == name for user in code.graph.users[origin]
            )
        return getattr(node, "style", "") == "receiver" or (
            type(node) is ir.Global and node.name == name
        )

    return all(map(is_its_own, alternatives(nodes, holder, to_origin=True)))


def _detached(values: Lazy, depth: int = 0) -> Values:
    """Their data, with nothing that refers to the evaluator which they came from."""

    def inner(member: Lazy) -> Lazy:
        return cache(partial(_detached, member, depth + 1))

    def data(atom: Atom) -> Values:
        if type(atom) is Text:
            return (Text(tuple(piece._replace(via=()) for piece in atom.pieces), atom.is_path),)
        if type(atom) is Scalar:
            return (atom._replace(via=()),)
        if type(atom) is Collection and depth < Limits.nesting:
            return (Collection(tuple(map(inner, atom.items)), atom.exact),)
        if type(atom) is Table and depth < Limits.nesting:
            return (Table(tuple((key and inner(key), inner(v)) for key, v in atom.entries)),)
        return UNKNOWN

    return join(map(data, values()))
