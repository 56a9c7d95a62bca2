"""Marks say how a value has come to be here. They decide where a finding is reported.

def save(path):           # examined for any caller, `path` is unknown and has an `Open` mark
    open(path, "w")
save("out.txt")           # entered from here, `path` is "out.txt" and has this call's `Passed`
"""

from __future__ import annotations

from itertools import filterfalse
from typing import TYPE_CHECKING

from portlint.analysis.limits import Limits

if TYPE_CHECKING:
    from portlint.analysis.index.program import Place
    from portlint.ir.nodes import NodeId
    from portlint.ir.spans import Origin


class Mark:
    when_derived: Mark | None = None
    """The mark that an unknown gets if it is computed from the marked value, if any."""
    from_caller = True


Provenance = tuple[Mark, ...]


class Passed(Mark):
    """The value was an argument of one call."""

    __slots__ = ("construction", "site")

    def __init__(self, construction: Mark | None = None, site: Origin | None = None) -> None:
        self.construction = construction
        """For the call of an initialiser, the construction that it is part of."""
        self.site = site
        """Where one initialiser calls another, as in `super().__init__(…)`."""


ANY_CALL = Passed()
"""The mark of every call that is evaluated for its result alone, so that results compare equal."""


class Open(Mark):
    """The value comes from a parameter or a constructor's argument, so callers may know it."""

    __slots__ = ("_attributes", "input", "level", "on_default", "when_derived", "whole", "wrapper")

    def __init__(
        self,
        wrapper: Place,
        level: int | None,
        input: NodeId | str = "",
        on_default: bool = False,
        whole: Open | None = None,
    ) -> None:
        self.wrapper = wrapper
        self.level = level
        """How many wrappers deep the examination was, if it was one."""
        self.input = input
        """A parameter, or an attribute of the instance; empty for the instance as a whole."""
        self.on_default = on_default
        self.whole = whole
        """If the mark is on a part of a value, such as an attribute, the mark on the whole value.
        """
        self.when_derived = self if whole else Open(wrapper, level, input, on_default, self)
        self._attributes: dict[tuple[str, bool], Open] = {}

    def of(self, attribute: str, on_default: bool) -> Open:
        """Given the mark on an instance, the mark on an attribute that its constructor decides."""
        key = (attribute, on_default)
        if key not in self._attributes:
            self._attributes[key] = Open(self.wrapper, self.level, attribute, on_default)
        return self._attributes[key]


def was_passed(via: Provenance) -> bool:
    """Whether the value depends on some caller's argument."""
    return any(mark.from_caller for mark in via)


def union(first: Provenance, second: Provenance) -> Provenance:
    if not first or first == second:
        return second
    # Searching a long provenance for each mark of another takes quadratic time.
    is_long = len(second) > Limits.variants
    for mark in filterfalse(set(first).__contains__, second) if is_long else second:
        # A few gaps are enough to explain an unknown, and most unknowns are never asked about.
        is_wanted = mark.from_caller or len(first) < Limits.variants
        if mark not in first and (is_wanted or type(mark) not in map(type, first)):
            first += (mark,)
    return first


def still_open(via: Provenance) -> Provenance:
    """The marks for a value that is computed from an unknown with this provenance."""
    return (
        tuple(dict.fromkeys([mark.when_derived for mark in via if mark.when_derived]))
        if via
        else via
    )
