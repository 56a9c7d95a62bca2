"""Merges the many versions of a container or an object. Each conditional change doubles them."""

from collections import defaultdict
from typing import Any, NamedTuple, cast

from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    CUT_SHORT,
    NONE,
    Allocation,
    Atom,
    Collection,
    Lazy,
    Table,
    Values,
    fixed,
    join,
    provenance_of,
)


def pooled(versions: Values) -> Values:
    """One list and one mapping with what any of them holds, and two versions of each object."""
    kept: list[Atom] = []
    groups: dict[object, list[Any]] = defaultdict(list)
    for atom in versions:
        if type(atom) in (Collection, Table):
            groups[type(atom)].append(atom)
        elif hasattr(atom, "fields"):
            groups[cast(Any, atom)._replace(fields=(), via=())].append(atom)
        else:
            kept.append(atom)
    if lists := groups.pop(Collection, None):
        kept.append(_one_list(lists))
    if tables := groups.pop(Table, None):
        entries = tuple({(perhaps(k), v): None for each in tables for k, v in each.entries})
        if len(entries) > Limits.options // 4:
            entries = (*entries[: Limits.options // 4], (None, fixed(*CUT_SHORT)))
        kept.append(Table(entries, origins=_origins(tables), via=provenance_of(tables)))
    return (*kept, *(atom for group in groups.values() for atom in _least_and_most(group)))


def _one_list(lists: list[Collection]) -> Collection:
    """Its first member is that of any version, as a command's program is."""
    firsts = dict.fromkeys(one for each in lists for item in each.items[:1] for one in _each(item))
    items = [item for each in lists for item in each.items]
    if len(firsts) > 1:
        rest = (item for each in lists for item in each.items[1:])
        items = [cast(Lazy, _AnyOf(tuple(firsts))), *rest]
    origins, via = _origins(lists), provenance_of(lists)
    return Collection(tuple(dict.fromkeys(items)), False, origins=origins, via=via)


def _each(value: Lazy) -> tuple[Lazy, ...]:
    return value.options if type(value) is _AnyOf else (value,)


def _origins(containers: list[Any]) -> tuple[Allocation, ...]:
    return tuple(dict.fromkeys(origin for each in containers for origin in each.origins))


def _least_and_most(versions: list[Any]) -> list[Any]:
    """The object with the attributes that every version has set, and with all that any has."""
    if len(versions) <= 2:
        return versions
    options: dict[str, dict[Lazy, None]] = defaultdict(dict)
    settings = [dict(each.fields) for each in versions]
    for name, value in (field for each in settings for field in each.items()):
        options[name].update(dict.fromkeys(_each(value)))
    most = tuple((name, _AnyOf(tuple(values))) for name, values in options.items())
    least = tuple(field for field in most if all(field[0] in each for each in settings))
    return [
        versions[0]._replace(fields=f, via=provenance_of(versions))
        for f in dict.fromkeys((least, most))
    ]


class _AnyOf(NamedTuple):
    options: tuple[Lazy, ...]

    def __call__(self) -> Values:
        return join([option() for option in self.options])


class _Perhaps(NamedTuple):
    """A key that may be missing, and so does not hide earlier entries. Equal ones can be pooled."""

    key: Lazy

    def __call__(self) -> Values:
        return self.key() + NONE


def perhaps(key: Lazy | None) -> Lazy | None:
    return cast(Lazy | None, key if key is None or type(key) is _Perhaps else _Perhaps(key))
