"""A lowered unit."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from portlint.ir.nodes import Node, NodeId

Role = Literal["function", "method", "classmethod", "property"]
TOP = 0
"""The scope of a unit's own statements."""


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
