"""Lists and mappings: building them, looking into them, iterating over them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from portlint.analysis.evaluate.conditions import equal
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    NONE,
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Scalar,
    Table,
    Unknown,
    Values,
    constant_of,
    derived,
    distinct,
    fixed,
    is_none,
    join,
    provenance_of,
    tagged,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.instances import HeldMember
from portlint.analysis.values.marks import Open, Provenance, union
from portlint.analysis.values.pooling import perhaps, pooled
from portlint.analysis.values.text import NAME, Text
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, operands

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

Entry = tuple[Lazy | None, Lazy]

_KEY_BUILDING_NODES = (
    ir.Local, ir.Binding, ir.Item, ir.Call, ir.Attribute, ir.Template, ir.Operation, ir.Sequence,
)  # fmt: skip
"""The nodes that are searched through to find the loop variable that a key is made from."""


def collection(evaluator: Evaluator, node: ir.Sequence, frame: Frame) -> Collection:
    result = Collection((), node.exact, node.sealed)
    plain: list[Lazy] = []
    for item_id in node.items:
        if isinstance(frame.code.nodes[item_id], ir.Spread):
            result = result._replace(items=(*result.items, *plain))
            result, plain = extended(evaluator, result, evaluator.evaluate(item_id, frame)), []
        else:
            plain.append(evaluator.lazy(item_id, frame))
    return result._replace(items=(*result.items, *plain))


def extended(evaluator: Evaluator, base: Collection, more: Values) -> Collection:
    if len(more) == 1 and isinstance(added := more[0], Collection):
        # `xs + xs` in a loop would double it without end.
        if min(len(base.items), len(added.items)) > Limits.options // 4:
            return base._replace(
                items=(*base.items, fixed(*elements(evaluator, more))), exact=False
            )
        items = tuple(tagged_lazily(item, added.via) for item in added.items)
        return base._replace(items=base.items + items, exact=base.exact and added.exact)
    return base._replace(items=(*base.items, any_element(evaluator, fixed(*more))), exact=False)


def any_element(evaluator: Evaluator, iterable: Lazy) -> Lazy:
    """Any one of its elements."""
    return evaluator.memo.lazily(lambda: elements(evaluator, iterable()))


class _Tagged(NamedTuple):
    """A container's member, with the container's provenance added when it is read."""

    member: Lazy
    via: Provenance

    def __call__(self) -> Values:
        return tagged(self.member(), self.via)


def tagged_lazily(member: Lazy, via: Provenance) -> Lazy:
    if via and type(member) is _Tagged:
        via = union(member.via, via)
        member = member.member
    return cast(Lazy, _Tagged(member, via)) if via else member


def untagged(member: Lazy) -> Lazy:
    """The member without the provenance of the containers and objects around it."""
    inner: Any = member
    while type(inner) in (_Tagged, HeldMember):
        inner = inner.member
    return cast(Lazy, inner)


def table(evaluator: Evaluator, node: ir.Mapping, frame: Frame) -> Table:
    lazy = evaluator.lazy
    key, value = node.entries[0] if len(node.entries) == 1 else (None, 0)
    if key is not None and (
        iterations := _iteration_frames(evaluator, key, frame)
    ):  # A comprehension.
        return Table(tuple((lazy(key, one), lazy(value, one)) for one in iterations))
    return Table(
        tuple((None if k is None else lazy(k, frame), lazy(v, frame)) for k, v in node.entries),
        node.sealed,
    )


def changed(evaluator: Evaluator, node: ir.Changed, frame: Frame, bases: Values) -> Values:
    """What each of these becomes when the store is made in it."""
    value = evaluator.lazy(node.value, frame)
    key = None if node.key is None else evaluator.lazy(node.key, frame)
    added = [(key, value)]
    if node.key is not None and node.change in ("item", "default"):
        iterations = _iteration_frames(evaluator, node.key, frame)
        lazy = evaluator.lazy
        added = [(lazy(node.key, one), lazy(node.value, one)) for one in iterations] or added

    def change(base: Atom) -> Values:
        if node.change == "in_context_manager":
            # Inside `with env.prefixed(…)`, `env` stands for that call's result.
            if not isinstance(base, ExternalRef):
                return (base,)
            entered = (a for a in value() if isinstance(a, ExternalRef) and a.name == base.name)
            return tuple(entered) or (base,)
        if node.change == "remove_or_reorder":
            return (_removed_or_reordered(base, key),)
        if (
            type(base) is Unknown
            and node.change in ("item", "default")
            and _is_keywords(frame, node.base)
        ):
            base = Table(((None, fixed(base)),))
        if isinstance(base, Table) and node.change == "default":
            return (base._replace(entries=(*added, *base.entries)),)
        if isinstance(base, Table) and node.change != "append":
            return (base._replace(entries=(*base.entries, *added)),)
        if isinstance(base, Collection) and node.change == "extend":
            return (extended(evaluator, base, value()),)
        if isinstance(base, Collection):
            exact = base.exact and node.change == "append"
            return (base._replace(items=(*base.items, value), exact=exact),)
        if (
            isinstance(base, (Instance, ExternalRef, Function))
            and node.change == "attribute"
            and key
        ):
            name = evaluator.texts(key())[0].pattern
            return (base._replace(fields=(*base.fields, (name, value))),)
        if isinstance(base, Text) and node.change == "attribute" and key:
            name = evaluator.texts(key())[0].pattern
            return evaluator.language(frame).assigned(evaluator, base, name, value) or (base,)
        return (base,)

    variants = join(map(change, bases))
    return pooled(variants) if len(variants) > Limits.variants else variants


def _is_keywords(frame: Frame, variable: NodeId) -> bool:
    """Whether the variable is a `**kwargs`, which is a mapping even if its caller is unknown."""
    origins = map(frame.code.nodes.__getitem__, alternatives(frame.code.nodes, variable))
    return all(getattr(each, "style", "") == "keywords" for each in origins)


def _removed_or_reordered(base: Atom, removed: Lazy | None) -> Atom:
    """A list's members may have moved, and a mapping may have lost this key, or any."""
    if isinstance(base, Collection):
        return base.shuffled()
    if not isinstance(base, Table):
        return base
    gone = {constant_of(atom) for atom in removed()} if removed else {None}
    kept = (
        (perhaps(key) if key and (None in gone or gone & set(map(constant_of, key()))) else key, v)
        for key, v in base.entries
    )
    return base._replace(entries=tuple(kept))


