"""Examines units, round after round, until nothing new is learnt."""

from collections.abc import Callable, Mapping

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.discover.effects import Effects
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.examiner import Examiner
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.relevance import Relevance
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.index.program import File, Program, UnitId


class Search:
    def __init__(
        self,
        program: Program,
        hooks: HookTable,
        begin: Callable[[], tuple[Evaluator, Events]],
        files: Mapping[str, File],
    ) -> None:
        """Searches the units of `files`. `begin` makes a new evaluator."""
        self._files = files
        self._program = program
        self._hooks = hooks
        self._begin = begin
        self._facts = Facts(Agenda(program, files))
        self._relevance = Relevance(program, hooks, self._facts)

    def run(self, exhaustive: bool, progress: Callable[[int, int], None]) -> dict[UnitId, Effects]:
        """`exhaustive` examines every unit in every round: it trusts no outline or agenda."""
        facts, agenda = self._facts, self._facts.agenda
        examiner = self._examiner(facts, self._relevance)
        self._relevance.start(self._files.values())
        facts.end_round()
        done, is_learning = set(), True
        while is_learning and not self._program.work.is_hopeless:
            if exhaustive:
                agenda.add(self._program.units())
            for unit in agenda.next_round():
                examiner.examine_unit(self._program.lowered(unit))
                done.add(unit)
                progress(len(done), len(agenda.seen))
            is_learning = facts.end_round()
        facts.forget_readers()
        return facts.effects_by_unit

    def is_on_its_own(self, unit: UnitId) -> bool:
        """Whether no other unit's examination has had anything from this one."""
        return unit not in self._facts.influential and unit not in self._program.reads.evaluated

    def again(self, unit: UnitId) -> Effects | None:
        """The effects of such a unit after an edit, or None if it now matters to others."""
        facts = Facts(Agenda(self._program, within=()), self._facts)
        examiner = self._examiner(facts, self._relevance.following(facts))
        facts.end_round()
        is_learning = True
        while is_learning and not facts.influential:
            examiner.examine_unit(self._program.lowered(unit))
            is_learning = facts.end_round()
        return None if facts.influential else facts.effects

    def places_in_summaries(self) -> set[str]:
        """The files whose lines the facts hold, and which therefore cannot move."""
        effects = (s.effect for c in self._facts.cells["summaries"].values() for s in c.members)
        places = (p for e in effects for p in (e.handed_up_at, getattr(e.answer, "at", None)))
        return {place.file for place in places if place}

    def _examiner(self, facts: Facts, relevance: Relevance) -> Examiner:
        evaluator, events = self._begin()
        return Examiner(evaluator, self._hooks, events, facts, relevance)
