"""Lowers `new Proxy(target, handler)`, by what the handler's `get` does."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.conventions import PROXY_GET
from portlint.languages.javascript.lower.callbacks import Callbacks
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    names_in,
    parameter_parts,
    parameters_of,
    parts,
    text,
)


class Proxies(Callbacks):
    def proxy(self, target: Node, handler: Node) -> NodeId:
        """A proxy whose `get` forwards reads is its target. Any other becomes a `_catch_all`."""
        value = self.lower(target)
        if handler.type != "object":
            return self._catch_all(
                handler, partial(self._call_handler_get, self.lower(handler), value, handler)
            )
        trap = next(filter(None, map(_getter, parts(handler))), None)
        for other in (each for each in parts(handler) if not _getter(each)):
            self.entry(other, None)
        if trap is None:
            return value
        names = [text(parameter_parts(each)[0]) for each in parameters_of(trap)]
        plain = _plain_reads(trap, *names[:2]) if names[1:] else []
        if ".env" in text(trap) or not (plain or "Reflect.get(..." in text(trap)):
            return self._catch_all(trap, partial(self._run_trap, trap, value))
        # Lower the trap once with an unknown key, so that a read such as `${name}_FILE` is
        # reported.
        self.skipped.update(plain)
        with self.function_scope(trap, "get", "function"):
            self._run_trap(trap, value, self.opaque())
        return value

    def _catch_all(self, node: Node, lower_body: Callable[[NodeId], None]) -> NodeId:
        """An object on which reading any property runs `lower_body` with that property's name."""
        span = self.at(node)
        with self.graph.class_body(ir.Class("Proxy", (), (), (), (), False, span)) as cls:
            with self.function_scope(node, PROXY_GET, "method") as method:
                lower_body(
                    self.graph.parameter(ir.Parameter("name'", "positional", None, None, span))
                )
            self.graph.assign(PROXY_GET, method.node, span)
        return self.call(cls.node, (), node)

    def _call_handler_get(self, handler: NodeId, target: NodeId, node: Node, key: NodeId) -> None:
        """Returns `handler.get(target, key)

        target[key]`, since the handler may have no `get`.
        """
        span = self.at(node)
        trapped = self.call(self.attribute(handler, "get", span), (target, key), node)
        self.graph.return_(self.add(ir.Fallback(trapped, self.item(target, key, span), span)))

    def _run_trap(self, trap: Node, target: NodeId, key: NodeId) -> None:
        parameters = [parameter_parts(each)[0] for each in parameters_of(trap)]
        self.scopes.declare(name for each in parameters for name in names_in(each))
        for parameter, value in zip(parameters, (target, key, self.opaque()), strict=False):
            self.bind(parameter, value)
        self.function_body(field(trap, "body"))


def _getter(part: Node) -> Node | None:
    name = part.child_by_field_name("name") or part.child_by_field_name("key")
    if name is None or name.text != b"get":
        return None
    function = part if part.type == "method_definition" else bare(field(part, "value"))
    return function if function is part or function.type in FUNCTIONS else None


def _plain_reads(trap: Node, target: str, key: str) -> list[int]:
    """The ids of the expressions that just forward the read, such as `target[key]`."""
    t, k = re.escape(target), rf"(?:{re.escape(key)}|String\({re.escape(key)}\))(?: as [^\],)]+)?"
    plain = re.compile(
        rf"(?:{t}|\({t} as [^)]+\))(?:\?\.)?\[{k}\]|{k} in {t}"
        rf"|(?:Reflect\.(?:get|has)|Object\.hasOwn)\(\s*{t},\s*{k}(?:,[^()]*)?\)"
    )
    pending = [field(trap, "body")]
    for node in pending:
        pending += node.named_children
    return [node.id for node in pending if plain.fullmatch(text(node))]
