"""The one thread that touches the workspace, so that the editor is heard while it works."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from portlint.server.workspace import Cancelled, Workspace

T = TypeVar("T")

_STACK_BYTES = 64 << 20
"""The analysis recurses deeply, and some systems give a thread little."""
_LEAST_PAUSE = 2.0
_PAUSE_PER_WORK = 50


class Worker:
    """There is no debounce: work starts at once, and the next edit cancels it."""

    def __init__(
        self, workspace: Workspace, publish: Callable[[], None], log_error: Callable[[], None]
    ) -> None:
        self._workspace = workspace
        self._publish = publish
        self._log_error = log_error
        self._edits: deque[Callable[[], None]] = deque()
        self._disk_events: deque[list[str]] = deque()
        self._is_closing = threading.Event()
        self._pause = _LEAST_PAUSE
        threading.stack_size(_STACK_BYTES)
        self._thread = ThreadPoolExecutor(1)
        self._poller = threading.Thread(target=self._poll, daemon=True)
        self._poller.start()

    def edit(self, change: Callable[[], None]) -> None:
        """Changes the workspace's buffers or folders."""
        self._edits.append(change)
        self._thread.submit(self._catch_up)

    def look_at_disk(self, uris: list[str]) -> None:
        """This cancels nothing: a build may write files without end."""
        self._disk_events.append(uris)
        self._thread.submit(self._catch_up)

    def ask(self, question: Callable[[], T]) -> Future[T]:
        """Answers once everything that came before has been checked."""

        def answer() -> T:
            self._catch_up()
            return question()

        return self._thread.submit(answer)

    def close(self) -> None:
        self._is_closing.set()
        self._poller.join()
        self._thread.shutdown(cancel_futures=True)
        self._workspace.close()

    def _poll(self) -> None:
        """Some editors watch no files, and none watches those above its folder."""
        while not self._is_closing.wait(self._pause):
            if not self._disk_events:
                self.look_at_disk([])

    def _catch_up(self) -> None:
        while not self._is_closing.is_set():
            try:
                with suppress(Cancelled):
                    self._check()
                    return
            except Exception:
                self._log_error()
                return

    def _check(self) -> None:
        workspace, start = self._workspace, time.monotonic()
        while self._edits:
            self._edits.popleft()()
        if events := [self._disk_events.popleft() for _ in range(len(self._disk_events))]:
            workspace.follow_disk({uri for uris in events for uri in uris})
        stale = workspace.stale_projects()
        if events:
            self._pause = max(_LEAST_PAUSE, _PAUSE_PER_WORK * (time.monotonic() - start))
        for project in stale:
            # Typing must not keep the first analysis, which every later one builds on, from ending.
            is_first = project is stale[0] and project.result.contract is None
            with workspace.guarding(project):
                project.check(partial(self._checkpoint, is_first), workspace.active, self._publish)
            if project is not stale[-1]:
                self._checkpoint()
                self._publish()
        self._checkpoint()
        self._publish()

    def _checkpoint(self, must_finish: bool = False) -> None:
        if self._is_closing.is_set() or (self._edits and not must_finish):
            raise Cancelled
