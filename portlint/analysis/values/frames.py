"""The contexts in which nodes are evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.values.marks import ANY_CALL, Mark

if TYPE_CHECKING:
    from portlint.analysis.index.program import Code, Place
    from portlint.analysis.values.atoms import Arguments, ExternalRef, Lazy, Values
    from portlint.ir.nodes import NodeId
    from portlint.ir.spans import Origin


class Budget:
    """The steps that one question may still take."""

    __slots__ = ("steps",)

    def __init__(self, steps: int) -> None:
        self.steps = steps


class Budgeted:
    budget: Budget | None = None
    """The budget of the question that made it."""
    depth = 0
    """How many calls deep it is."""


class Frame(Budgeted):
    """One run of a function, or of a unit's top level.

    Each parameter is *given* by a call; or *open*, standing for whatever any caller may pass; or
    simply unknown.
    """

    # Defaults live on the class: most frames never set these, and very many are made.
    mark: Mark = ANY_CALL
    """What the values that it is given are marked with."""
    open_in: Place | None = None
    """The function whose callers decide the parameters that are not given."""
    level: int | None = None
    """How many wrappers deep it is being examined, if it is."""
    decides_branches = True
    """False where any call is meant, so that its conditions are not worth evaluating."""
    inner: dict[int, Frame] | None = None
    """One frame for each function inside it, with nothing given, so that cycles are seen."""

    def __init__(
        self, code: Code, scope: int, parent: Frame | None = None, caller: Frame | None = None
    ) -> None:
        self.code = code
        self.scope = scope
        self.parent = parent
        """The frame of the enclosing function, or of the unit."""
        self.caller = caller
        self.depth = caller.depth + 1 if caller else 0
        self.values: dict[NodeId, Values] = {}
        self.lazies: dict[NodeId, Lazy] = {}
        self.given: dict[NodeId, Lazy | None] = {}
        """Parameters that a call settles. None means left out, so the default applies."""

    def twin(self) -> Frame:
        """A frame for the same call, with nothing evaluated yet."""
        twin = Frame(self.code, self.scope, self.parent, self.caller)
        twin.given, twin.depth, twin.mark = self.given, self.depth, self.mark
        twin.open_in, twin.level, twin.budget = self.open_in, self.level, self.budget
        return twin


class Construction(Budgeted, Mark):
    """One call of a class. It is also the mark on the values that the call passed.

    With no `arguments` it stands for any call, or for an instance that no call makes.
    """

    def __init__(self, frame: Frame, site: Origin | None = None, *, is_any: bool = False) -> None:
        self.frame = frame
        """Where the call is made."""
        self.depth = frame.depth
        self.site = site
        self.node: NodeId | None = None
        self.arguments: Arguments | None = None
        self.when_derived = self if is_any else None
        self.is_constant = site is None and not is_any
        self.attributes: dict[object, Values] = {}
        self.initialisers: dict[Place, list[Frame]] = {}
        """The frames of the initialisers that it runs, for each class that the instance may have.
        """


class Storing(Budgeted):
    """The evaluation of what methods store in one attribute of one instance.

    Whatever else those methods read of the instance draws on the same budget. Otherwise each
    attribute would be evaluated afresh for each combination of the others.
    """

    def __init__(self, names: tuple[str, ...], budget: Budget | None, depth: int) -> None:
        self.names = names
        """The attribute, after those whose stores have led to it."""
        self.budget, self.depth = budget, depth
        self.attributes: dict[object, Values] = {}


NOT_STORING = Storing((), None, 0)


class Gap(Mark):
    """The node at which a value stopped being known."""

    __slots__ = ("container", "frame", "is_escape", "node", "thing", "when_derived")
    from_caller = False

    def __init__(
        self,
        frame: Frame,
        node: NodeId,
        thing: ExternalRef | None = None,
        *,
        is_escape: bool = False,
        container: Place | None = None,
    ) -> None:
        self.frame = frame
        self.node = node
        self.thing = thing
        """The external value that was used as text here."""
        self.container = container
        """For an escape, where the container was made."""
        self.is_escape = is_escape
        """The node hands a container or an object to code that may change it unseen."""
        self.when_derived = self


LIMIT = Mark()
"""On an unknown that stands for values which a limit cut off."""
LIMIT.when_derived, LIMIT.from_caller = LIMIT, False

LEFT_OUT = Mark()
"""On a None that stands for a keyword which an unpacked mapping may not hold."""
LEFT_OUT.from_caller = False
