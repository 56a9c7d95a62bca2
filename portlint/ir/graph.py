"""A lowered unit."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from portlint.ir.nodes import Node, NodeId

Role = Literal["function", "method", "classmethod", "property"]
TOP = 0
"""The scope of a unit's own statements."""


class Conditionality(IntEnum):
    """Whether a node runs, and its failure counts, each time that its function does."""

    NONE = 0
    ARGUMENTS = 1
    """It is in a branch that the function's arguments choose."""
    BRANCH = 2
    """It is in any other branch or a loop, or comes after a `return` in one."""
    CAUGHT = 3
    """An error that it raises is caught, and the program goes on."""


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
    """What it leaves in its receiver's attributes."""


class Graph(NamedTuple):
    nodes: list[Node]
    scope_of: Sequence[int]
    users: Sequence[Sequence[NodeId]]
    """For each node, the nodes that consume it."""
    scopes: Sequence[Scope]
    exports: Mapping[str, NodeId]
    """The module's names as this unit leaves them."""
    rebinds: Mapping[str, Sequence[NodeId]]
    """What its functions put in the module's names."""
    mentions: Mapping[str, Sequence[NodeId]]
    """The nodes behind each word (see `words`)."""
    landmarks: Sequence[NodeId]
    """Imports, classes, functions and strings, which no word leads to."""
    conditionalities: bytes
    """The `Conditionality` of each node."""
