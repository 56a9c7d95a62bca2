"""Examines units until nothing new is learnt."""

from collections.abc import Callable

from portlint.analysis.discover.examiner import Examiner
from portlint.analysis.hooks import HookTable
from portlint.analysis.index.program import Program
from portlint.model.records import Finding


def search(
    program: Program, hooks: HookTable, exhaustive: bool, progress: Callable[[int, int], None]
) -> list[Finding]:
    """`exhaustive` goes on from where a lazy run ends, so it differs only by what that missed."""
    examiner = Examiner(program, hooks)

    def work_through_agenda() -> None:
        for unit in examiner.interest.agenda:
            examiner.examine_unit(program.code(unit))
            progress(*examiner.interest.agenda.progress)

    examiner.interest.start()
    work_through_agenda()
    if exhaustive:
        examiner.interest.widen_to_everything()
        work_through_agenda()
    return examiner.ledger.findings()
