"""Examines units, round after round, until nothing new is learnt."""

from collections.abc import Callable, Mapping

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.discover.effects import Effects
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.examiner import Examiner
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.relevance import Relevance
from portlint.analysis.discover.replay import History, Past, Replay
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.index.program import File, Program, UnitId

Progress = Callable[[int, int], None]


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

    def run(self, exhaustive: bool, progress: Progress) -> dict[UnitId, Effects]:
        """`exhaustive` examines every unit in every round: it trusts no outline or agenda."""
        examiner = self._examiner(self._begin(), self._facts, self._relevance)

        def examine(unit: UnitId) -> None:
            examiner.examine_unit(self._program.code(unit))

        self._rounds(examine, self._facts.end_round, progress, exhaustive)
        return self._facts.effects_by_unit

    def replay(
        self, earlier: History, changed: int, progress: Progress
    ) -> tuple[dict[UnitId, Effects], Callable[[], History]]:
        """The same, with an earlier search's help. Also gives a way to get this one's history."""
        program, evaluation = self._program, self._begin()
        is_comparable = earlier.configuration == self._relevance.configuration
        past = Past(program, earlier if is_comparable else History({}, [], None), changed)
        while True:
            examiner = self._examiner(evaluation, self._facts, self._relevance)
            replay = Replay(program, self._facts, self._relevance, examiner, past)
            self._rounds(replay.examine, replay.end_round, progress)
            if replay.finish() or program.work.left < 0:
                return self._facts.effects_by_unit, replay.history
            self._facts = Facts(Agenda(program, self._files))
            self._relevance = self._relevance.following(self._facts)

    def _rounds(
        self,
        examine: Callable[[UnitId], None],
        end_round: Callable[[], bool],
        progress: Progress,
        exhaustive: bool = False,
    ) -> None:
        agenda, dependencies = self._facts.agenda, self._program.dependencies
        with dependencies.paused():
            self._relevance.start(self._files.values())
            end_round()
        done, is_learning = set(), True
        while is_learning and not self._program.work.is_hopeless:
            if exhaustive:
                agenda.add(self._program.units())
            for unit in agenda.next_round():
                examine(unit)
                done.add(unit)
                progress(len(done), len(agenda.seen))
            with dependencies.paused():
                is_learning = end_round()
        self._facts.forget_readers()

    def _examiner(
        self, evaluation: tuple[Evaluator, Events], facts: Facts, relevance: Relevance
    ) -> Examiner:
        evaluator, events = evaluation
        return Examiner(evaluator, self._hooks, events, facts, relevance)
