"""The chain of wrapper calls that is being examined."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple, Protocol

from portlint.analysis.discover.effects import Route, Stop, stop_at
from portlint.analysis.index.program import Place, UnitId
from portlint.analysis.values.atoms import Invocation
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.marks import Mark
from portlint.ir.nodes import NodeId


class Fact(Protocol):
    changed_in: int


class Examination(NamedTuple):
    """A node is not examined again until its tracked operands, or the facts it read, change."""

    round: int
    tracked: set[NodeId]
    read: tuple[Fact, ...]

    def still_holds(self, tracked: set[NodeId]) -> bool:
        return tracked == self.tracked and all(fact.changed_in < self.round for fact in self.read)


class CallContext:
    """A unit's top level, or a function entered by one call, while its nodes are examined."""

    def __init__(
        self, frame: Frame, caller: CallContext | None = None, mark: Mark | None = None
    ) -> None:
        self.code = frame.code
        self.frame = frame
        self.caller = caller
        self.route: Route = (*caller.route, caller.stop) if caller else ()
        """The calls that led here."""
        self.marks: tuple[Mark | None, ...] = (*caller.marks, mark) if caller else ()
        """What each of those calls marks its arguments with."""
        self.level = len(self.route)
        self.unit: UnitId = caller.unit if caller else frame.code.id
        """The unit in which the first of those calls stands."""
        self.sites: set[NodeId] = set()
        """The nodes to examine."""
        self.sources: set[NodeId] = set()
        """The nodes that hold a tracked value which the call passed."""
        self.tracked: set[NodeId] = set()
        self.touched: set[NodeId] = set()
        """The sources, and the nodes that use a tracked one."""
        self.examined: dict[NodeId, Examination] = {}
        self.entered: set[Hashable] = set()
        """The sites in wrappers that its calls have already been led to."""
        self.calls: dict[NodeId, Invocation] = {}
        self.frames: dict[Hashable, Frame] = {}
        self.contexts: dict[Frame, CallContext] = {}
        """The context of each wrapper that it calls."""
        self.replayed: dict[Stop, int] = {}
        """The round in which each site was last answered from its summaries, and not entered."""
        self.is_admitted = False
        self.is_stale = True
        """True while a fact that it has read has grown since it was examined."""
        self.node: NodeId = 0
        """The node that is being examined."""
        self._frames: dict[int, Frame] = {}
        enclosing: Frame | None = frame
        while enclosing:
            self._frames[enclosing.scope] = enclosing
            enclosing = enclosing.parent

    def frame_of(self, node: NodeId) -> Frame:
        return self._frame_for(self.code.scope_of[node])

    def _frame_for(self, scope_id: int) -> Frame:
        """A function defined inside is examined where it stands, with its parameters open."""
        if scope_id not in self._frames:
            scope = self.code.graph.scopes[scope_id]
            assert scope.definition is not None
            frame = Frame(self.code, scope_id, self._frame_for(scope.parent))
            frame.open_in, frame.level = (self.code, scope.definition), self.level
            self._frames[scope_id] = frame
        return self._frames[scope_id]

    def chain(self) -> Iterator[CallContext]:
        """Itself, then its callers."""
        context: CallContext | None = self
        while context:
            yield context
            context = context.caller

    @property
    def stop(self) -> Stop:
        return stop_at(self.code, self.node)

    @property
    def function(self) -> Place | None:
        """The function that holds the node being examined, or None at a top level."""
        definition = self.code.graph.scopes[self.code.scope_of[self.node]].definition
        return None if definition is None else (self.code, definition)
