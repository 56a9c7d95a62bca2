"""Counts the work of one analysis, so that it ends even on code that defeats every other bound.

It is counted in steps, and not in seconds, so that a project gives the same result on any machine.
"""

from collections import Counter

from portlint.analysis.limits import Limits
from portlint.model.records import Site


class Work:
    def __init__(self, units: int) -> None:
        self.limit = Limits.work + Limits.work_per_unit * units
        self.left = self.limit
        """Below zero, no call is followed any more: its result is unknown, and wrappers escape."""
        self.by_function: Counter[tuple[Site, str]] = Counter()
        """The steps that were taken while each function, so named, was being examined."""

    @property
    def is_hopeless(self) -> bool:
        """Whether even the work without calls has gone on too long, and the search must stop."""
        return self.left < -self.limit

    def complaint(self) -> tuple[Site, str] | None:
        """If the limit was passed, the costliest function and what to say of it."""
        if self.left >= 0:
            return None
        (site, name), _ = self.by_function.most_common(1)[0]
        where = f"`{name}`" if name else "this code"
        return site, f"the analysis passed its {self.limit:,} steps, most of all in {where}"
