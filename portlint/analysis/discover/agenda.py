"""The units that wait to be examined, in an order that seldom examines one too early."""

from collections.abc import Iterable, Iterator

from portlint.analysis.index.program import Program, UnitId


class Agenda:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._waiting: set[UnitId] = set()
        self._just_found: list[UnitId] = []
        self._unexamined: list[UnitId] = []
        self._needs: dict[UnitId, set[UnitId]] = {}
        """For every unit that has ever waited, the units whose facts it has asked about."""

    def add(self, units: Iterable[UnitId]) -> None:
        for unit in units:
            if unit in self._needs:
                self._waiting.add(unit)
            elif not self._program.unit(unit).only_imports:
                self._needs[unit] = set()
                self._waiting.add(unit)
                self._just_found.append(unit)

    def note_need(self, unit: UnitId, of: UnitId) -> None:
        self._needs[unit].add(of)

    @property
    def progress(self) -> tuple[int, int]:
        return len(self._needs) - len(self._waiting), len(self._needs)

    def __iter__(self) -> Iterator[UnitId]:
        """Ends when nothing waits. New units come first, then callees before their callers."""
        self._take_in()
        while self._waiting:
            batch, self._unexamined = self._unexamined, []
            for unit in batch or self._callees_first():
                while unit in self._waiting:
                    self._waiting.remove(unit)
                    yield unit
                    self._take_in()

    def _take_in(self) -> None:
        found, self._just_found = sorted(self._just_found), []
        self._unexamined += found
        self._program.prefetch(found)

    def _callees_first(self) -> list[UnitId]:
        """Every unit that has been examined."""
        order: list[UnitId] = []
        unvisited = set(self._needs)

        def visit(units: Iterable[UnitId]) -> None:
            for unit in sorted(units):
                if unit in unvisited:
                    unvisited.remove(unit)
                    visit(self._needs[unit])
                    order.append(unit)

        visit(self._needs)
        return order
