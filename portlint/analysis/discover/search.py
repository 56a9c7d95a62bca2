"""Examines units, round after round, until nothing new is learnt."""

from collections.abc import Callable

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.discover.effects import Effects
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.examiner import Examiner
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.relevance import Relevance
from portlint.analysis.evaluate.evaluator import Evaluator


def discover(
    evaluator: Evaluator,
    hooks: HookTable,
    events: Events,
    exhaustive: bool,
    progress: Callable[[int, int], None],
) -> Effects:
    """`exhaustive` examines every unit in every round, so it trusts no outline and no agenda."""
    program, agenda = evaluator.program, Agenda(evaluator.program)
    facts = Facts(agenda)
    relevance = Relevance(program, hooks, facts, agenda)
    examiner = Examiner(evaluator, hooks, events, facts, relevance)
    relevance.start()
    facts.end_round()
    done, is_learning = set(), True
    while is_learning:
        if exhaustive:
            agenda.add(program.units())
        for unit in agenda.next_round():
            examiner.examine_unit(program.code(unit))
            done.add(unit)
            progress(len(done), len(agenda.seen))
        is_learning = facts.end_round()
    return facts.effects._replace(wrappers=facts.open_sites.subjects())
