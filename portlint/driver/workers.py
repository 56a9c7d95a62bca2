"""Runs tasks here, or in worker processes that can crash or hang and be replaced."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from portlint.driver.tasks import Key, Result, Task, import_parsers, perform

if TYPE_CHECKING:
    from portlint.driver.worker import Worker

_WORTH_WORKERS = 100_000
_BATCH = 40_000
_WHILE_IMPORTING = 400_000
"""Enough to keep the first worker busy while this process imports the parsers."""
_RISKY = 150_000
"""A file this large is parsed by a worker even with one job, in case it exhausts the parser."""
_MOST_JOBS = 8
PATIENCE = 120
"""Seconds that a worker may spend on one batch."""


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_JOBS)


class Workers:
    """Works through a queue in the background, and hands each result to `deliver`."""

    def __init__(self, jobs: int | None, deliver: Callable[[Task, Result], None]) -> None:
        self._jobs = jobs or default_jobs()
        self._deliver = deliver
        self._workers: list[Worker] = []
        self._queue: dict[Key, Task] = {}
        self._given: set[Key] = set()
        self._suspects: dict[Key, bool] = {}
        """The tasks of batches that failed, and whether each was alone in its batch."""
        self._is_wanted = False
        self._can_launch = True

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()
        self._queue, self._given, self._is_wanted = {}, set(), False

    def submit(self, tasks: Iterable[Task]) -> None:
        fresh = {task.key: task for task in tasks if task.key not in self._given}
        self._queue.update(fresh)
        if fresh and not self._is_wanted:
            weight = sum(task.weight for task in self._queue.values()) if self._jobs > 1 else 0
            self._is_wanted = weight > _WORTH_WORKERS or any(map(is_risky, fresh.values()))
        self.poll()

    def poll(self) -> None:
        """Takes in what is finished and hands out more, without waiting."""
        self._collect(may_wait=False)

    def finish(self, task: Task) -> None:
        """Returns once the task's result has been delivered."""
        key = task.key
        if key not in self._given and self._may_run_here(task):
            self._run_here(task)
            return
        if key not in self._given:
            if next(iter(self._queue), None) != key:
                self._queue = {key: task} | self._queue
            self.submit([task])
        while key in self._given or key in self._queue:
            spare = next(reversed(self._queue.values()), None)
            if spare and self._may_run_here(spare):
                self._run_here(spare)
            else:
                self._collect(may_wait=True)

    def _may_run_here(self, task: Task) -> bool:
        if not (self._can_launch or self._workers):
            return True
        is_safe = _is_brief(task) or not (self._is_wanted or is_risky(task))
        return is_safe and task.key not in self._suspects

    def _run_here(self, task: Task) -> None:
        self._queue.pop(task.key, None)
        self._deliver(task, perform(task))
        self.poll()

    def _collect(self, may_wait: bool) -> None:
        self._hand_out()
        busy: dict[Any, Worker] = {w.connection: w for w in self._workers if w.batch}
        if not busy:
            return
        from multiprocessing.connection import wait

        patience = min(worker.since for worker in busy.values()) + PATIENCE - time.monotonic()
        ready = wait(list(busy), max(patience, 0) if may_wait else 0)
        finished = [
            each
            for connection, worker in busy.items()
            if connection in ready or worker.since + PATIENCE <= time.monotonic()
            for each in self._take_back(worker, connection in ready)
        ]
        self._hand_out()
        for task, result in finished:
            self._deliver(task, result)

    def _hand_out(self) -> None:
        if not (self._queue and self._is_wanted):
            return
        first = next(iter(self._queue.values()))
        # While units are lowered, this process is busy too. The latest workers have the parsers.
        lanes = self._jobs if first.extent is None else max(self._jobs - 1, 1)
        for worker in self._workers[-lanes:]:
            if self._queue and not worker.batch:
                worker.give(self._next_batch(_BATCH))
        while self._queue and self._can_launch and len(self._workers) < lanes:
            self._launch(is_early=not self._workers and first.extent is None and lanes > 1)

    def _launch(self, is_early: bool) -> None:
        from portlint.driver.launch import will_fork
        from portlint.driver.worker import Worker

        if will_fork() and not is_early:
            import_parsers(self._queue.values())  # once, rather than in each worker
        self._can_launch = False
        with suppress(OSError, AssertionError):  # A daemon process may not have children.
            self._workers.append(Worker(self._workers))
            self._can_launch = True
            self._workers[-1].give(self._next_batch(_WHILE_IMPORTING if is_early else _BATCH))

    def _next_batch(self, size: int) -> list[Task]:
        """A suspect goes alone, so that the culprit is found. Work is left for the others."""
        batch: list[Task] = []
        for task in self._queue.values():
            is_suspect = task.key in self._suspects
            if batch and (is_suspect or size <= 0 or len(batch) * 2 > len(self._queue)):
                break
            batch.append(task)
            size = 0 if is_suspect else size - task.weight
        for task in batch:
            self._given.add(self._queue.pop(task.key).key)
        return batch

    def _take_back(self, worker: Worker, has_answered: bool) -> list[tuple[Task, Result]]:
        batch, worker.batch = worker.batch, []
        self._given.difference_update(task.key for task in batch)
        if has_answered and (results := worker.results()):
            return list(zip(batch, results, strict=True))
        self._workers.remove(worker)
        worker.stop()
        # One death may have its cause elsewhere.
        if len(batch) == 1 and (self._suspects.get(batch[0].key) or not has_answered):
            slow = f"parsing took over {PATIENCE} seconds"
            failure = ("the parser crashed" if has_answered else slow, 1, 1)
            return [(batch[0], Result(None, {}, failure, crashed=True))]
        for task in batch:
            self._queue[task.key] = task
            self._suspects[task.key] = len(batch) == 1
        return []


def _is_brief(task: Task) -> bool:
    """One short unit of a file that has passed the limits cannot harm this process."""
    return task.extent is not None and task.weight < _BATCH


def is_risky(task: Task) -> bool:
    return len(task.data) > _RISKY and not _is_brief(task)
