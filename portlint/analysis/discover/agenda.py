"""The units that wait to be examined in the next round."""

from collections.abc import Iterable

from portlint.analysis.index.program import Program, UnitId


class Agenda:
    def __init__(self, program: Program, is_closed: bool = False) -> None:
        self._is_closed = is_closed
        self._program = program
        self._waiting: dict[UnitId, None] = {}
        self.seen: set[UnitId] = set()

    def add(self, units: Iterable[UnitId]) -> None:
        if self._is_closed:
            return
        wanted = [unit for unit in units if not self._program.unit(unit).only_imports]
        self._waiting.update(dict.fromkeys(wanted))
        if fresh := [unit for unit in wanted if unit not in self.seen]:
            self.seen.update(fresh)
            self._program.prefetch(fresh)

    def next_round(self) -> list[UnitId]:
        """Any order gives the same facts. This one gives workers time to lower the new units."""
        units, self._waiting = self._waiting, {}
        return sorted(units, key=lambda unit: not self._program.is_lowered(unit))
