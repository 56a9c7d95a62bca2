"""Suits the interpreter to work that recurses deeply and frees little."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

T = TypeVar("T")

RECURSION_LIMIT = 30_000
"""Enough for the deepest code that a front end accepts, and for the evaluator's own bound."""
_YOUNG_OBJECTS = 5_000_000
_NEVER = 1 << 30
_ANALYSES = count()
"""Counts this process's analyses. Before the first there is nothing to collect."""


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    """Most of the analysis's objects stay alive: each is looked at once, in a huge project only."""
    limit, thresholds, was_collecting = sys.getrecursionlimit(), gc.get_threshold(), gc.isenabled()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    if next(_ANALYSES) and not was_collecting:
        gc.collect(1)  # what an earlier project's analysis left
    gc.set_threshold(_YOUNG_OBJECTS, _NEVER, _NEVER)
    gc.enable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)
        if not was_collecting:
            gc.disable()


def with_room_to_recurse(work: Callable[[], T]) -> T:
    """CPython maps and unmaps memory each time that recursion crosses a 16 kB block of frames.

    This function's frame claims to need a megabyte, so its block has as much again to spare.
    """
    return work()


with_room_to_recurse.__code__ = with_room_to_recurse.__code__.replace(co_stacksize=1 << 17)
