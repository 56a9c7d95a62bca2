"""Adds to a container or an object what is stored in it through other names (see `flow.changes`).

A store's value is joined to what the member may be. An escape adds an unknown, whose cause is the
use past which the flow could not see.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import cache, partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.resolution import Resolution
from portlint.analysis.evaluate.stored_values import StoredValues, unknown_at
from portlint.analysis.flow.changes import Changes, Shape, Store
from portlint.analysis.flow.flows import Flows
from portlint.analysis.flow.resolver import Owner
from portlint.analysis.flow.uses import literal_at
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    NONE,
    Allocation,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Module,
    Table,
    Unknown,
    Values,
    fixed,
    is_blank,
    join,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, inputs_of
from portlint.ir.outline import COMPUTED

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Sight(Enum):
    """What an evaluator sees of the stores that are made through aliases.

    Each evaluator asks only those below it in this list, so that none waits for itself. Otherwise a
    cache that is filled from its own contents would tie much of a project into one cycle.
    """

    VALUES = auto()
    """It sees the stored values. This is the evaluator that rules ask."""
    UNKNOWNS = auto()
    """It sees each stored value as an unknown. It evaluates stores for the one above."""
    NOTHING = auto()
    """It sees no such store. It tells flows what a call calls, so that they can find the stores."""


class Aliasing:
    def __init__(
        self,
        evaluator: Evaluator,
        sight: Sight,
        another: Callable[[Sight, Callable[[], Flows]], Evaluator],
        flows: Callable[[], Flows] | None,
    ) -> None:
        """`another` makes an evaluator of the same program. All of them share their `flows`."""
        self._evaluator = evaluator
        self._is_plain = sight is Sight.NOTHING
        self.flows: Callable[[], Flows] = flows or cache(
            lambda: Flows(Resolution(another(Sight.NOTHING, self.flows)))
        )
        lower = cache(lambda: another(Sight.UNKNOWNS, self.flows))
        self._stored = StoredValues(evaluator, lower if sight is Sight.VALUES else None)
        self._escaped = cache(partial(unknown_at, evaluator))
        self._changes = evaluator.program.dependencies.cached(self._changes_to_mapping)
        self._mappings: dict[tuple[Frame, NodeId], Lazy] = {}

    # Containers

    def allocated(self, values: Values, node: NodeId, frame: Frame) -> Values:
        """The same values, with this node noted in each container as a start of its flow."""
        origin = Allocation(frame, node, self._stored_in_mapping)
        return tuple([self._allocated(atom, origin) for atom in values])

    def parsed(self, values: Values, node: NodeId, frame: Frame) -> Values:
        """The same for data that the node parses or loads, with every container inside it."""

        def inner(member: Lazy) -> Lazy:
            return self._evaluator.program.dependencies.cached(
                lambda: self.parsed(member(), node, frame)
            )

        def marked(atom: Atom) -> Atom:
            if type(atom) is Table and not atom.origins:
                atom = atom._replace(entries=tuple((k, inner(v)) for k, v in atom.entries))
            elif type(atom) is Collection and not atom.origins:
                atom = atom._replace(items=tuple(map(inner, atom.items)))
            else:
                return atom
            return self._allocated(atom, Allocation(frame, node, self._stored_in_tree), "tree")

        return tuple(map(marked, values))

    def _allocated(self, atom: Atom, origin: Allocation, shape: Shape = "list") -> Atom:
        if type(atom) is Table:
            return atom._replace(origins=(*atom.origins, origin))
        if type(atom) is not Collection or atom.sealed:
            return atom
        atom = atom._replace(origins=(*atom.origins, origin))
        if self._is_plain:
            return atom
        found = self.flows().changes_to_node((origin.frame.code, origin.node), shape)
        stores = [each for each in found.stores if not each.is_own]
        if not (stores or found.escape):
            return atom
        lazily = self._evaluator.memo.lazily
        adding = (
            each for each in stores if each.ir_node.change not in ("remove_or_reorder", "attribute")
        )
        more = [lazily(partial(self._added_to_list, each, origin.frame)) for each in adding]
        more += (
            [fixed(*self._escaped(found.escape, (origin.frame.code, origin.node)))]
            if found.escape
            else []
        )
        is_in_order = all(map(_adds_at_the_end, stores)) and not found.escape
        placed = (len(atom.items) if atom.exact else atom.placed) if is_in_order else 0
        return atom._replace(items=(*atom.items, *more), exact=False, placed=placed)

    def _added_to_list(self, store: Store, origin: Frame) -> Values:
        values = self._stored.value(store, origin)
        is_spread = store.ir_node.change == "extend"
        return containers.elements(self._evaluator, values) if is_spread else values

    def _stored_in_tree(self, frame: Frame, node: NodeId) -> Values:
        return self._stored_in_mapping(frame, node, "tree")

    def _stored_in_mapping(self, frame: Frame, node: NodeId, shape: Shape = "mapping") -> Values:
        """A mapping for each store, an unknown for an escape, and None if a key may be removed."""
        stores, escaped = ([], ()) if self._is_plain else self._changes((frame.code, node), shape)
        if not stores:
            return escaped
        # Stores that read the mapping back would otherwise be evaluated in every possible order.
        key = (frame, node)
        if key not in self._mappings:
            self._mappings[key] = self._evaluator.memo.lazily(
                partial(self._all_as_mappings, stores, frame)
            )
        return join([escaped, self._mappings[key]()])

    def _changes_to_mapping(self, place: Place, shape: Shape) -> tuple[list[Store], Values]:
        """The stores that are worth evaluating, and the unknown that stands for any others."""
        found = self.flows().changes_to_node(place, shape)
        stores = [each for each in found.stores if not each.is_own]
        if not found.escape:
            return stores, ()
        # The unknown already covers every store, so only those with a literal key are evaluated.
        stores = list(filter(_key_of, stores))
        return stores if len(stores) <= Limits.variants else [], self._escaped(found.escape, place)

    def _all_as_mappings(self, stores: list[Store], origin: Frame) -> Values:
        return join([self._as_mapping(each, origin) for each in stores])

    def _as_mapping(self, store: Store, origin: Frame | None) -> Values:
        if _copies_by_key(store):
            return self._escaped(store[:2])
        is_removal = store.ir_node.change == "remove_or_reorder"
        return NONE if is_removal else self._stored.mapping(store, origin)

    # Objects

    def in_attribute(self, holder: Atom, name: str, values: Values) -> Values:
        """Adds aliased stores to the `values` that the holder's own code gives the attribute."""
        if self._is_plain:
            return values
        is_assigned = self._evaluator.program.is_mentioned(words.stored(words.attribute(name)))
        is_replaceable = type(holder) in (Class, Module) or {*map(type, values)} == {Instance}
        if not (_is_data(values) or (is_assigned and is_replaceable)):
            return values
        # A module's functions and objects are seldom replaced, so such stores are sought by name.
        is_followed = _is_data(values) or type(holder) is not Module
        found, frame = self._changes_to(holder) if is_followed else ([], None)
        stores = [s for each in found for s in each.stores if _may_set(s, name)]
        if name in dict(getattr(holder, "fields", ())):
            stores = [each for each in stores if not each.is_own]
        is_any = not is_followed or (type(holder) is Instance and frame is None)
        is_lost = any(each.is_lost for each in found)
        if (is_any or is_lost) and (owner := _owner(holder)):
            seen = {each[:2] for each in stores}
            named = (
                s for n in (name, COMPUTED) for s in self.flows().stores_by_name(n, owner, is_lost)
            )
            stores += (each for each in named if each[:2] not in seen)
        escapes = [self._escaped(each.escape) for each in found if each.escape]
        return join([values, *escapes, *(self._assigned(each, name, frame) for each in stores)])

    def set_by_class_methods(self, cls: Class, name: str) -> Values:
        """What `cls.name = …` may have left in the class."""
        methods = () if self._is_plain else self._evaluator.objects.methods(cls, storing=name)
        setters = (each for each in methods if scope_of(each).role in ("classmethod", "property"))
        return join(self._set_by(each, name) for each in setters)

    def _set_by(self, method: Function, name: str) -> Values:
        code, stored, found = method.frame.code, scope_of(method).stores.get(name), []
        for binding in () if stored is None else alternatives(code.nodes, stored, to_origin=True):
            node = code.nodes[binding]
            if type(node) is ir.Fallback and getattr(code.nodes[node.first], "name", "") == name:
                binding = node.second  # `this.name ??= value`
            elif type(node) is ir.Attribute and node.name == name:
                continue  # The method may leave it as it was.
            found.append(self._stored.value(Store(code, binding, ()), None))
        return join(found)

    def _changes_to(self, holder: Atom) -> tuple[list[Changes], Frame | None]:
        """The changes to an object, and the frame in which it was made, if that is known."""
        if type(holder) is Module:
            return [
                self.flows().changes_to_module(self._evaluator.program.files[holder.path])
            ], None
        if type(holder) is Class or type(holder) is Function:
            return [self.flows().changes_to_node(holder.place, "object")], holder.frame
        if type(holder) is ExternalRef and (call := holder.invocation):
            return [
                self.flows().changes_to_node((call.frame.code, call.node), "object")
            ], call.frame
        if type(holder) is not Instance or holder.construction.is_constant:
            return [], None
        made = holder.construction
        found = [self.flows().changes_to_instances(holder.cls.place, made.node is not None)]
        if made.node is None:
            return found, None
        return [
            *found,
            self.flows().changes_to_node((made.frame.code, made.node), "object"),
        ], made.frame

    def _assigned(self, store: Store, name: str, origin: Frame | None) -> Values:
        node = store.ir_node
        key = _key_of(store) if node.change == "attribute" else ""
        if not key:
            return containers.computed(self._as_mapping(store, origin), name)
        values = self._stored.value(store, origin)
        return containers.computed(values, name) if key == COMPUTED else values


