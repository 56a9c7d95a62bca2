"""Gets outlines and graphs, from the cache if it has them and else from the front ends."""

import marshal
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from portlint.analysis.program import UnitId
from portlint.engine.contents import Contents
from portlint.engine.store import Store, key_of
from portlint.engine.tasks import Result, Task
from portlint.engine.workers import Workers
from portlint.ir import codec
from portlint.ir.builder import Builder
from portlint.ir.frontend import extent_of
from portlint.ir.graph import Graph
from portlint.ir.outline import Outline
from portlint.records import Site, Unreadable

Progress = Callable[[str, int, int], None]


class _Entry:
    """What is kept about one file's content."""

    def __init__(self, key: str, data: bytes | None) -> None:
        self.key = key
        self.outline: bytes | None
        self.graphs: dict[int, bytes]
        self.outline, self.graphs = marshal.loads(data) if data else (None, {})
        self.is_saved = True


class Parsing:
    def __init__(
        self,
        contents: Contents,
        needles: Sequence[str],
        store: Store,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._contents = contents
        self._needles = needles
        self._store = store
        self._workers = workers
        self._progress = progress
        self._entries: dict[str, _Entry] = {}
        self.outlines: dict[str, Outline] = {}
        self.unreadable: dict[str, Unreadable] = {}
        self.is_repeatable = True
        """False after a crash, which another run may not have."""

    def outline(self, paths: Sequence[str]) -> None:
        tasks = []
        for path in paths:
            try:
                data = self._contents.read(path)
            except OSError as error:
                self._fail(path, error.strerror or str(error), 1, 1)
                continue
            key = key_of(self._contents.digest(path), path.rpartition(".")[2], self._needles)
            entry = self._entries[path] = _Entry(key, self._store.get(key))
            if entry.outline is None:
                tasks.append(Task(path, data, self._needles))
            else:
                self.outlines[path] = codec.decode_outline(entry.outline)
        for done, (index, result) in enumerate(self._workers.run(tasks), 1):
            self._keep(tasks[index].path, result)
            self._progress("Reading", done, len(tasks))

    def lower(self, units: Sequence[UnitId]) -> Mapping[UnitId, Graph]:
        missing: dict[str, list[int]] = defaultdict(list)
        for path, index in units:
            if index not in self._entries[path].graphs:
                missing[path].append(index)
        tasks = [
            Task(
                path,
                self._contents.read(path),
                (),
                {i: extent_of(self.outlines[path], i) for i in indexes},
            )
            for path, indexes in missing.items()
        ]
        for done, (position, result) in enumerate(self._workers.run(tasks) if tasks else (), 1):
            self._keep(tasks[position].path, result)
            if len(tasks) > 1:
                self._progress("Parsing", done, len(tasks))
        return {unit: self._graph(*unit) for unit in units}

    def _graph(self, path: str, index: int) -> Graph:
        data = self._entries[path].graphs.get(index)
        return codec.decode_graph(data) if data else Builder().finish()

    def _keep(self, path: str, result: Result) -> None:
        entry = self._entries[path]
        if result.failure:
            self._fail(path, *result.failure)
            self.is_repeatable &= not result.crashed
            return
        if result.outline is not None:
            entry.outline = result.outline
            self.outlines[path] = codec.decode_outline(result.outline)
        entry.graphs.update(result.graphs)
        entry.is_saved = False

    def _fail(self, path: str, reason: str, line: int, column: int) -> None:
        failure = Unreadable(Site(path, line, column, line, column + 1), reason)
        self.unreadable[path] = min(failure, self.unreadable.get(path, failure))

    def save(self) -> None:
        for entry in self._entries.values() if self._store.is_enabled else ():
            if not entry.is_saved:
                self._store.put(entry.key, marshal.dumps((entry.outline, entry.graphs)))
