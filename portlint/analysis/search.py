"""Examines units until nothing new is learnt."""

from collections.abc import Callable

from portlint.analysis.examiner import Examiner
from portlint.analysis.hooks import HookTable
from portlint.analysis.program import Program
from portlint.records import Finding


def search(
    program: Program, hooks: HookTable, exhaustive: bool, progress: Callable[[int, int], None]
) -> list[Finding]:
    """What is known only grows, so the order of examination does not change the result."""
    examiner = Examiner(program, hooks)
    examiner.interest.start(exhaustive)
    agenda = examiner.interest.agenda
    for unit in agenda:
        examiner.examine_unit(program.code(unit))
        progress(*agenda.progress)
    return examiner.ledger.findings()