def _adds_at_the_end(store: Store) -> bool:
    """JavaScript's `unshift` and `splice` are lowered as an `extend` by an inexact list."""
    node = store.ir_node
    is_placed = getattr(store.code.nodes[node.value], "exact", True)
    return node.change == "append" or (node.change == "extend" and is_placed)


def _key_of(store: Store) -> str:
    """The store's key or attribute name, if that is a literal."""
    return literal_at(store.code.nodes, store.ir_node.key)


def _copies_by_key(store: Store) -> bool:
    """Whether it is `for key in source: target[key] = …` in a helper.

    That counts as an escape, since following it would mix every mapping that the helper is given.
    """
    key = store.ir_node.key
    inputs = inputs_of(store.code.nodes, key) if store.stack and key is not None else ()
    return ir.Element in map(type, inputs)


def _may_set(store: Store, attribute: str) -> bool:
    node = store.ir_node
    if node.change == "attribute":
        return _key_of(store) in (attribute, COMPUTED)
    return store.sets_attributes and node.change in ("item", "default", "extend")


def _owner(holder: Atom) -> Owner | None:
    cls = holder.cls if type(holder) is Instance else holder
    return cls.place if type(cls) is Class else holder.path if type(holder) is Module else None


def _is_data(values: Values) -> bool:
    """Whether the values are known texts or containers, which a missed store would make wrong."""
    if any(type(atom) is Unknown or (type(atom) is Text and is_blank(atom)) for atom in values):
        return False
    return any(type(atom) in (Text, Collection, Table) for atom in values)
