"""Starts a worker process without running any code but portlint's."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from types import ModuleType


def will_fork() -> bool:
    """A fork shares what is already imported, but is safe only on Linux and with one thread."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return chosen in (None, "fork") and sys.platform == "linux" and threading.active_count() == 1


def launch(target: Callable[..., None], *args: object) -> BaseProcess:
    is_forked = will_fork()
    context = (
        multiprocessing.get_context("fork") if is_forked else multiprocessing.get_context("spawn")
    )
    process = context.Process(target=target, args=args, daemon=True)
    with _interrupts_held() if is_forked else _only_portlint():
        process.start()
    return process


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C must not reach a worker before it has begun to ignore it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_SPAWNING = threading.Lock()


@contextmanager
def _only_portlint() -> Iterator[None]:
    """Left alone, a spawned interpreter runs the caller's main script again, and looks for the
    standard library in the working directory first, where the analysed project may be.
    """
    with _SPAWNING:
        main, safe_path = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
        sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = ModuleType("__main__"), "1"
        try:
            yield
        finally:
            sys.modules["__main__"] = main
            if safe_path is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = safe_path
