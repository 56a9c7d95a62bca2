"""Remembers results and bounds their cost, so that each is the same whatever was asked before it.

A question about a frame that already exists has a budget of its own, which only the frames that it
makes draw on. So it is never charged for what others share, nor spared by what they have done.

With `a` needing `b` and `b` needing `a`, asking for `a` works `b` out from a stand-in for `a`. That
`b` is provisional, and is forgotten when `a` is done. `a` is kept with the members of its cycle,
and is not used while one of them is being worked out: so asking for `b` gives what it would have
given first. What the cycle itself has made cannot be asked for first, and is no such member.
Cycles are found as in Tarjan's algorithm.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from operator import length_hint
from typing import Any, NamedTuple, TypeVar, cast

from portlint.analysis.index.dependencies import Dependencies
from portlint.analysis.index.work import Work
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import CUT_SHORT, Lazy, Values
from portlint.analysis.values.frames import Budget, Budgeted

T = TypeVar("T")

_NO_CYCLE = 1 << 60
_MASKED = object()
"""In the key of a result that has dependencies. Callers miss it, so that `memoize` notes those."""


class _Provisional(NamedTuple):
    result: Any
    lowest: int
    store: object
    question: Budget | None
    """The budget of the question for which it was computed."""
    maker: object
    """The budget of the question that made its frame."""


class Memo:
    def __init__(self, work: Work, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._work = work
        self.budget: Budget | None = None
        """The budget of the question that is being answered."""
        self._active: dict[Hashable, int] = {}
        """The tasks in progress, numbered in the order in which they began."""
        self._count = 0
        self._lowest = _NO_CYCLE
        """The earliest task in progress that the current one has met again."""
        self._provisional: dict[Hashable, _Provisional] = {}
        self._heads: dict[Hashable, tuple[Any, dict[Hashable, object], int]] = {}
        """The finished cycles: each one's result, members and mask.
        """

    def lazily(self, compute: Callable[[], Values]) -> Lazy:
        """Memoizes a container's member, which may hold that container itself."""
        store: dict[object, Values] = {}
        maker = self.budget

        def instead(is_cycle: bool) -> Values:
            return () if is_cycle else CUT_SHORT

        return lambda: (
            store[maker] if maker in store else self.memoize(store, maker, compute, instead)
        )

    def memoize(
        self,
        store: dict[Any, T],
        key: Hashable,
        compute: Callable[..., T],
        instead: Callable[..., T],
        arguments: tuple[object, ...] = (),
        owner: Budgeted | None = None,
    ) -> T:
        """Computes `store[key]`, which the caller has not found.

        `instead` gives the answer on a cycle (True) or past a limit (False). Both functions are
        also given the `arguments`, which cost less than closures would.
        """
        dependencies = self._dependencies
        result: T
        if dependencies.is_on and (kept := dict.get(store, (_MASKED, key))):
            result, mask = cast(tuple[T, int], kept)
            dependencies.mask |= mask
            return result
        task, active, provisional = (id(store), key), self._active, self._provisional
        if task in active:
            result, lowest = instead(True, *arguments), active[task]
        elif task in provisional:
            result, lowest = provisional[task][:2]
        elif (head := self._heads.get(task)) and active.keys().isdisjoint(head[1].keys()):
            result, lowest = head[0], _NO_CYCLE
            dependencies.mask |= head[2]
        elif len(active) > Limits.stack:
            result, lowest = instead(False, *arguments), next(iter(active.values()))
        else:
            budget = self.budget
            is_shared = not (budget and owner and owner.budget is budget)
            self._work.left = left = self._work.left - 1
            if not budget or is_shared:
                steps = Limits.steps >> (owner.depth if owner else 0)
                self.budget = Budget(steps if left >= 0 else -1)
            # Before this, only calls are given up: see `Calls._returned`.
            elif budget.steps < -Limits.steps:
                return instead(False, *arguments)
            outer, self._lowest, waiting = self._lowest, _NO_CYCLE, len(provisional)
            number = active[task] = self._count = self._count + 1
            if is_noted := is_shared and dependencies.is_on:
                outer_mask, dependencies.mask = dependencies.mask, 0
            result = compute(*arguments)
            mask = dependencies.close(outer_mask) if is_noted else 0
            del active[task]
            question = self.budget
            lowest, self._lowest, self.budget = self._lowest, outer, budget
            if budget and not is_shared:
                budget.steps -= 1 + length_hint(result) // Limits.variants
            if lowest == _NO_CYCLE:
                store[(_MASKED, key) if mask else key] = cast(T, (result, mask)) if mask else result
                return result
            provisional[task] = _Provisional(
                result, lowest, store, question, owner.budget if owner else key
            )
            if lowest >= number:
                cycle = [provisional.popitem() for _ in range(len(provisional) - waiting)]
                if is_shared:
                    own = {held.question for _, held in cycle}
                    members = {m: held.store for m, held in cycle if held.maker not in own}
                    self._heads[task] = result, members, mask
                else:
                    store[key] = result
                return result
        self._lowest = min(self._lowest, lowest)
        return result


def computed_in(store: Mapping[Any, Values]) -> Iterator[tuple[Any, Values]]:
    """The keys and results that `memoize` has put in a store."""
    for key, kept in store.items():
        is_masked = type(key) is tuple and key[0] is _MASKED
        yield (key[1], cast(Any, kept)[0]) if is_masked else (key, kept)
