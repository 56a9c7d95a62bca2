"""What an instance holds has come wherever the instance has."""

from typing import NamedTuple, cast

from portlint.analysis.values.atoms import (
    Atom,
    Collection,
    Function,
    Instance,
    Lazy,
    Table,
    Unknown,
    Values,
    join,
    still_open,
    tagged,
)
from portlint.analysis.values.text import Text


def seen_through(instance: Instance, atom: Atom) -> Values:
    """An attribute's value, with the instance's `via` on `self` and on what was passed in."""
    if isinstance(atom, Function) and isinstance(atom.receiver, Instance):
        return (atom.bound_to(Instance(*atom.receiver[:-1], instance.via)),)
    if instance.construction.caller is None:  # A member of an enumeration is its value.
        return tagged((atom,), instance.via)
    if instance.construction not in atom.via:
        if isinstance(atom, Collection):
            return (atom._replace(items=tuple([_held(instance, each) for each in atom.items])),)
        if isinstance(atom, Table):
            held = [(key and _held(instance, key), _held(instance, v)) for key, v in atom.entries]
            return (atom._replace(entries=tuple(held)),)
        return (atom,)
    # A call that passes an object tells nothing about those of its attributes that are unknown.
    pieces = atom.pieces if isinstance(atom, Text) else ()
    tells = any(p.kind != "unknown" and instance.construction in p.via for p in pieces)
    is_known = tells or not (pieces or isinstance(atom, Unknown))
    return tagged((atom,), instance.via if is_known else still_open(instance.via))


class _Held(NamedTuple):
    """A member of a container that an instance holds. Equal ones can be pooled."""

    instance: Instance
    member: Lazy

    def __call__(self) -> Values:
        return join([seen_through(self.instance, atom) for atom in self.member()])


def _held(instance: Instance, member: Lazy) -> Lazy:
    return cast(Lazy, _Held(instance, member))
