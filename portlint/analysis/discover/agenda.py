"""The units that wait to be examined in the next round."""

from collections.abc import Container, Iterable

from portlint.analysis.index.program import Program, UnitId


class Agenda:
    def __init__(self, program: Program, within: Container[str]) -> None:
        """Units outside the files `within` are never put on it."""
        self._within = within
        self._program = program
        self._waiting: dict[UnitId, None] = {}
        self.seen: set[UnitId] = set()

    def add(self, units: Iterable[UnitId]) -> None:
        program, within = self._program, self._within
        wanted = [
            unit for unit in units if unit[0] in within and not program.unit(unit).only_imports
        ]
        self._waiting.update(dict.fromkeys(wanted))
        if fresh := [unit for unit in wanted if unit not in self.seen]:
            self.seen.update(fresh)
            self._program.prefetch(fresh)

    def next_round(self) -> list[UnitId]:
        """Any order gives the same facts. This one gives workers time to lower the new units."""
        units, self._waiting = self._waiting, {}
        return sorted(units, key=lambda unit: not self._program.is_lowered(unit))
