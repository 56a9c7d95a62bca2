"""A lowered unit."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from portlint.ir.nodes import Node, NodeId

Role = Literal["function", "method", "classmethod", "property"]
TOP = 0
"""The scope of a unit's own statements."""


class Conditionality(IntEnum):
    """Why a node may not run, or may fail harmlessly, when its function is called."""

    NONE = 0
    ARGUMENTS = 1
    """The node is in a branch that the function's arguments choose."""
    BRANCH = 2
    """The node is in any other branch or a loop, or comes after a `return` in one."""
    CAUGHT = 3
    """An error that the node raises is caught, and the program goes on."""


class Scope(NamedTuple):
    """A function, or the unit's top level."""

    name: str
    """Empty for a function with no name."""
    parent: int
    role: Role
    definition: NodeId | None
    owner: NodeId | None
    """The class whose body defines it, if that is in the same unit."""
    parameters: Sequence[NodeId]
    result: NodeId | None
    stores: Mapping[str, NodeId]
    """For a method, the value of each `self.name` that it assigns, as of when it returns."""


class Graph(NamedTuple):
    nodes: list[Node]
    scope_of: Sequence[int]
    users: Sequence[Sequence[NodeId]]
    """For each node, the nodes that consume it."""
    scopes: Sequence[Scope]
    exports: Mapping[str, NodeId]
    """The value of each module-level name that the unit binds, once the unit has run."""
    rebinds: Mapping[str, Sequence[NodeId]]
    """The values that the unit's functions write to module-level names when they are called."""
    mentions: Mapping[str, Sequence[NodeId]]
    """For each word (see `words`), the nodes that mention it."""
    landmarks: Sequence[NodeId]
    """The import, class, function and string nodes, which `mentions` does not index."""
    conditionalities: bytes
    """The `Conditionality` of each node."""
    branches: Sequence[tuple[NodeId, bool, NodeId, NodeId]] = ()
    """Each test, with its truth in one branch and the range of the nodes in that branch."""
