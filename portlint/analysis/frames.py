"""The contexts in which nodes are evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.program import Code
    from portlint.analysis.text import Origin
    from portlint.analysis.values import Arguments, Lazy, Values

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

    __slots__ = (
        "arguments",
        "caller",
        "code",
        "construction",
        "depth",
        "given",
        "level",
        "memo",
        "open_in",
        "parent",
        "scope",
        "site",
    )

    def __init__(
        self, code: Code, scope: int, parent: Frame | None = None, caller: Frame | None = None
    ) -> None:
        self.code = code
        self.scope = scope
        self.parent = parent
        """The frame of the enclosing function."""
        self.caller = caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.memo: dict[NodeId, Values] = {}
        self.given: dict[NodeId, Lazy | None] = {}
        """Parameters that a call settles. None means left out, so the default applies."""
        self.arguments: Arguments | None = None
        """For a constructor's frame, what it was called with."""
        self.construction: Frame | None = None
        """For an initialiser, the constructor's frame."""
        self.site: Origin | None = None
        self.open_in: Place | None = None
        """The function or class whose callers decide this frame's other parameters."""
        self.level: int | None = None
        """Its place in the stack of calls being examined, if it has one."""
