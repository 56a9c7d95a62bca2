"""Abstract values. An expression evaluates to a tuple of the atoms that it may be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import chain
from types import MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from portlint.analysis.limits import Limits
from portlint.analysis.values.frames import LIMIT, NOT_STORING, Construction, Frame, Storing
from portlint.analysis.values.marks import Provenance, still_open, union, was_passed
from portlint.analysis.values.text import HOLE, Text
from portlint.ir.nodes import NodeId
from portlint.ir.spans import Origin

if TYPE_CHECKING:
    from portlint.analysis.index.program import Place

_VAGUE = re.compile(f"(?:{HOLE}|.(?<!/)/(?!/))[^{HOLE}]*{HOLE}")
"""Text with two holes, or a path with a hole below its root."""
_LOGIN = re.compile("(?<=://)[^/@]+(?=@)")


class Unknown(NamedTuple):
    via: Provenance = ()


class Absent(Unknown):
    """A key that an object literal lacks. A destructuring default applies; else it is unknown."""


class Scalar(NamedTuple):
    value: int | float | bool | None
    origin: Origin | None = None
    via: Provenance = ()


class ExternalRef(NamedTuple):
    """Something that the project does not define: `os.environ`, `requests.Session().get`."""

    name: str
    base: ExternalRef | None = None
    """What this is an attribute of."""
    invocation: Invocation | None = None
    """The call that this is the result of."""
    fields: tuple[tuple[str, Lazy], ...] = ()
    """Attributes assigned to it since."""
    handed_in: bool = False
    """It arrived as a parameter."""
    via: Provenance = ()


class Module(NamedTuple):
    path: str
    via: Provenance = ()


class Function(NamedTuple):
    frame: Frame
    """Where it was defined."""
    node: NodeId
    receiver: Atom | None = None
    fields: tuple[tuple[str, Lazy], ...] = ()
    """Attributes assigned to it."""
    via: Provenance = ()

    @property
    def place(self) -> Place:
        return self.frame.code, self.node

    def bound_to(self, receiver: Atom) -> Function:
        return Function(self.frame, self.node, receiver, self.fields, self.via)


class Partial(NamedTuple):
    callee: Values
    arguments: Arguments
    via: Provenance = ()


class Class(NamedTuple):
    frame: Frame
    node: NodeId
    exact: bool = True
    """False when it may also be any subclass."""
    via: Provenance = ()

    @property
    def place(self) -> Place:
        return self.frame.code, self.node


class Instance(NamedTuple):
    cls: Class
    construction: Construction
    fields: tuple[tuple[str, Lazy], ...] = ()
    """Attributes assigned from outside the class."""
    storing: Storing = NOT_STORING
    """Set while this is the receiver of a method whose stores are being evaluated."""
    via: Provenance = ()


class Super(NamedTuple):
    receiver: Instance | Class
    after: Class
    via: Provenance = ()


class Allocation(NamedTuple):
    """The display or the call that a container came from. Its flow starts there."""

    frame: Frame
    node: NodeId
    aliased_stores: Callable[[Frame, NodeId], Values]
    """Gives, for that frame and node, what is stored in a mapping through other names."""


class Collection(NamedTuple):
    items: tuple[Lazy, ...]
    exact: bool = True
    """False when each item may stand for any number of them."""
    sealed: bool = False
    """Nothing else can have been put in it, as in a tuple. So if it looks empty, it is."""
    placed: int = 0
    """If it is not exact, how many of its first items still stand for one each, in their places."""
    origins: tuple[Allocation, ...] = ()
    via: Provenance = ()

    def shuffled(self) -> Collection:
        return self._replace(exact=False, placed=0)


class Table(NamedTuple):
    entries: tuple[tuple[Lazy | None, Lazy], ...]
    """Later entries win. One with no key is another mapping, copied in."""
    sealed: bool = False
    origins: tuple[Allocation, ...] = ()
    via: Provenance = ()


class Metadata(NamedTuple):
    """A call in an annotation, such as `Depends(make)`, by which a framework supplies the value."""

    result: Lazy
    via: Provenance = ()


Atom = (
    Unknown
    | Scalar
    | Text
    | ExternalRef
    | Module
    | Function
    | Partial
    | Class
    | Instance
    | Super
    | Collection
    | Table
    | Metadata
)
Values = tuple[Atom, ...]
Lazy = Callable[[], Values]


class Arguments(NamedTuple):
    positional: tuple[Lazy, ...] = ()
    keywords: tuple[tuple[str, Lazy], ...] = ()
    more_positional: Lazy | None = None
    """What a spread of unknown length may hold."""
    more_keywords: Lazy | None = None

    def get(self, position: int | None, keyword: str | None = None) -> Lazy | None:
        """What a parameter receives, or None if it was left out."""
        if position is not None and position < len(self.positional):
            return self.positional[position]
        for name, value in reversed(self.keywords):
            if name == keyword:
                return value
        if position is not None and self.more_positional:
            return self.more_positional
        return self.more_keywords if keyword else None

    def followed_by(self, later: Arguments) -> Arguments:
        return Arguments(
            self.positional + later.positional,
            self.keywords + later.keywords,
            self.more_positional or later.more_positional,
            self.more_keywords or later.more_keywords,
        )


class Invocation(NamedTuple):
    """A call as it is made at one place."""

    arguments: Arguments
    frame: Frame
    node: NodeId
    untracked: frozenset[Lazy] = frozenset()
    """Arguments that are known to hold nothing tracked."""

    @property
    def origin(self) -> Origin:
        return self.frame.code.origin(self.node)


UNKNOWN: Values = (Unknown(),)
CUT_SHORT: Values = (Unknown((LIMIT,)),)
NONE: Values = (Scalar(None),)
EMPTY_TUPLE = Collection((), sealed=True)


def fixed(*atoms: Atom) -> Lazy:
    return MethodType(tuple, atoms)  # A third of the size of a closure, and there are millions.


def join(groups: Iterable[Values]) -> Values:
    """Every atom of the groups, once."""
    present = list(filter(None, groups))
    if len(present) > 1:
        return distinct(chain.from_iterable(present))
    return present[0] if present else ()


def distinct(atoms: Iterable[Atom]) -> Values:
    """Merges all unknowns, and all texts that read the same, uniting their provenance."""
    found: dict[object, Atom] = {}
    for atom in atoms:
        kind = type(atom)
        key = (kind, atom.shape if type(atom) is Text else None if kind is Unknown else atom)
        earlier = found.setdefault(key, atom)
        if type(earlier) is Text and type(atom) is Text and earlier is not atom:
            found[key] = earlier.merged(atom)
        elif kind is Unknown and earlier is not atom:
            found[key] = Unknown(union(earlier.via, atom.via))
    kept = list(found.values())
    if len(kept) > Limits.variants:
        kept = _widened(kept)
    if len(kept) > Limits.options:
        kept[Limits.options :] = [Unknown((LIMIT, *provenance_of(kept[Limits.options :])))]
    return tuple(kept)


def _widened(atoms: list[Atom]) -> list[Atom]:
    """Cuts many texts with several holes down to their known beginnings, which cover them."""
    vague = {id(a): a for a in atoms if type(a) is Text and _VAGUE.search(a.skeleton)}
    if len(vague) <= Limits.variants:
        return atoms
    beginnings: dict[object, Text] = {}
    for text in vague.values():
        # The host comes after the login, and must be kept.
        if login := _LOGIN.search(text.skeleton):
            hidden = Text.unknown(text.cut(*login.span()).via)
            text = Text.join([text.cut(0, login.start()), hidden, text.cut(login.end())])
        host = text.skeleton.index("@") + 2 if login else 1
        cut = (text.skeleton + HOLE * 2).index(HOLE, host)
        short = Text.join([text.cut(0, cut), Text.unknown(text.cut(cut).via)], is_path=text.is_path)
        earlier = beginnings.get(short.shape)
        beginnings[short.shape] = earlier.merged(short) if earlier else short
    return [*(atom for atom in atoms if id(atom) not in vague), *beginnings.values()]


def provenance_of(atoms: Iterable[Atom]) -> Provenance:
    via: Provenance = ()
    for atom in atoms:
        if more := atom.via:
            via = union(via, more) if via else more
    return via


def tagged(values: Values, via: Provenance) -> Values:
    """The same values, with these marks added to their provenance."""
    return tuple([_tagged(atom, via) for atom in values]) if via else values


def _tagged(atom: Any, via: Provenance) -> Any:
    if type(atom) is Text:
        return atom.tagged(via)
    return tuple.__new__(type(atom), (*atom[:-1], union(atom.via, via)))


def handed_in(values: Values) -> Values:
    """The same values, having arrived as a parameter."""
    if ExternalRef not in map(type, values):
        return values
    return tuple([a._replace(handed_in=True) if type(a) is ExternalRef else a for a in values])


def derived(*sources: Atom) -> Values:
    """An unknown that was computed from these."""
    via = provenance_of(sources)
    return (Unknown(still_open(via)),) if via else UNKNOWN


def is_none(atom: Atom) -> bool:
    return type(atom) is Scalar and atom.value is None


def is_blank(atom: Atom | None) -> bool:
    """Whether the atom tells a function no more than an unknown argument would."""
    if isinstance(atom, Text):
        return atom.skeleton == HOLE and atom.filled[0].kind == "unknown"
    if isinstance(atom, Instance):
        return atom.construction.arguments is None and not atom.fields
    if isinstance(atom, Table):
        return atom.sealed and not atom.entries
    return atom is None or isinstance(atom, Unknown) or is_none(atom)


def filled_in_later(values: Values) -> Values:
    """Adds an unknown to a variable that holds only None or `()`: unseen code must set it."""
    if all((is_none(atom) or atom == EMPTY_TUPLE) and not was_passed(atom.via) for atom in values):
        return values + UNKNOWN
    return values


def truth(atom: Atom) -> bool | None:
    if type(atom) is Absent:
        return False
    if isinstance(atom, Scalar):
        return bool(atom.value)
    if isinstance(atom, Text):
        if any(piece.text and piece.kind in ("literal", "root") for piece in atom.pieces):
            return True
        return False if atom.literal == "" else None
    if isinstance(atom, Collection) and atom.exact and (atom.items or atom.sealed):
        return bool(atom.items)
    if isinstance(atom, Table) and atom.sealed and not atom.entries:
        return False
    return True if isinstance(atom, (Function, Partial, Class, Module)) else None


def constant_of(atom: Atom) -> tuple[object] | None:
    """The atom as a Python constant, boxed so that None can be one."""
    if type(atom) is Text:
        literal = atom.literal
        return None if literal is None else (literal,)
    return (atom.value,) if type(atom) is Scalar else None
