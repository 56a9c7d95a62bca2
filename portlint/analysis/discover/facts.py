"""What discovery knows. Nothing is ever withdrawn, and nothing is seen until the round has ended.

So every unit of a round is examined against the same facts, and their order cannot matter.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.discover.effects import Effect, Effects, Route, Stop
from portlint.analysis.discover.entries import Entry
from portlint.analysis.index.program import Place, UnitId
from portlint.analysis.values.atoms import Function
from portlint.ir.nodes import NodeId

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)

Rank = tuple[int, Route]
"""Of two ways to know one fact, the lower is kept."""


Input = NodeId | tuple[Place, str]
"""A parameter; or a class, and an attribute of its instances or else "" for one as a whole."""


class Dependence(NamedTuple):
    input: Input
    on_default: bool
    on_a_part: bool
    """On an attribute or an item of the argument, rather than on the argument itself."""
    for_anchor: bool


class Summary(NamedTuple):
    """What a wrapper's site gives for a caller that reveals nothing."""

    effect: Effect
    """With no route: that is its rank."""
    dependences: frozenset[Dependence]


class Cell:
    """The facts of one relation about one subject."""

    __slots__ = ("changed_in", "members", "readers")

    def __init__(self) -> None:
        self.members: dict[Any, Rank] = {}
        self.readers: set[Entry] = set()
        self.changed_in = -1


class Relation(Generic[K, V]):
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._cells: dict[K, Cell] = {}

    def __getitem__(self, subject: K) -> Mapping[V, Rank]:
        """Whoever asks is examined again when the answer grows."""
        cell = self._cells.get(subject) or self._cells.setdefault(subject, Cell())
        cell.readers.add(self._facts.reader)
        self._facts.read.add(cell)
        return cell.members

    def add(self, subject: K, member: V, cost: int = 0, route: Route = ()) -> None:
        cell = self._cells.get(subject) or self._cells.setdefault(subject, Cell())
        if member not in cell.members or cost < cell.members[member][0]:
            learnt = self._facts.learnt.setdefault(cell, {})
            learnt[member] = min(learnt.get(member, (cost, route)), (cost, route))

    def changed_in(self, subject: K) -> int:
        return self._cells[subject].changed_in

    def subjects(self) -> set[K]:
        return {subject for subject, cell in self._cells.items() if cell.members}


class About(Relation[Place, V]):
    """A relation about functions and classes. The unit that defines one always cares."""

    def add(self, subject: Place, member: V, cost: int = 0, route: Route = ()) -> None:
        super().add(subject, member, cost, route)
        if self._cells[subject] in self._facts.learnt:
            self._facts.agenda.add([subject[0].id])


class Words:
    """A set of hot words. Units are led to them by the index, rather than by having asked."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.hot: set[str] = set()
        self.heated: set[str] = set()
        """Those of the next round too."""

    def add(self, words: Iterable[str]) -> set[str]:
        """Returns those that are new."""
        if fresh := set(words) - self.heated:
            self.heated |= fresh
            self._facts.heated.append((self, fresh))
        return fresh


class Facts:
    def __init__(self, agenda: Agenda) -> None:
        self.open_sites: About[Stop] = About(self)
        """A wrapper's nodes that depend on what it is given."""
        self.onward: Relation[Stop, Stop] = Relation(self)
        """For an open site, those of its callees that make it one. The cost is minus the slack:
        how many wrappers further up a caller is still worth asking.
        """
        self.summaries: Relation[tuple[Place, Stop], Summary] = Relation(self)
        self.callees: Relation[Stop, Place] = Relation(self)
        """The wrappers that a node calls whoever its own callers are."""
        self.carriers: About[str] = About(self)
        """A function returns a tracked value; a class has these tracked members."""
        self.constructors: About[None] = About(self)
        """A class's initialiser is a wrapper."""
        self.wrapping_methods: Relation[str | tuple[Place, str], Function] = Relation(self)
        """By the way that a call spells them, or by an interface that they implement."""
        self.tracked_nodes: Relation[UnitId, NodeId] = Relation(self)
        self.effects = Effects(set(), set(), set(), {})
        """Only attribution reads these."""

        self.agenda = agenda
        self.round = 0
        self.reader: Entry
        self.read: set[Cell] = set()
        self.learnt: dict[Cell, dict[Any, Rank]] = {}
        self.heated: list[tuple[Words, set[str]]] = []

    def end_round(self) -> bool:
        """Shows what was learnt, if anything was."""
        learnt, heated, self.learnt, self.heated = self.learnt, self.heated, {}, []
        for cell, members in learnt.items():
            cell.members.update(members)
            cell.changed_in = self.round
            for entry in cell.readers:
                entry.is_stale = True
            self.agenda.add({entry.unit for entry in cell.readers})
        for words, fresh in heated:
            words.hot |= fresh
        self.round += 1
        return bool(learnt or heated)
