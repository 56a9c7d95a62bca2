"""The IR's nodes. Each stands for a value, and names its operands by their place in the graph.

There are no statements: a front end resolves control flow while it lowers, so a read of a local
points at the assignments that reach it.
"""

from typing import Literal, NamedTuple

from portlint.ir.spans import NOWHERE, Span

NodeId = int


class Constant(NamedTuple):
    value: str | int | float | bool | None
    span: Span = NOWHERE


class Template(NamedTuple):
    """Parts turned into text and joined."""

    parts: tuple[NodeId, ...]
    span: Span


class Opaque(NamedTuple):
    """A value that nothing is known about."""

    span: Span = NOWHERE


class Import(NamedTuple):
    """A module as the source spells it, or one of its members."""

    module: str
    member: str | None
    span: Span


class Global(NamedTuple):
    """A read of a name that the module, not a function, binds."""

    name: str
    deferred: bool
    """True inside a function: the read sees the module's final value, not the one at this unit."""
    span: Span


class Local(NamedTuple):
    """A read of a name that this unit binds."""

    name: str
    target: NodeId
    span: Span


class Binding(NamedTuple):
    """A value given a name. A bare annotation has no value."""

    name: str
    value: NodeId | None
    annotation: NodeId | None
    span: Span
    is_field: bool = False
    """True for `self.name = value`."""


class Annotation(NamedTuple):
    types: tuple[NodeId, ...]
    """The members of a union, without their type arguments."""
    extras: tuple[NodeId, ...]
    """The metadata in `Annotated[T, extra, …]`, and the members of a `Literal[…]`."""
    span: Span
    container: NodeId | None = None
    """For `list[Store]` or `dict[str, Store]`, a container node whose member is a `Store`."""


ParameterStyle = Literal["receiver", "positional", "either", "keyword", "rest", "keywords"]


class Parameter(NamedTuple):
    name: str
    style: ParameterStyle
    default: NodeId | None
    annotation: NodeId | None
    span: Span


class Super(NamedTuple):
    """`super()`: the receiver, with attribute look-up starting at the next base class."""

    receiver: NodeId
    span: Span


class Attribute(NamedTuple):
    base: NodeId
    name: str
    span: Span


class Item(NamedTuple):
    base: NodeId
    key: NodeId
    span: Span
    may_be_missing: bool = False
    """The code tolerates a missing key: it tests for the key first, or catches the error."""


class Call(NamedTuple):
    callee: NodeId
    arguments: tuple[NodeId, ...]
    keywords: tuple[tuple[str | None, NodeId], ...]
    """The keyword is None for `**kwargs`, whose value is a `Spread`."""
    guard: NodeId | None
    span: Span
    decorating: bool = False


class Operation(NamedTuple):
    """`not`, `and`, `==`, `!=`, `compare` and `in` are shared; a language defines the others."""

    operator: str
    operands: tuple[NodeId, ...]
    span: Span


class Sequence(NamedTuple):
    items: tuple[NodeId, ...]
    exact: bool
    """False when each item may stand for any number of them, as in a comprehension."""
    span: Span
    sealed: bool = False
    """True if nothing can be added to it, as with a tuple."""


class Mapping(NamedTuple):
    entries: tuple[tuple[NodeId | None, NodeId], ...]
    """The key is None for `**other`, whose value is a `Spread`."""
    span: Span
    sealed: bool = False
    """True if the mapping is known to have no entries but these."""


class Spread(NamedTuple):
    value: NodeId
    span: Span


class Element(NamedTuple):
    """Any one element of an iterable: the `x` in `for x in iterable`."""

    iterable: NodeId
    span: Span


class Entered(NamedTuple):
    """The `x` in `with manager as x`."""

    manager: NodeId
    span: Span


Change = Literal[
    "attribute", "item", "default", "append", "extend", "remove_or_reorder", "in_context_manager"
]
"""`attribute` is `a.key = v`, `item` is `a[key] = v`, and `default` is `a.setdefault(key, v)`."""


class Changed(NamedTuple):
    """`base` after a mutation, or inside the block of one of its own context managers."""

    base: NodeId
    change: Change
    key: NodeId | None
    value: NodeId
    span: Span


class Either(NamedTuple):
    """Any of the options. With none, no value arrives here."""

    options: tuple[NodeId, ...]
    span: Span = NOWHERE


class Fallback(NamedTuple):
    """`first or second`. JavaScript's `??` and its default values are lowered to this too."""

    first: NodeId
    second: NodeId
    span: Span
    keeps_empty: bool = False
    """As those two do, it gives `first` even if that is an empty text."""


class Guard(NamedTuple):
    """The conditions under which a branch runs: `test` has this truth, and `outer` holds."""

    test: NodeId
    truth: bool
    outer: NodeId | None
    span: Span = NOWHERE


class Guarded(NamedTuple):
    guard: NodeId | None
    """None means that the value is known to be truthy, as `name` is inside `if name:`."""
    value: NodeId
    span: Span = NOWHERE


class Loop(NamedTuple):
    """A variable at the top of a loop: its value on entry, or one from an earlier iteration."""

    entry: NodeId
    carried: tuple[NodeId, ...]
    span: Span = NOWHERE


class Function(NamedTuple):
    scope: int
    span: Span


class Class(NamedTuple):
    name: str
    bases: tuple[NodeId, ...]
    keywords: tuple[tuple[str | None, NodeId], ...]
    members: tuple[tuple[str, NodeId], ...]
    """The final value of each name in the body. Methods that are units are in `Unit.methods`."""
    fields: tuple[NodeId, ...]
    """The body's `Binding`s, in order, definitions left out."""
    decorated: bool
    span: Span


Node = (
    Constant
    | Template
    | Opaque
    | Import
    | Global
    | Local
    | Binding
    | Annotation
    | Parameter
    | Super
    | Attribute
    | Item
    | Call
    | Operation
    | Sequence
    | Mapping
    | Spread
    | Element
    | Entered
    | Changed
    | Either
    | Fallback
    | Guard
    | Guarded
    | Loop
    | Function
    | Class
)
