"""Lowers whatever changes a container or an object in place.

Each mutation becomes a `Changed` node, which the mutated variable holds from then on. Aliases of
the object are not updated here: `analysis.flow` finds them.
"""

import builtins

import libcst as cst

from portlint.ir import nodes as ir
from portlint.ir.nodes import Change, NodeId
from portlint.ir.outline import COMPUTED
from portlint.ir.spans import Span
from portlint.languages.python.conventions import (
    GETTERS,
    MUTATORS,
    NAMESPACES,
    PUT_METHODS,
    SETTERS,
)
from portlint.languages.python.lower.definitions import Definitions
from portlint.languages.python.lower.expressions import identifier, last_name

_BUILTINS = frozenset(vars(builtins))

Mutation = tuple[Change, NodeId | None, NodeId]
"""The kind of change, its key and its value."""


class Mutations(Definitions):
    def called(self, node: cst.Call, call_id: NodeId) -> None:
        call = self.graph.nodes[call_id]
        assert isinstance(call, ir.Call)
        graph, callee = self.graph, self.graph.nodes[call.callee]
        if last_name(node.func) in SETTERS:
            if self._set_by_name(node, call):
                # The `setattr` is now an assignment, so drop the call.
                graph.nodes[call_id] = ir.Opaque(call.span)
        elif last_name(node.func) in GETTERS and call.arguments:
            # Lower `attrgetter("a")` as `unknown(unknown.a)`: any object's `a` may escape.
            name, unknown = (
                getattr(graph.nodes[call.arguments[0]], "value", None),
                self.add(ir.Opaque()),
            )
            if isinstance(name, str):
                taken = self.add(ir.Attribute(unknown, name, call.span))
                self.add(ir.Call(unknown, (taken,), (), None, call.span))
        elif getattr(node.func, "value", "") == "exec":
            # The code may assign any of the module's names, unless it is given others.
            names = [last_name(getattr(each.value, "func", each.value)) for each in node.args[1:2]]
            if names == ["globals"] or (not names and graph.body.kind == "top"):
                self._set_computed(node, None, ("extend", None, self.add(ir.Opaque(call.span))))
        elif isinstance(node.func, cst.Name) and node.func.value not in _BUILTINS:
            graph.body.last_function_call = len(graph.nodes)
        elif isinstance(node.func, cst.Attribute) and isinstance(callee, ir.Attribute):
            is_put = callee.name in PUT_METHODS and isinstance(node.func.value, cst.Name)
            if graph.is_receiver(callee.base):
                graph.receiver_called()
            elif (is_put or callee.name in MUTATORS) and (
                mutations := self._mutations(callee.name, call)
            ):
                self.change(node.func.value, callee.base, *mutations)
        for argument, (keyword, value) in zip(node.args[::-1], call.keywords[::-1], strict=False):
            if keyword == "namespace" and last_name(node.func).endswith("_args"):
                parsed = self.add(call._replace(keywords=()))
                self._set_computed(argument.value, value, ("extend", None, parsed))

    def _set_by_name(self, node: cst.Call, call: ir.Call) -> bool:
        graph, holder, operands = (
            self.graph,
            node.args[0].value if node.args else node,
            call.arguments,
        )
        owner = graph.nodes[getattr(graph.nodes[call.callee], "base", call.callee)]
        if isinstance(owner, ir.Super):
            operands = (self.add(ir.Local("self", owner.receiver, call.span)), *operands)
        if len(operands) != 3:
            return False
        base, key, value = operands
        if isinstance(name := graph.nodes[key], ir.Constant) and isinstance(name.value, str):
            self.set_attribute(holder, base, name.value, value, call.span)
        else:
            self._set_computed(holder, base, ("item", key, value))
        return True

    def _set_computed(
        self, holder: cst.BaseExpression, base: NodeId | None, *mutations: Mutation
    ) -> None:
        """Sets attributes of an object, or with no `base` of the module, by computed names."""
        graph, span = self.graph, self.at(holder)
        table = self._mutated(self.add(ir.Mapping((), span, sealed=True)), mutations, span)
        if base is None:
            earlier = graph.current_value(COMPUTED)
            graph.mutate(COMPUTED, table if earlier is None else graph.either([earlier, table]))
        elif graph.is_receiver(base):
            graph.store(COMPUTED, graph.either([graph.attribute(base, COMPUTED, span), table]))
        else:
            self.change(holder, base, ("attribute", self.constant(COMPUTED), table))

    def set_attribute(
        self, holder: cst.BaseExpression, base: NodeId, name: str, value: NodeId, span: Span
    ) -> None:
        if self.graph.is_receiver(base):
            self.graph.store(name, self.add(ir.Binding(name, value, None, span, is_field=True)))
        else:
            self.change(holder, base, ("attribute", self.constant(name), value))

    def _mutations(self, method: str, call: ir.Call) -> list[Mutation]:
        match method, call.arguments:
            case "add" | "append" | "put" | "put_nowait" | "set", [item]:
                return [("append", None, item)]
            case ("insert", [_, item]) | ("appendleft", [item]):
                return [("append", None, item), self.removal_or_reordering()]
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
                return [self.removal_or_reordering(key)]
            case ("clear" | "pop" | "popitem" | "reverse" | "sort", []) | ("remove", [_]):
                return [self.removal_or_reordering()]
        return []

    def removal_or_reordering(self, key: NodeId | None = None) -> Mutation:
        return "remove_or_reorder", key, self.constant(None)

    def change(self, holder: cst.BaseExpression, base: NodeId, *mutations: Mutation) -> None:
        """Records mutations of `base`, and makes whatever `holder` names hold the result."""
        graph, span = self.graph, self.at(holder)
        if self.is_repeated:
            mutations = (*mutations, self.removal_or_reordering())
        if self._changes_attributes(holder, base, mutations):
            return
        changed = self._mutated(base, mutations, span)
        if self.is_optional:
            changed = graph.either([base, changed])
        if graph.is_receiver(base):
            return
        if isinstance(holder, cst.Name):
            graph.mutate(identifier(holder), changed)
        elif isinstance(holder, cst.Attribute) and isinstance(holder.value, cst.Name):
            owner = identifier(holder.value)
            if graph.current_value(owner) is not None and graph.is_receiver(
                self.expression(holder.value)
            ):
                graph.store(identifier(holder.attr), changed)

    def _changes_attributes(
        self, holder: cst.BaseExpression, table: NodeId, mutations: tuple[Mutation, ...]
    ) -> bool:
        """Handles a mutation of `self.__dict__`, `vars(self)` or `globals()`; False for others."""
        node = self.graph.nodes[table]
        if isinstance(holder, cst.Attribute) and holder.attr.value == "__dict__":
            owner: NodeId | None = getattr(node, "base", table)
        elif isinstance(holder, cst.Call) and getattr(holder.func, "value", "") in NAMESPACES:
            owner = next(iter(getattr(node, "arguments", ())), None)
        else:
            return False
        is_own = owner is None or self.graph.is_receiver(owner)
        if is_own:
            self._set_computed(holder, owner, *mutations)
        return is_own

    def _mutated(self, base: NodeId, mutations: tuple[Mutation, ...], span: Span) -> NodeId:
        for mutation in mutations:
            base = self.add(ir.Changed(base, *mutation, span))
        return base
