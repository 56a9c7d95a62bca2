"""Lowers whatever changes a container or an object in place."""

import builtins
from collections.abc import Callable

import libcst as cst

from portlint.ir import nodes as ir
from portlint.ir.nodes import Change, NodeId
from portlint.ir.operands import alternatives
from portlint.ir.outline import COMPUTED
from portlint.ir.spans import Span
from portlint.languages.python.conventions import (
    ENTRY_GETTERS,
    FILLERS,
    LOGGERS,
    MUTATORS,
    NAMESPACES,
    SETTERS,
)
from portlint.languages.python.lower.definitions import Definitions
from portlint.languages.python.lower.expressions import identifier, last_name

_BUILTINS = frozenset(vars(builtins))

Edit = tuple[Change, NodeId | None, NodeId]
"""The kind of change, its key and its value."""


class Mutations(Definitions):
    def called(self, node: cst.Call, call: ir.Call) -> None:
        graph, callee = self.graph, self.graph.nodes[call.callee]
        if last_name(node.func) in SETTERS:
            self._set_by_name(node, call)
        elif getattr(node.func, "value", "") == "exec" and len(call.arguments) == 1:
            if graph.body.kind == "top":  # The code may assign any of the module's names.
                self._set_computed(node, None, ("extend", None, self.add(ir.Opaque(call.span))))
        elif isinstance(node.func, cst.Name) and node.func.value not in _BUILTINS:
            graph.body.last_function_call = len(graph.nodes)
            self._lend(call, self._is_own_display)
        elif isinstance(node.func, cst.Attribute) and isinstance(callee, ir.Attribute):
            is_filled = callee.name in FILLERS and isinstance(node.func.value, cst.Name)
            if graph.is_receiver(callee.base):
                graph.receiver_called()
                self._lend(call, self._is_own_display)
            elif (is_filled or callee.name in MUTATORS) and (
                edits := self._edits(callee.name, call)
            ):
                self.change(node.func.value, callee.base, *edits)
        for argument, (keyword, value) in zip(node.args[::-1], call.keywords[::-1], strict=False):
            if keyword == "namespace" and last_name(node.func).endswith("_args"):
                parsed = self.add(call._replace(keywords=()))
                self._set_computed(argument.value, value, ("extend", None, parsed))

    def called_for_effect(self, node: cst.Call, call: ir.Call) -> None:
        """With its result unused, a call may well be there to change what it is given."""
        name = last_name(node.func)
        if name not in _BUILTINS and name not in (*MUTATORS, *SETTERS, *LOGGERS):
            self._lend(call, self._is_own_object)

    def _set_by_name(self, node: cst.Call, call: ir.Call) -> None:
        graph, holder, operands = (
            self.graph,
            node.args[0].value if node.args else node,
            call.arguments,
        )
        owner = graph.nodes[getattr(graph.nodes[call.callee], "base", call.callee)]
        if isinstance(owner, ir.Super):
            operands = (self.add(ir.Local("self", owner.receiver, call.span)), *operands)
        if len(operands) != 3:
            return
        base, key, value = operands
        if isinstance(name := graph.nodes[key], ir.Constant) and isinstance(name.value, str):
            self.set_attribute(holder, base, name.value, value, call.span)
        else:
            self._set_computed(holder, base, ("item", key, value))

    def _set_computed(self, holder: cst.BaseExpression, base: NodeId | None, *edits: Edit) -> None:
        """Sets attributes of an object, or with no `base` of the module, by computed names."""
        graph, span = self.graph, self.at(holder)
        table = self._edited(self.add(ir.Mapping((), span, sealed=True)), edits, span)
        if base is None:
            earlier = graph.held(COMPUTED)
            graph.mutate(COMPUTED, table if earlier is None else graph.either([earlier, table]))
        elif graph.is_receiver(base):
            graph.store(COMPUTED, graph.either([graph.attribute(base, COMPUTED, span), table]))
        else:
            self.change(holder, base, ("attribute", self.constant(COMPUTED), table))

    def set_attribute(
        self, holder: cst.BaseExpression, base: NodeId, name: str, value: NodeId, span: Span
    ) -> None:
        if self.graph.is_receiver(base):
            self.graph.store(name, self.add(ir.Binding(name, value, None, span)))
        else:
            self.change(holder, base, ("attribute", self.constant(name), value))

    def _lend(self, call: ir.Call, may_change: Callable[[str, NodeId], bool]) -> None:
        """What the callee does to an argument is worked out if the name is read again."""
        graph = self.graph
        for argument in (*call.arguments, *(value for _, value in call.keywords)):
            read = graph.nodes[argument]
            name = type(read) in (ir.Local, ir.Opaque) and graph.name_read_by(argument)
            if not name or not may_change(name, argument):
                continue
            is_variable = graph.held(name) == getattr(read, "target", None)
            if is_variable or (graph.stored(name) and self._is_written_out(argument)):
                lent = ir.Changed(argument, "lend", None, self.constant(None), read.span)
                (graph.mutate if is_variable else graph.store)(name, self.add(lent))

    def _is_own_display(self, name: str, read: NodeId) -> bool:
        return self.graph.body.kind == "function" and self._is_written_out(read)

    def _is_own_object(self, name: str, read: NodeId) -> bool:
        """A module's name, or what this code has made."""
        origins = map(self.graph.nodes.__getitem__, self._origins(read))
        is_made = any(isinstance(each, (ir.Sequence, ir.Mapping, ir.Call)) for each in origins)
        return is_made or self.graph.held(name) is None

    def _edits(self, method: str, call: ir.Call) -> list[Edit]:
        match method, call.arguments:
            case "add" | "append" | "put" | "put_nowait" | "set", [item]:
                return [("append", None, item)]
            case ("insert", [_, item]) | ("appendleft", [item]):
                return [("append", None, item), self.disturbance()]
            case "setdefault", [key, value]:
                return [("default", key, value)]
            case "extend" | "update", sources:
                entries = tuple(
                    (None if name is None else self.constant(name), value)
                    for name, value in call.keywords
                )
                named = [self.add(ir.Mapping(entries, call.span))] if entries else []
                return [("extend", None, source) for source in (*sources, *named)]
            case "pop", [key, *_]:
                return [self.disturbance(key)]
            case ("clear" | "pop" | "popitem" | "reverse" | "sort", []) | ("remove", [_]):
                return [self.disturbance()]
        return []

    def disturbance(self, key: NodeId | None = None) -> Edit:
        return "disturb", key, self.constant(None)

    def change(self, holder: cst.BaseExpression, base: NodeId, *edits: Edit) -> None:
        """Records edits to `base`, and that whatever `holder` names now holds their result."""
        graph, span = self.graph, self.at(holder)
        if self.is_repeated:
            edits = (*edits, self.disturbance())
        if self._changes_attributes(holder, base, edits):
            return
        changed = self._edited(base, edits, span)
        if self.is_optional:
            changed = graph.either([base, changed])
        if graph.is_receiver(base):
            return
        node = graph.nodes[base]
        if isinstance(holder, cst.Name):
            self.change_aliases(holder, base, *edits)
            self._change_container_of(base, changed, span)
            graph.mutate(identifier(holder), changed)
        elif isinstance(holder, cst.Subscript) and isinstance(node, ir.Item):
            self.change(holder.value, node.base, ("item", node.key, changed))
        elif isinstance(holder, cst.Call) and isinstance(node, ir.Call) and node.arguments:
            getter = graph.nodes[node.callee]
            if isinstance(getter, ir.Attribute) and getter.name in ENTRY_GETTERS:
                assert isinstance(holder.func, cst.Attribute)
                self.change(holder.func.value, getter.base, ("item", node.arguments[0], changed))
        elif isinstance(holder, cst.Attribute) and isinstance(holder.value, cst.Name):
            self._change_attribute(holder.value, identifier(holder.attr), changed)

    def _changes_attributes(
        self, holder: cst.BaseExpression, table: NodeId, edits: tuple[Edit, ...]
    ) -> bool:
        """`x.__dict__`, `vars(x)` and `globals()`."""
        node = self.graph.nodes[table]
        if isinstance(holder, cst.Attribute) and holder.attr.value == "__dict__":
            self._set_computed(holder.value, getattr(node, "base", table), *edits)
        elif isinstance(holder, cst.Call) and getattr(holder.func, "value", "") in NAMESPACES:
            owner = next(iter(getattr(node, "arguments", ())), None)
            self._set_computed(holder.args[0].value if holder.args else holder, owner, *edits)
        else:
            return False
        return True

    def change_aliases(self, name: cst.Name, base: NodeId, *edits: Edit) -> None:
        """After `ys = xs`, a change to one may be a change to the other."""
        graph, own = self.graph, identifier(name)
        if own not in graph.body.aliases:
            return
        origins = self._origins(base)
        for alias in sorted(graph.body.aliases - {own}):
            held = graph.held(alias)
            if held is not None and origins & self._origins(held):
                graph.mutate(alias, graph.either([held, self._edited(held, edits, self.at(name))]))

    def _change_container_of(self, member: NodeId, changed: NodeId, span: Span) -> None:
        """After `row = rows[0]` or `for row in rows`, a change to the row is one to `rows`."""
        graph, nodes = self.graph, self.graph.nodes
        origins = self._origins(member) if graph.body.kind == "function" else ()
        for origin in map(nodes.__getitem__, sorted(origins)):
            edits: tuple[Edit, ...]
            if isinstance(origin, ir.Item):
                read, edits = nodes[origin.base], (("item", origin.key, changed),)
            elif isinstance(origin, ir.Element):
                read, edits = (
                    nodes[origin.iterable],
                    (("append", None, changed), self.disturbance()),
                )
            else:
                continue
            if not isinstance(read, ir.Local):
                continue
            held = graph.held(read.name)
            if held is not None and self._is_written_out(held):
                graph.mutate(read.name, graph.either([held, self._edited(held, edits, span)]))

    def is_parameter(self, value: NodeId) -> bool:
        return all(type(self.graph.nodes[each]) is ir.Parameter for each in self._origins(value))

    def _is_written_out(self, value: NodeId) -> bool:
        origins = map(self.graph.nodes.__getitem__, self._origins(value))
        return any(isinstance(origin, (ir.Sequence, ir.Mapping)) for origin in origins)

    def _origins(self, value: NodeId) -> set[NodeId]:
        """Where the object began. `xs += more` leaves a list the same object."""
        nodes, found, pending = self.graph.nodes, set[NodeId](), [value]
        while pending:
            for origin in set(alternatives(nodes, pending.pop(), to_origin=True)) - found:
                found.add(origin)
                if isinstance(node := nodes[origin], ir.Operation) and node.operator in ("+", "|"):
                    pending.append(node.operands[0])
        return found

    def _edited(self, base: NodeId, edits: tuple[Edit, ...], span: Span) -> NodeId:
        for edit in edits:
            base = self.add(ir.Changed(base, *edit, span))
        return base

    def _change_attribute(self, owner: cst.Name, name: str, value: NodeId) -> None:
        """Only of the receiver, or of an object that this code made: `sys` stays `sys`."""
        graph, held = self.graph, self.graph.held(identifier(owner))
        if held is None:
            return
        if graph.is_receiver(base := self.expression(owner)):
            graph.store(name, value)
        elif all(isinstance(graph.nodes[each], ir.Call) for each in self._origins(held)):
            self.change(owner, base, ("attribute", self.constant(name), value))
