"""The contexts in which nodes are evaluated."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.index.program import Code
    from portlint.analysis.values.atoms import Arguments, Class, Lazy, Outside, Values
    from portlint.analysis.values.text import Origin

    Via = tuple["Frame", ...]
    """The frames whose parameters a value has come through. They decide where it is reported."""

    Place = tuple[Code, NodeId]
    """A node anywhere in the program. A function's or class's place is its identity."""

NO_SCOPE = -1


class Frame:
    """One run of a function, of a unit's top level, or of a constructor (`NO_SCOPE`).

    Its parameters are *given* by a call; or *open*, standing for whatever any caller may pass;
    or simply unknown.
    """

    # Defaults live on the class: most frames never set these, and very many are made.
    arguments: Arguments | None = None
    """For a constructor's frame, what it was called with."""
    construction: Frame | None = None
    """For an initialiser, the constructor's frame."""
    site: Origin | None = None
    open_in: Place | None = None
    """The function or class whose callers decide this frame's other parameters."""
    parameter: tuple[NodeId, bool] | None = None
    """For an open frame's mark, which parameter it is on, and whether on its default."""
    whole: Frame | None = None
    """For a mark on a part of a value, the mark on the value."""
    is_any_construction = False
    """It stands for every call of a constructor, and knows no arguments."""
    level: int | None = None
    """Its place in the stack of calls being examined, if it has one."""

    def __init__(
        self, code: Code, scope: int, parent: Frame | None = None, caller: Frame | None = None
    ) -> None:
        self.code = code
        self.scope = scope
        self.parent = parent
        """The frame of the enclosing function."""
        self.caller = caller
        self.depth: int = caller.depth + 1 if caller else 0
        origin = caller or parent
        self.is_passing: bool = origin is not None and origin.is_passing
        """It is part of one call of a wrapper, and nothing that it works out is used again."""
        self.memo: dict[NodeId, Values] = {}
        self.lazies: dict[NodeId, Lazy] = {}
        self.given: dict[NodeId, Lazy | None] = {}
        """Parameters that a call settles. None means left out, so the default applies."""

    def twin(self) -> Frame:
        """The same run, with nothing worked out yet."""
        twin = Frame(self.code, self.scope, self.parent, self.caller)
        twin.given, twin.depth, twin.site = self.given, self.depth, self.site
        twin.open_in, twin.level, twin.construction = self.open_in, self.level, self.construction
        twin.is_passing = self.is_passing
        return twin

    @cached_property
    def part(self) -> Frame:
        """For a mark, its twin for what is only a part of the marked value: an attribute, say."""
        if self.whole:
            return self
        twin = mark(self.open_in, self.level, self.parameter)
        twin.whole = self
        return twin

    @cached_property
    def unknown_constructions(self) -> dict[NodeId, Frame]:
        """For each class defined in it, one constructor's frame that knows no arguments."""
        return {}

    @cached_property
    def inner(self) -> dict[int, Frame]:
        """One frame for each function inside it, with nothing given, so that cycles are seen."""
        return {}

    @cached_property
    def fields(self) -> dict[object, Values]:
        """The attributes read so far: of a constructor's instance, or of classes defined here."""
        return {}

    @cached_property
    def lineages(self) -> dict[NodeId, list[Class | Outside]]:
        """Of the classes defined in it."""
        return {}

    @cached_property
    def initialisers(self) -> dict[Place, list[Frame]]:
        """For a constructor's frame, the initialisers that it runs as each class."""
        return {}


def mark(
    open_in: Place | None, level: int | None, parameter: tuple[NodeId, bool] | None = None
) -> Frame:
    """A frame that runs nothing, and only says in a value's `via` who may yet decide it."""
    frame = Frame.__new__(Frame)
    frame.open_in, frame.level, frame.parameter = open_in, level, parameter
    return frame
