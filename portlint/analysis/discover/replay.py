"""Repeats what each unit did in an earlier search, for as long as its inputs are the same.

An examination's inputs are the program, the facts that it reads and the relevant words. The driver
has checked the first (see `index.dependencies`). For the others, each round's new facts and words
are compared with those of the earlier search, and whatever differs is *tainted* from then on.

A unit may turn out to need examining after some of its rounds were replayed. It must then have gone
through those rounds itself, so the search starts again without its record.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, cast

from portlint.analysis.discover import codec
from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import Effects
from portlint.analysis.discover.examiner import Examiner
from portlint.analysis.discover.facts import Cell, Facts, Journal
from portlint.analysis.discover.relevance import Relevance
from portlint.analysis.index.program import Program, UnitId

Round = tuple[int, list[Any], list[Any], list[Any]]
"""One examination: its round, the cells that it first read, its facts, and its `mark_…` calls."""
Words = set[tuple[Hashable, str]]


class Record(NamedTuple):
    """What one unit did, as plain data."""

    mask: int
    """What it depended on."""
    places: list[Hashable]
    words: list[str]
    """Its examination changes if one of these words is relevant in one of those places."""
    data: bytes
    """Its rounds and its effects."""


class History(NamedTuple):
    """What a whole search did."""

    records: Mapping[UnitId, Record]
    words: list[Words]
    """Those that became relevant in each round."""
    configuration: object
    """Whatever else every examination depends on."""


class _Reader:
    """Stands for a replayed unit among a cell's readers."""

    def __init__(self, unit: UnitId) -> None:
        self.unit = unit
        self.cells: set[Cell] = set()
        self.rounds_done = 0


class Replay:
    """One pass of a search, which also records the units that it examines."""

    def __init__(
        self,
        program: Program,
        facts: Facts,
        relevance: Relevance,
        examiner: Examiner,
        past: Past,
    ) -> None:
        self._program = program
        self._facts = facts
        self._relevance = relevance
        self._examiner = examiner
        self._past = past
        self._readers: dict[UnitId, _Reader] = {}
        self._journals: dict[UnitId, Journal] = defaultdict(Journal)
        self._rounds: dict[UnitId, list[Round]] = defaultdict(list)
        self._masks: dict[UnitId, int] = defaultdict(int)
        self._words: list[Words] = []
        self._tainted: set[Cell] = set()
        self._tainted_words: dict[Hashable, set[str]] = defaultdict(set)
        self._replayed_now: set[UnitId] = set()
        self._added_now: set[Any] = set()

    def examine(self, unit: UnitId) -> None:
        if unit in self._past.valid and self._replayed(unit):
            self._replayed_now.add(unit)
            return
        self._past.valid.discard(unit)
        facts, dependencies = self._facts, self._program.dependencies
        facts.journal = journal = self._journals[unit]
        dependencies.mask = self._masks[unit]
        self._examiner.examine_unit(self._program.code(unit))
        self._masks[unit], facts.journal = dependencies.mask, None
        reads, added, marks = journal.news()
        self._rounds[unit].append((facts.round, reads, added, marks))
        self._added_now.update(added)

    def _replayed(self, unit: UnitId) -> bool:
        facts, record, (rounds, _) = self._facts, self._past.records[unit], self._past.of(unit)
        reader = self._readers.get(unit) or _Reader(unit)
        if reader.rounds_done == len(rounds) or rounds[reader.rounds_done][0] != facts.round:
            return False
        _, reads, added, marks = rounds[reader.rounds_done]
        cells = [facts.relations[name].cells[subject] for name, subject in reads]
        reader.cells.update(cells)
        tainted_words = filter(None, map(self._tainted_words.get, record.places))
        if not self._tainted.isdisjoint(reader.cells) or any(
            not each.isdisjoint(record.words) for each in tainted_words
        ):
            return False
        self._readers[unit], facts.reader = reader, cast(CallContext, reader)
        reader.rounds_done += 1
        for cell in cells:
            cell.readers[facts.reader] = None
        with self._program.dependencies.paused():
            for name, *arguments in added:
                facts.relations[name].add(*arguments)
            for name, *arguments in marks:
                getattr(self._relevance, name)(*arguments)
        return True

    def end_round(self) -> bool:
        facts, number = self._facts, self._facts.round
        due = self._past.added_in.get(number, {}).items()
        missed = {each for unit, added in due if unit not in self._replayed_now for each in added}
        for name, subject, member, cost, _ in missed ^ self._added_now:
            cell = facts.relations[name].cells[subject]
            if member not in cell.members or cost < cell.members[member][0]:
                self._tainted.add(cell)
        self._words.append(facts.new_words())
        before = self._past.words[number] if number < len(self._past.words) else set()
        for place, word in before ^ self._words[-1]:
            self._tainted_words[place].add(word)
        self._replayed_now, self._added_now = set(), set()
        return facts.end_round()

    def finish(self) -> bool:
        """Adds the replayed units' effects. False if the search must start again."""
        past, readers = self._past, self._readers.items()
        unfinished = {unit for unit, each in readers if each.rounds_done < len(past.of(unit)[0])}
        past.valid -= unfinished
        if not past.valid.issuperset(self._readers):
            return False
        for unit in self._readers:
            if effects := past.of(unit)[1]:
                self._facts.effects_by_unit[unit] = effects
        return True

    def history(self) -> History:
        """Raises KeyError if a plug-in has given what cannot be stored."""
        records = {unit: self._past.records[unit] for unit in self._readers}
        for unit, rounds in self._rounds.items():
            data = codec.encode((rounds, self._facts.effects_by_unit.get(unit)))
            places, words = self._relevance.consulted_by(self._program.code(unit))
            records[unit] = Record(self._masks[unit], places, words, data)
        return History(records, self._words, self._relevance.configuration)


class Past:
    """An earlier search, decoded for this program."""

    def __init__(self, program: Program, history: History, changed: int) -> None:
        """`changed` is the mask of the files and queries that are no longer the same."""
        self.records, self.words = history.records, history.words
        self.valid = {unit for unit, each in self.records.items() if not each.mask & changed}
        """The units that may still be replayed."""
        decode = codec.decoder(program)
        with program.dependencies.paused():
            decoded = {unit: decode(each.data) for unit, each in self.records.items()}
        self.of: Callable[[UnitId], tuple[list[Round], Effects | None]] = decoded.__getitem__
        self.added_in: dict[int, dict[UnitId, list[Any]]] = defaultdict(dict)
        for unit, (rounds, _) in decoded.items():
            for number, _, added, _ in rounds:
                self.added_in[number][unit] = added