class _OneIteration(dict[NodeId, Values]):
    """The values of one pass through a loop. Nodes before the loop are asked of the outer frame."""

    def __init__(self, evaluator: Evaluator, frame: Frame, element: NodeId, atom: Atom) -> None:
        super().__init__({element: (atom,)})
        self._element = element
        self._before = partial(evaluator.evaluate, frame=frame)

    def get(self, node: NodeId, default: Any = None) -> Any:
        return self._before(node) if node < self._element else super().get(node, default)


def _iteration_frames(evaluator: Evaluator, key: NodeId, frame: Frame) -> list[Frame]:
    """A frame for each pass of the loop that makes the key, so that each key keeps its value."""
    code = frame.code
    sources = [key]
    for node in map(code.nodes.__getitem__, sources):
        if type(node) in _KEY_BUILDING_NODES and len(sources) < Limits.combinations:
            sources += operands(node)
    found = {each for each in sources if type(code.nodes[each]) is ir.Element}
    if len(found) != 1:
        return []
    element = found.pop()
    atoms = evaluator.evaluate(element, frame) if code.scope_of[element] == frame.scope else ()
    is_worth_it = 1 < len(atoms) <= Limits.combinations
    frames = [frame.twin() for _ in atoms] if is_worth_it else []
    for one, atom in zip(frames, atoms, strict=False):
        one.values = _OneIteration(evaluator, frame, element, atom)
    return frames


