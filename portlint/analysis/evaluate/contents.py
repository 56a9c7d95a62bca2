"""What containers, objects and partial applications hold, whatever the keys."""

from collections.abc import Callable, Iterable, Iterator

from portlint.analysis.evaluate.containers import untagged
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Atom,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Metadata,
    Partial,
    Table,
    Values,
    fixed,
)


def members(atom: Atom) -> Iterable[Lazy]:
    """What the atom holds directly. Aliased stores and its own provenance are left out."""
    match atom:
        case Partial():
            return [fixed(*atom.callee)]
        case Metadata():
            return [atom.result]
        case Function() | Instance() | ExternalRef():
            return [value for _, value in atom.fields]
        case Collection():
            return dict.fromkeys(map(untagged, atom.items))
        case Table():
            return _values_of(atom)
    return ()


def _values_of(table: Table) -> Iterator[Lazy]:
    tables, seen = [table], set[int]()
    for each in tables:
        for key, value in each.entries:
            if id(member := untagged(value)) in seen:
                continue
            seen.add(id(member))
            if key or len(tables) > Limits.combinations:
                yield member
            else:  # Another mapping is copied in.
                tables += (atom for atom in member() if type(atom) is Table)
                yield fixed(*(atom for atom in member() if type(atom) is not Table))


def with_members(values: Values, wanted: Callable[[Lazy], bool] = callable) -> Iterator[Atom]:
    """These and what they hold, each once: an object's members often hold it in turn."""
    seen: dict[int, object] = {}
    level: Iterable[Atom] = values
    for _ in range(Limits.nesting + 2):
        fresh = []
        for atom in (each for each in level if _is_new(each, seen)):
            fresh.append(atom)
            yield atom
        held = (member for atom in fresh for member in members(atom) if _is_new(member, seen))
        level = (atom for member in filter(wanted, held) for atom in member())


def _is_new(thing: object, seen: dict[int, object]) -> bool:
    """`seen` keeps each thing alive, so that its id is not reused."""
    is_new = id(thing) not in seen
    seen[id(thing)] = thing
    return is_new
