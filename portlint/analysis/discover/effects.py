"""What discovery hands to attribution."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from portlint.analysis.discover.hooks import Found, Undecided
from portlint.analysis.index.program import Code, Place, UnitId
from portlint.ir.nodes import NodeId
from portlint.ir.spans import Origin, Span, lines


class Stop(NamedTuple):
    """A node on a route."""

    span: Span
    """Counted from the start of its unit, so that routes sort alike when files or lines move."""
    unit: UnitId
    node: NodeId


def stop_at(code: Code, node: NodeId) -> Stop:
    return Stop(code.origin(node).span - lines(code.unit.first_line), code.id, node)


Route = tuple[Stop, ...]


class Why(IntEnum):
    """Why a value is not known, as far as discovery can tell. The most serious sorts first."""

    LOST = 0
    UNKNOWN = 1
    PARAMETER = 2
    INPUT = 3


class Reason(NamedTuple):
    kind: Why
    at: Stop


class Effect(NamedTuple):
    """A hook's answer, as one chain of calls gives it."""

    answer: Found | Undecided
    """Its `because` and `anchor` are left out, since they would keep every frame alive."""
    route: Route
    """From a node of the unit that was examined, through wrappers, to the event."""
    passed_at: int | None
    """The first call on the route that passed in something that the answer depends on."""
    handed_up_at: Origin | None
    """Where a subclass's initialiser gave its parent the value."""
    literals: tuple[tuple[Origin, str], ...] | None
    """Where its known parts were written. None if it was worked out from no value."""
    waits_for: frozenset[Place]
    """The wrappers whose callers would know more. It is dropped if all of those callers are seen.
    """
    reason: Reason | None = None


class Effects(NamedTuple):
    found: set[Effect]
    wrappers: set[Place]
    calls: set[tuple[Place | None, Place]]
    """Each function, or None for a module's top level, with a wrapper that it was seen to call."""
    escaped: dict[Place, dict[Stop, set[str]]]
    """The wrappers that may have unseen callers: where each escaped, and the texts that went along.
    """

    def update(self, more: "Effects") -> None:
        self.found.update(more.found)
        self.wrappers.update(more.wrappers)
        self.calls.update(more.calls)
        for wrapper, stops in more.escaped.items():
            for stop, texts in stops.items():
                self.escape(wrapper, stop, texts)

    def escape(self, wrapper: Place, at: Stop, texts: Iterable[str]) -> None:
        self.escaped.setdefault(wrapper, {}).setdefault(at, set()).update(texts)
