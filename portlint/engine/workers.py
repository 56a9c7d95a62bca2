"""Runs tasks here, or in worker processes that can crash or hang and be replaced."""

from __future__ import annotations

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from portlint.engine.tasks import Result, Task, import_parsers, perform

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_WORTH_WORKERS = 250_000
_BATCH = 40_000
_RISKY = 150_000
"""A file this large is parsed by a worker even with one job, in case it exhausts the parser."""
_MOST_WORKERS = 8
PATIENCE = 120
"""Seconds that a worker may spend on one batch."""

Batch = list[tuple[int, Task]]


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class _Worker:
    def __init__(self, siblings: Sequence[_Worker]) -> None:
        from multiprocessing import Pipe

        from portlint.engine.launch import launch, will_fork

        self.connection, theirs = Pipe()
        ours = [self.connection, *(each.connection for each in siblings)]
        with theirs:
            self.process = launch(_serve, theirs, ours if will_fork() else [])
        self.batch: Batch = []
        self.deadline = 0.0

    def give(self, batch: Batch) -> None:
        self.batch, self.deadline = batch, time.monotonic() + PATIENCE
        with suppress(OSError):  # If it has died, waiting for its answer finds that out.
            self.connection.send([task for _, task in batch])

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _serve(connection: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:  # Or this worker would never see its parent go.
        other.close()
    gc.freeze()
    gc.disable()
    with suppress(EOFError, OSError):
        while True:
            connection.send([perform(task) for task in connection.recv()])
            gc.collect(0)


class Workers:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or default_jobs()
        self._workers: list[_Worker] = []
        self._retried: set[str] = set()

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()

    def run(self, tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        """Each task's position and result, in no particular order."""
        weights = [task.weight for task in tasks]
        worthwhile = self._jobs > 1 and sum(weights) > _WORTH_WORKERS
        risky = any(len(task.data) > _RISKY for task in tasks)
        # One short unit of a file that has passed the limits is not worth a round trip.
        is_brief = len(tasks) == 1 and tasks[0].extents is not None and weights[0] < _BATCH
        if is_brief or not (self._workers or worthwhile or risky):
            yield from enumerate(map(perform, tasks))
            return
        from portlint.engine.launch import will_fork

        if not self._workers and will_fork():
            import_parsers(tasks)  # once, rather than in each worker
        batches: deque[Batch] = deque()
        load = _BATCH
        size = min(_BATCH, sum(weights) // (2 * self._jobs))
        for index in sorted(range(len(tasks)), key=weights.__getitem__, reverse=True):
            if load >= size:
                batches.append([])
                load = 0
            batches[-1].append((index, tasks[index]))
            load += weights[index]
        yield from self._drain(batches)

    def _drain(self, batches: deque[Batch]) -> Iterator[tuple[int, Result]]:
        from multiprocessing.connection import wait

        finished: list[tuple[int, Result]] = []
        while True:
            self._hand_out(batches)
            yield from finished
            finished = []
            busy: dict[Any, _Worker] = {w.connection: w for w in self._workers if w.batch}
            if not busy:
                break
            patience = min(worker.deadline for worker in busy.values()) - time.monotonic()
            ready = wait(list(busy), max(patience, 0))
            for connection, worker in busy.items():
                if connection in ready or worker.deadline <= time.monotonic():
                    finished += self._collect(worker, connection in ready, batches)
        # No process could be started, so what is left is done here.
        yield from ((index, perform(task)) for batch in batches for index, task in batch)

    def _hand_out(self, batches: deque[Batch]) -> None:
        for worker in self._workers:
            if batches and not worker.batch:
                worker.give(batches.popleft())
        with suppress(OSError, AssertionError):  # A daemon process may not have children.
            while batches and len(self._workers) < self._jobs:
                self._workers.append(_Worker(self._workers))
                self._workers[-1].give(batches.popleft())

    def _collect(
        self, worker: _Worker, has_answered: bool, batches: deque[Batch]
    ) -> list[tuple[int, Result]]:
        batch, worker.batch = worker.batch, []
        if has_answered:
            with suppress(EOFError, OSError):
                return list(
                    zip((index for index, _ in batch), worker.connection.recv(), strict=True)
                )
        self._workers.remove(worker)
        worker.stop()
        if len(batch) > 1:  # Try each alone, to learn which file did it.
            batches.extend([entry] for entry in batch)
            return []
        ((index, task),) = batch
        if has_answered and task.path not in self._retried:  # The cause may lie elsewhere.
            self._retried.add(task.path)
            batches.append(batch)
            return []
        reason = "the parser crashed" if has_answered else f"parsing took over {PATIENCE} seconds"
        return [(index, Result(None, {}, (reason, 1, 1), crashed=True))]
