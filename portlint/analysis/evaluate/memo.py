"""Remembers results, and bounds the work that any one of them may take.

A result that a cycle or a bound cut short depends on where evaluation began. It is kept only
until that evaluation ends, so that no finding depends on the order in which units are examined.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_BUDGET = 30_000
_WIDE = 8
"""Each time a result has this many options, it costs one step more."""
_DEEPEST = 900
_MOST_WASTED = 2000
"""What many reach is worked out afresh along each way around a cycle, so those are counted."""
_UNCUT = 1 << 30


class Memo:
    def __init__(self) -> None:
        self._active: dict[Hashable, int] = {}
        """What is being worked out, with its depth."""
        self._cut_at = _UNCUT
        """The shallowest depth that the result in hand depends on."""
        self._provisional: dict[Hashable, tuple[Any, int, object]] = {}
        self._spent = self._wasted = 0
        self._budget_holder = 0

    def work_out(
        self,
        store: dict[Any, T],
        key: Hashable,
        cost: int,
        compute: Callable[..., T],
        instead: Callable[..., T],
        arguments: tuple[object, ...] = (),
    ) -> T:
        """Computes `store[key]`. A `cost` of 0 is for what many reach: it has its own budget.

        `instead` gives the answer on a cycle (True) or past a bound (False). Both functions are
        also given the `arguments`, which cost less than closures would.
        """
        task, depth = (id(store), key), len(self._active)
        if task in self._active:
            return self._cut(self._active[task], instead(True, *arguments))
        if depth and task in self._provisional:
            earlier: T = self._provisional[task][0]
            return self._cut(self._provisional[task][1], earlier)
        if not depth:
            self._wasted = 0
        elif depth > _DEEPEST or self._wasted > _MOST_WASTED:
            return self._cut(0, instead(False, *arguments))
        # Cheap steps may go on for longer, so that what is known at the top is not lost too.
        if depth and cost and self._spent > (_BUDGET if cost > 1 else 4 * _BUDGET):
            return self._cut(self._budget_holder, instead(False, *arguments))
        outer_cut, self._cut_at = self._cut_at, _UNCUT
        outer = None
        if not (depth and cost):
            outer = self._spent, self._budget_holder, self._provisional
            self._spent, self._budget_holder, self._provisional = 0, depth, {}
        self._spent += cost
        self._active[task] = depth
        try:
            result = compute(*arguments)
        finally:
            del self._active[task]
            spent, cut_at = self._spent, self._cut_at
            if outer:
                self._spent, self._budget_holder, self._provisional = outer
        if not outer and isinstance(result, tuple) and len(result) > _WIDE:
            self._spent += cost * len(result) // _WIDE
        if cut_at >= depth:
            store[key], self._cut_at = result, outer_cut
        else:
            # Holding the store keeps its id from being reused.
            self._provisional[task] = (result, cut_at, store)
            self._cut_at = min(outer_cut, cut_at)
            if outer:
                self._spent, self._wasted = self._spent + spent, self._wasted + 1
        return result

    def _cut(self, depth: int, result: T) -> T:
        self._cut_at = min(self._cut_at, depth)
        return result
