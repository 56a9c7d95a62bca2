"""What discovery knows. Nothing is ever withdrawn, and nothing is seen until the round has ended.

So every unit of a round is examined against the same facts, and their order cannot matter.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, KeysView, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import Effect, Effects, Route, Stop
from portlint.analysis.index.program import Place, UnitId
from portlint.ir.nodes import NodeId

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)

Rank = tuple[int, Route]
"""The cost of a fact and the route to it. If a fact is learnt twice, the lower rank is kept."""


Input = NodeId | tuple[Place, str]
"""What an answer depends on: a parameter, or a class and the name of an instance's attribute.

An empty name stands for the whole instance.
"""


class Dependence(NamedTuple):
    input: Input
    on_default: bool
    on_a_part: bool
    """On an attribute or an item of the argument, rather than on the argument itself."""
    for_anchor: bool


class Summary(NamedTuple):
    """What a wrapper's site gives when the caller's arguments are all unknown."""

    effect: Effect
    """Its route is left out, and kept as the summary's rank."""
    dependences: frozenset[Dependence]


class Cell:
    """The facts of one relation about one subject, or one set of relevant words."""

    __slots__ = ("changed_in", "members", "readers")

    def __init__(self) -> None:
        self.members: dict[Any, Rank] = {}
        self.readers: dict[CallContext, None] = {}
        self.changed_in = -1


class Journal:
    """What one unit has read and said, each thing once, so that a later search can replay it."""

    def __init__(self) -> None:
        self.reads: dict[tuple[str, Any], None] = {}
        self.added: dict[tuple[str, Any, Any, int, Route], None] = {}
        self.marks: dict[tuple[Any, ...], None] = {}
        self._sizes = (0, 0, 0)

    def news(self) -> tuple[list[Any], list[Any], list[Any]]:
        """What has been added to each since the last call."""
        reads, added, marks = self._sizes
        self._sizes = len(self.reads), len(self.added), len(self.marks)
        return list(self.reads)[reads:], list(self.added)[added:], list(self.marks)[marks:]


class Relation(Generic[K, V]):
    def __init__(self, facts: Facts, name: str) -> None:
        self._facts = facts
        self._name = name
        self.cells: dict[K, Cell] = defaultdict(Cell)
        facts.relations[name] = self

    def __getitem__(self, subject: K) -> Mapping[V, Rank]:
        """Whoever asks is examined again when the answer grows."""
        cell = self.cells[subject]
        cell.readers[self._facts.reader] = None
        self._facts.read.add(cell)
        if journal := self._facts.journal:
            journal.reads[self._name, subject] = None
        return cell.members

    def add(self, subject: K, member: V, cost: int = 0, route: Route = ()) -> bool:
        """Returns whether the fact is new, or cheaper than before."""
        cell, facts = self.cells[subject], self._facts
        if facts.journal:
            facts.journal.added[self._name, subject, member, cost, route] = None
        if member in cell.members and cost >= cell.members[member][0]:
            return False
        learnt = facts.learnt.setdefault(cell, {})
        learnt[member] = min(learnt.get(member, (cost, route)), (cost, route))
        return True


class About(Relation[Place, V]):
    """A relation about functions and classes. A new fact has the defining unit examined again."""

    def add(self, subject: Place, member: V, cost: int = 0, route: Route = ()) -> bool:
        if is_new := super().add(subject, member, cost, route):
            self._facts.agenda.add([subject[0].id])
        return is_new


class Words(NamedTuple):
    """A set of relevant words. The index, and not a list of readers, tells which units they
    concern.
    """

    relation: Relation[Hashable, str]
    where: Hashable
    learnt: dict[Cell, dict[Any, Rank]]

    @property
    def relevant(self) -> KeysView[str]:
        return self.relation.cells[self.where].members.keys()

    def add(self, words: Iterable[str]) -> set[str]:
        """Returns the words that were not relevant before."""
        words = set(words)
        fresh = words.difference(self.learnt.get(self.relation.cells[self.where], ()))
        return {word for word in words if self.relation.add(self.where, word) and word in fresh}


class Facts:
    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.journal: Journal | None = None
        self.relations: dict[str, Relation[Any, Any]] = {}
        self.open_sites: About[Stop] = About(self, "open sites")
        """A wrapper's nodes that depend on what it is given."""
        self.method_sites: Relation[Place, Hashable] = Relation(self, "method sites")
        """For a class, each distinct thing that its methods do with what it is constructed with.
        The fact's route starts at one open site that does it.
        """
        self.dependent_callees: Relation[Stop, Stop] = Relation(self, "onward")
        """For an open site that is a call, the callee's sites that make it depend on its callers.

        The cost is negative: minus the number of wrappers further up at which a caller is still
        asked.
        """
        self.summaries: Relation[tuple[Place, Stop], Summary] = Relation(self, "summaries")
        self.callees: Relation[Stop, Place] = Relation(self, "callees")
        """The wrappers that a node calls, whatever the arguments of its own function are."""
        self.tracked_members: About[str] = About(self, "carriers")
        """The members of a class that hold tracked values. For a function, `""` is its result."""
        self.constructors: About[None] = About(self, "constructors")
        """The classes whose initialisers are wrappers."""
        self.wrapping_methods: Relation[str | tuple[Place, str], Place] = Relation(
            self, "wrapping methods"
        )
        """The methods that are wrappers, by their `method_key` or by an interface that they
        implement.
        """
        self.ambiguous_calls: Relation[str, str] = Relation(self, "ambiguous")
        """For a name that too many wrapping methods have, the texts that its calls pass."""
        self.member_wrappers: Relation[Place | str, Place] = Relation(self, "member wrappers")
        """The wrappers that a class defines, or the module with this path."""
        self.given_a_wrapper: Relation[UnitId, NodeId] = Relation(self, "given")
        """The calls that hand a wrapper to a library."""
        self.tracked_nodes: Relation[UnitId, NodeId] = Relation(self, "tracked")
        self._words: Relation[Hashable, str] = Relation(self, "words")
        self.effects_by_unit: dict[UnitId, Effects] = {}
        """Only attribution reads these."""

        self.round = 0
        self.reader: CallContext
        self.read: set[Cell] = set()
        self.learnt: dict[Cell, dict[Any, Rank]] = {}

    @property
    def effects(self) -> Effects:
        """The effects of the unit that is being examined."""
        known, unit = self.effects_by_unit, self.reader.unit
        return known.get(unit) or known.setdefault(unit, Effects(set(), set(), set(), {}))

    def words(self, where: Hashable) -> Words:
        return Words(self._words, where, self.learnt)

    def new_words(self) -> set[tuple[Hashable, str]]:
        """Those that have become relevant in this round, each with where."""
        cells = self._words.cells.items()
        return {(where, word) for where, cell in cells for word in self.learnt.get(cell, ())}

    def end_round(self) -> bool:
        """Makes what was learnt visible. Returns whether there may be more to learn."""
        learnt, self.learnt = self.learnt, {}
        for cell, members in learnt.items():
            cell.members.update(members)
            cell.changed_in = self.round
            for context in cell.readers:
                context.is_stale = True
            self.agenda.add({context.unit for context in cell.readers})
        self.round += 1
        return bool(learnt)

    def forget_readers(self) -> None:
        """Frees memory: the readers keep every frame of the search alive."""
        vars(self).pop("reader", None)
        for relation in self.relations.values():
            for cell in relation.cells.values():
                cell.readers.clear()
