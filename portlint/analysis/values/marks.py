"""Marks say how a value has come to be here. They decide where a finding is reported.

def save(path):           # examined for any caller, `path` is unknown and has an `Open` mark
    open(path, "w")
save("out.txt")           # entered from here, `path` is "out.txt" and has this call's `Passed`
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.limits import Limits

if TYPE_CHECKING:
    from portlint.analysis.index.program import Place
    from portlint.ir.nodes import NodeId
    from portlint.ir.spans import Origin


class Mark:
    rest: Mark | None = None
    """What an unknown that is computed from the marked value keeps of the mark."""
    from_caller = True


Provenance = tuple[Mark, ...]


class Passed(Mark):
    """The value was an argument of one call."""

    __slots__ = ("construction", "site")

    def __init__(self, construction: Mark | None = None, site: Origin | None = None) -> None:
        self.construction = construction
        """For the call of an initialiser, the construction that it is part of."""
        self.site = site
        """Where one initialiser hands over to another."""


ANY_CALL = Passed()
"""Stands for every call that is only evaluated, so that equal results stay equal."""


class Open(Mark):
    """The callers of a function, or those that construct a class, may yet decide the value."""

    __slots__ = ("_attributes", "input", "level", "on_default", "rest", "whole", "wrapper")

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
        """If this is on a part of a value, such as an attribute, the mark on the value."""
        self.rest = self if whole else Open(wrapper, level, input, on_default, self)
        self._attributes: dict[tuple[str, bool], Open] = {}

    def of(self, attribute: str, on_default: bool) -> Open:
        """From the mark on an instance, the one on an attribute that its constructor decides."""
        key = (attribute, on_default)
        if key not in self._attributes:
            self._attributes[key] = Open(self.wrapper, self.level, attribute, on_default)
        return self._attributes[key]


def was_passed(via: Provenance) -> bool:
    """Whether some caller has a say in the value."""
    return any(mark.from_caller for mark in via)


def union(first: Provenance, second: Provenance) -> Provenance:
    if not first or first == second:
        return second
    for mark in second:
        # A few gaps are enough to explain an unknown, and most unknowns are never asked about.
        is_wanted = mark.from_caller or len(first) < Limits.variants
        if mark not in first and (is_wanted or type(mark) not in map(type, first)):
            first += (mark,)
    return first


def still_open(via: Provenance) -> Provenance:
    """What a part of an unknown thing keeps: a caller may yet reveal it, but none has."""
    return tuple(dict.fromkeys([mark.rest for mark in via if mark.rest])) if via else via
