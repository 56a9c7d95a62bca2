"""Gets outlines and graphs, from the cache if it has them and else from the front ends."""

from collections.abc import Callable, Iterable, Sequence

from portlint.analysis.index.program import UnitId
from portlint.driver.contents import Contents
from portlint.driver.parsed_files import ParsedFiles
from portlint.driver.store import key_of
from portlint.driver.tasks import Key, Result, Task
from portlint.driver.workers import Workers
from portlint.ir import codec
from portlint.ir.builder import Builder
from portlint.ir.frontend import Sought, extent_of
from portlint.ir.graph import Graph
from portlint.ir.outline import Outline
from portlint.model.records import Site, Unreadable


class Parsing:
    def __init__(
        self, contents: Contents, sought: Sought, files: ParsedFiles, jobs: int | None
    ) -> None:
        self._contents = contents
        self._sought = sought
        self._sought_key = key_of(list(map(list, sought)))
        self._files = files
        self._workers = Workers(jobs, self._keep)
        self._failures: dict[Key, Result] = {}
        """Reported only once their result is needed, so that timing changes nothing."""
        self.outlines: dict[str, Outline] = {}
        self.unreadable: dict[str, Unreadable] = {}
        self.is_repeatable = True
        """False after a crash, which another run may not have."""

    def close(self) -> None:
        self._workers.close()

    def outline(
        self, paths: Sequence[str], progress: Callable[[int, int], None] = lambda *_: None
    ) -> None:
        tasks = []
        for path in paths:
            self.outlines.pop(path, None)
            try:
                data = self._contents.read(path)
            except OSError as error:
                self._fail(path, error.strerror or str(error), 1, 1)
                continue
            key = key_of(self._contents.digest(path), path.rpartition(".")[2], self._sought_key)
            entry = self._files.open(path, key)
            if entry.outline is None:
                tasks.append(Task(path, data, self._sought))
            else:
                self.outlines[path] = entry.decoded
        tasks.sort(key=lambda task: -task.weight)
        self._workers.submit(tasks)
        for done, task in enumerate(tasks, 1):
            if task.path not in self.outlines:
                self._await(task)
            progress(done, len(tasks))

    def foresee(self, units: Iterable[UnitId]) -> None:
        """Workers lower these in the background."""
        self._workers.submit(self._task(unit) for unit in units if self._is_missing(unit))

    def graph(self, unit: UnitId) -> tuple[Graph, int]:
        path, index = unit
        graphs = self._files.by_path[path].graphs
        if index not in graphs:
            self._await(self._task(unit))
        if index not in graphs:
            return Builder().finish(), 0
        first_line, data = graphs[index]
        return codec.decode_graph(data), self.outlines[path].units[index].first_line - first_line

    def _is_missing(self, unit: UnitId) -> bool:
        return unit[1] not in self._files.by_path[unit[0]].graphs and unit not in self._failures

    def _task(self, unit: UnitId) -> Task:
        path, index = unit
        extent = extent_of(self.outlines[path].units[index])
        return Task(path, self._contents.read(path), self._sought, index, extent)

    def _await(self, task: Task) -> None:
        if task.key not in self._failures:
            self._workers.finish(task)
        if (result := self._failures.get(task.key)) and result.failure:
            self._fail(task.path, *result.failure)
            self.is_repeatable &= not result.crashed

    def _keep(self, task: Task, result: Result) -> None:
        entry = self._files.by_path[task.path]
        if result.failure:
            self._failures[task.key] = result
            return
        if result.outline is not None:
            entry.outline = result.outline
            self.outlines[task.path] = entry.decoded
            self._files.inherit(task.path, self.outlines[task.path])
        units = self.outlines[task.path].units
        entry.graphs.update((i, (units[i].first_line, data)) for i, data in result.graphs.items())
        entry.is_saved = False

    def _fail(self, path: str, reason: str, line: int, column: int) -> None:
        failure = Unreadable(Site(path, line, column, line, column + 1), reason)
        self.unreadable[path] = min(failure, self.unreadable.get(path, failure))