def entries(mapping: Table, *, aliased: bool = True) -> list[Entry]:
    """The entries, with each `**other` expanded. One with no key is a mapping that is unknown.

    What is stored through other names comes last, since it may be stored at any time.
    """
    expansion = _Expansion(aliased)
    expansion.add(mapping, (), True)
    return expansion.entries


class _Expansion:
    """Collects the entries of a mapping and of those that are copied into it."""

    def __init__(self, aliased: bool) -> None:
        self.entries: list[Entry] = []
        self._aliased = aliased
        self._tables_left = Limits.combinations
        self._open: list[Table] = []

    def add(self, table: Table, via: Provenance, is_sure: bool) -> None:
        """`via` is that of the tables which lead here. A key that is not sure hides no other."""
        origins = table.origins if self._aliased else ()
        stored = join([stores(frame, node) for frame, node, stores in origins])
        is_kept = is_sure and not any(map(is_none, stored))
        self._open.append(table)
        for key, value in table.entries:
            if key:
                self.entries.append((key if is_kept else perhaps(key), tagged_lazily(value, via)))
            else:
                self._copy_in(value(), via, is_sure)
        if stored:
            self._copy_in(stored, via, False)
        self._open.pop()

    def _is_open(self, table: Table) -> bool:
        """A mapping that a loop copies into itself adds nothing the second time."""
        return any(o.entries is table.entries and o.origins == table.origins for o in self._open)

    def _copy_in(self, sources: Values, via: Provenance, is_sure: bool) -> None:
        unknown = []
        for each in sources:
            if type(each) is Table and self._is_open(each):
                continue
            if type(each) is Table and self._tables_left:
                self._tables_left -= 1
                self.add(each, union(each.via, via), is_sure and len(sources) == 1)
            elif not is_none(each):
                unknown.append(Unknown(each.via) if type(each) is Table else each)
        if unknown:
            self.entries.append((None, tagged_lazily(fixed(*distinct(unknown)), via)))


def lookup(
    mapping: Table, keys: Values, known_keys_only: bool = False
) -> tuple[Values, Values, bool]:
    """The values under these keys, the unknown mappings that may hold more, and whether the key is
    sure to be there.

    With `known_keys_only`, an entry whose key is unknown does not count.
    """
    wanted = set(map(constant_of, keys))
    is_one = len(keys) == 1 and None not in wanted
    matches = wanted if known_keys_only else None if None in wanted else wanted | {None}
    found: list[Values] = []
    opaque: list[Values] = []
    sure, by_tuple = False, Collection in map(type, keys)
    for key, value in reversed(entries(mapping)):
        if key is None:
            opaque.append(value())
            continue
        if by_tuple and all(equal(each, option) is False for each in keys for option in key()):
            continue
        options = key()
        if matches is None or not matches.isdisjoint(map(constant_of, options)):
            values = value()
            matches_literally = not wanted.isdisjoint(filter(None, map(constant_of, options)))
            has_many_keys_and_values = min(len(options), len(values)) > Limits.variants
            found.append(
                _texts_as_unknown(values)
                if matches and (has_many_keys_and_values or not matches_literally)
                else values
            )
            if sure := is_one and len(options) == 1 and constant_of(options[0]) in wanted:
                break
    values = tagged(join(reversed(found)), mapping.via)
    # The result depends on the key, but is not the key, so it gets the marks of a derived value.
    # A caller who passes the key chooses among known values, but cannot make an unknown known.
    chosen_by = () if all(type(atom) is Unknown for atom in values) else provenance_of(keys)
    chosen_by = tuple(
        mark.when_derived or mark if type(mark) is Open else mark for mark in chosen_by
    )
    return tagged(values, chosen_by), tagged(join(opaque), mapping.via), sure


