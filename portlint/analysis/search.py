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
    done = 0
    while units := examiner.interest.next_units():
        program.prefetch(units)
        total = done + len(units)
        for unit in units:
            examiner.examine_unit(program.code(unit))
            done += 1
            progress(done, total)
    return examiner.ledger.findings()
