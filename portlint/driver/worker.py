"""One worker process, from both ends of its pipe."""

from __future__ import annotations

import gc
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from portlint.driver.interpreter import with_room_to_recurse
from portlint.driver.launch import launch, will_fork
from portlint.driver.tasks import Result, Task, perform


class Worker:
    def __init__(self, siblings: Sequence[Worker]) -> None:
        self.connection, theirs = Pipe()
        ours = [self.connection, *(each.connection for each in siblings)]
        with theirs:
            self._process = launch(_serve, theirs, ours if will_fork() else [])
        self.batch: list[Task] = []
        self.since = 0.0

    def give(self, batch: list[Task]) -> None:
        self.batch, self.since = batch, time.monotonic()
        with suppress(OSError):  # If it has died, waiting for its answer finds that out.
            self.connection.send(batch)

    def results(self) -> list[Result]:
        """Empty if it has died."""
        with suppress(EOFError, OSError):
            return list(self.connection.recv())
        return []

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


def _serve(connection: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:  # Or this worker would never see its parent go.
        other.close()
    gc.freeze()
    gc.disable()
    with suppress(EOFError, OSError):
        while True:
            connection.send(with_room_to_recurse(lambda: list(map(perform, connection.recv()))))
            gc.collect(0)