def _texts_as_unknown(values: Values) -> Values:
    """For an entry that may have any of many keys: its texts would be wrong for most of them."""
    return join([derived(each) if type(each) in (Text, Scalar) else (each,) for each in values])


def computed(tables: Values, name: str, known_keys_only: bool = False) -> Values:
    """What `setattr(obj, computed, value)` may have put under this name, given its stores as
    tables.
    """
    found = []
    for each in tables:
        if type(each) is Table:
            values, opaque, _ = lookup(each, (Text.of(name),), known_keys_only)
            found += [values, derived(*opaque) if opaque and not known_keys_only else ()]
    return join(found)


def item(evaluator: Evaluator, base: Atom, key: Lazy, frame: Frame, node: NodeId) -> Values:
    if isinstance(base, Table):
        keys = key()
        found, opaque, sure = lookup(base, keys)
        more = [item(evaluator, source, key, frame, node) for source in opaque]
        return join([found, *more]) or (() if sure else derived(base))
    if isinstance(base, Collection):
        return join([_at(evaluator, base, index) for index in key()])
    if is_none(base):
        return ()
    result = evaluator.calls.special(base, "item", frame, node, Arguments((key,)))
    if result is not None:
        return result
    if isinstance(base, Class):  # A generic class given its type arguments, or an enumeration.
        members = evaluator.language(frame).enumerated(evaluator, base)
        return tuple(members.values()) if members else (base,)
    return evaluator.language(frame).item(evaluator, base, key, frame) or derived(base)


def _at(evaluator: Evaluator, base: Collection, index: Atom) -> Values:
    position = index.value if isinstance(index, Scalar) else None
    if base.exact and isinstance(position, int) and -len(base.items) <= position < len(base.items):
        return tagged(tagged(base.items[position](), base.via), index.via)
    if isinstance(position, int) and position >= 0 and base.placed:
        chosen = (
            slice(position, position + 1) if position < base.placed else slice(base.placed, None)
        )
        base = base._replace(items=base.items[chosen])
    return elements(evaluator, (base,))


def elements(evaluator: Evaluator, iterables: Values) -> Values:
    if len(iterables) > 1 and any(type(each) is Collection and each.items for each in iterables):
        # An empty list beside a filled one is the same list before it was filled.
        iterables = tuple(each for each in iterables if type(each) is not Collection or each.items)
    return join([_elements(evaluator, iterable) for iterable in iterables])


def _elements(evaluator: Evaluator, iterable: Atom) -> Values:
    if isinstance(iterable, (Collection, Table)):
        if isinstance(iterable, Collection):
            found = join([member() for member in iterable.items])
        else:
            found = join(
                [key() if key else elements(evaluator, value()) for key, value in entries(iterable)]
            )
        # An empty container is usually filled by code that is not followed, so it gives an unknown.
        return tagged(found or (NONE if iterable.sealed else UNKNOWN), iterable.via)
    if isinstance(iterable, Class):
        members = evaluator.language(iterable.frame).enumerated(evaluator, iterable)
        if members:
            return tagged(tuple(members.values()), iterable.via)
    if isinstance(iterable, ExternalRef) and (modelled := evaluator.models.elements(iterable)):
        return modelled
    if is_none(iterable):
        return (iterable,)
    if type(iterable) is Text and (iterable.literal or "").isalnum():
        return (Text.unknown(iterable.via, NAME),)
    return (Unknown(iterable.via),) if isinstance(iterable, (Unknown, Text)) else derived(iterable)


def copied_from(base: Atom, keys: Values) -> Values:
    """What a mapping was copied from, as by `{**os.environ}`, unless it sets the key."""
    if type(base) is not Table:
        return (base,)
    sources = () if all(key for key, _ in base.entries) else lookup(base, keys)[1]
    return tuple(source for source in sources if isinstance(source, (ExternalRef, Instance)))
