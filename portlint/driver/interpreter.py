"""Suits the interpreter to work that recurses deeply and frees little."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

RECURSION_LIMIT = 30_000
"""Enough for the deepest code that a front end accepts, and for the evaluator's own bound."""


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    """The analysis builds many small objects, and a collection would free few of them."""
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    if not was_collecting:
        gc.collect(0)  # what an earlier project's analysis left
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()


def with_room_to_recurse(work: Callable[[], T]) -> T:
    """CPython maps and unmaps memory each time that recursion crosses a 16 kB block of frames.

    This function's frame claims to need a megabyte, so its block has as much again to spare.
    """
    return work()


with_room_to_recurse.__code__ = with_room_to_recurse.__code__.replace(co_stacksize=1 << 17)
