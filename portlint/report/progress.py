"""The progress bar that a long run shows on a terminal."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_DRAWS = 0.1


@contextmanager
def progress_bar(delay: float = 1.0) -> Iterator[Callable[[str, int, int], None] | None]:
    """Yield a callback taking (stage, done, total), or None when stderr is no terminal.

    Nothing is drawn for the first `delay` seconds, and the bar is erased at the end.
    """
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    bar = _Bar(delay)
    try:
        yield bar.advance
    finally:
        bar.erase()


class _Bar:
    def __init__(self, delay: float) -> None:
        self._next_draw = time.monotonic() + delay
        self._progress: Progress | None = None

    def advance(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_draw:
            return
        if self._progress is None:
            self._progress = _new_progress()
            self._progress.add_task(stage, completed=done, total=total)
            self._progress.start()
        (task,) = self._progress.task_ids
        self._progress.update(task, description=stage, completed=done, total=total, refresh=True)
        self._next_draw = time.monotonic() + _SECONDS_BETWEEN_DRAWS

    def erase(self) -> None:
        if self._progress is not None:
            self._progress.stop()


def _new_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    # Workers are forked while the bar is up, so it has no thread and leaves the streams alone.
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
