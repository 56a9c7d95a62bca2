"""What a flow needs to have evaluated: what a call calls, and which object a node is.

The answers ignore changes made through aliases, since finding those is the flow's own job. So a
flow never waits for a value that is waiting for the flow.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from portlint.analysis.flow.paths import Passing
from portlint.analysis.flow.uses import NodeUse
from portlint.analysis.index.program import Code, Place, Program
from portlint.analysis.values.atoms import Values
from portlint.ir.nodes import NodeId


class EnteredCall(NamedTuple):
    """A call that a flow has followed into the project's own function."""

    code: Code
    call: NodeId
    function: Place


CallStack = tuple[EnteredCall, ...]
"""Outermost first. With none, a function may have been called from anywhere."""

Owner = Place | str
"""Whose attribute a name is: a class, or the path of a module."""


class FunctionTarget(NamedTuple):
    function: Place
    bound: int
    """How many positional parameters are filled before the call's own arguments."""


class RecordTarget(NamedTuple):
    """A class whose constructor only fills in its declared fields."""

    cls: Place
    fields: Sequence[str]


Target = FunctionTarget | RecordTarget | str
"""A string is a function outside the project: its dotted name, `.method`, or empty if unknown."""


class Resolver(Protocol):
    program: Program

    def uses_of(self, code: Code, node: NodeId) -> Sequence[NodeUse]:
        """The same as `uses.uses_of`, remembered: many flows pass through one node."""

    def values(self, code: Code, node: NodeId, stack: CallStack) -> Values: ...

    def targets(self, code: Code, call: NodeId, stack: CallStack) -> Iterable[Target]: ...

    def is_owner(self, values: Values, owner: Owner) -> bool | None:
        """Whether one of them is that module, or has that class's attributes. None if one may."""

    def class_of(self, code: Code, node: NodeId) -> Place | None:
        """The class in whose body, or in one of whose methods, the node stands."""

    def ancestors(self, cls: Place) -> Sequence[Place]:
        """The class itself, and those in the project that it descends from."""

    def is_standard(self, code: Code, name: str) -> bool:
        """Whether this function outside the project comes with the language."""

    def passing(self, code: Code, name: str) -> Passing | None:
        """What a function or `.method` outside the project does with what it is given, if known."""
