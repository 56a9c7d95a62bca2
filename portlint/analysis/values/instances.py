"""Passes an instance's provenance on to the values of its attributes."""

from collections.abc import Iterator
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
    is_blank,
    is_none,
    join,
    tagged,
)
from portlint.analysis.values.marks import Mark, Open, Provenance, still_open
from portlint.analysis.values.text import Text


def seen_through(instance: Instance, name: str, atom: Atom) -> Values:
    """An attribute's value, marked with the instance's provenance if the constructor passed it."""
    if isinstance(atom, Function) and isinstance(atom.receiver, Instance):
        return (atom.bound_to(Instance(*atom.receiver[:-1], instance.via)),)
    if instance.construction.is_constant:  # A member of an enumeration is its value.
        return tagged((atom,), instance.via)
    if instance.construction not in atom.via:
        if isinstance(atom, Collection):
            return (
                atom._replace(items=tuple([_held(instance, name, each) for each in atom.items])),
            )
        if isinstance(atom, Table):
            held = [
                (key and _held(instance, name, key), _held(instance, name, v))
                for key, v in atom.entries
            ]
            return (atom._replace(entries=tuple(held)),)
        return (atom,)
    # A call that passes an object is no place to report the attributes that stay unknown.
    pieces = atom.pieces if isinstance(atom, Text) else ()
    tells = any(p.kind != "unknown" and instance.construction in p.via for p in pieces)
    is_known = tells or not (pieces or isinstance(atom, Unknown))
    is_default = is_none(atom) or (is_known and not is_blank(atom))
    via = _for_attribute(instance.via, name, is_default)
    return tagged((atom,), via if is_known else tuple(_kept(via, instance)))


def _kept(via: Provenance, instance: Instance) -> Iterator[Mark]:
    for mark in via:
        if mark not in instance.via:  # The mark is for this attribute, and not the whole instance.
            yield mark
        elif mark.when_derived:
            yield mark.when_derived


def missing(instance: Instance, name: str) -> Values:
    """The value of an attribute that the class never sets."""
    return (Unknown(still_open(_for_attribute(instance.via, name, False))),)


def _for_attribute(via: Provenance, name: str, is_default: bool) -> Provenance:
    return tuple(
        m.of(name, is_default) if type(m) is Open and m.input == "" and not m.whole else m
        for m in via
    )


class HeldMember(NamedTuple):
    """A member of a container that an instance holds. Equal ones can be pooled."""

    instance: Instance
    name: str
    member: Lazy

    def __call__(self) -> Values:
        return join([seen_through(self.instance, self.name, atom) for atom in self.member()])


def _held(instance: Instance, name: str, member: Lazy) -> Lazy:
    """Wraps the member, unless it is wrapped already: a container may hold a copy of itself."""
    inner: object = member
    while type(inner) is HeldMember:
        if inner.instance == instance:
            return member
        inner = inner.member
    return cast(Lazy, HeldMember(instance, name, member))
