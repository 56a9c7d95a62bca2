"""Lowers calls, and turns those that are really syntax into what they stand for."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.conventions import INITIALISER
from portlint.languages.javascript.lower.definitions import Definitions, Jumps
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    member_parts,
    names_in,
    parameters_of,
    parts,
    text,
)

_OWNS = (b"Object.hasOwn", b"Reflect.has", b"Object.prototype.hasOwnProperty.call")
_REFLECTIONS = (*_OWNS, b"Reflect.get", b"Object.assign")
_MAPPERS = ("forEach", "map", "flatMap")
_SELECTORS = ("filter", "find", "findLast", "some", "every")
_TRIMS_SLASHES = re.compile(r"/(?:\\/|\[\\?/\])[+*]?\$/g?")
_PLAIN_PATTERN = re.compile(r"/((?:[\w -]|\\\W)+)/(g?)")


class Calls(Definitions):
    def call(self, callee: NodeId, arguments: Sequence[NodeId], node: Node) -> NodeId:
        guard = self.graph.body.guard
        return self.add(ir.Call(callee, tuple(arguments), (), guard, self.at(node)))

    def on_new_expression(self, node: Node) -> NodeId:
        callee, listed = (
            self.lower(field(node, "constructor")),
            node.child_by_field_name("arguments"),
        )
        return self.call(
            callee, [self.given(each) for each in parts(listed)] if listed else (), node
        )

    def on_call_expression(self, node: Node) -> NodeId:
        callee, listed = bare(field(node, "function")), field(node, "arguments")
        if listed.type == "template_string":
            if callee.text == b"String.raw" and not self.scopes.find("String"):
                return self._raw(listed)
            return self.call(self.lower(callee), [self.lower(listed)], node)
        arguments = parts(listed)
        if callee.type == "super":
            function = self.add(ir.Attribute(self.on_super(callee), INITIALISER, self.at(callee)))
        elif (idiom := self._idiom(callee, arguments, node)) is not None:
            return idiom
        else:
            function = self.lower(callee)
        values = [self.given(each) for each in arguments]
        result = self.call(function, values, node)
        if isinstance(method := self.graph.nodes[function], ir.Attribute):
            self._after_method(method, values, node)
        return result

    def _raw(self, template: Node) -> NodeId:
        if any(part.type == "template_substitution" for part in template.named_children):
            return self.lower(template)
        return self.constant(text(template)[1:-1], self.at(template))

    def _after_method(self, method: ir.Attribute, values: list[NodeId], node: Node) -> None:
        span = self.at(node)
        if method.name in ("push", "unshift", "add") and values:
            added = self.add(ir.Sequence(tuple(values), method.name == "push", span))
            if method.name != "add" or len(values) == 1:
                self.change(method.base, "extend", None, added, span)
        elif method.name in ("call", "apply", "bind"):
            # If this is a function, it has a caller that is not followed.
            self.add(ir.Call(self.opaque(), (method.base,), (), None, span))

    def _idiom(self, callee: Node, arguments: list[Node], node: Node) -> NodeId | None:
        if not arguments:
            return None
        if callee.type == "identifier" and callee.text == b"await":  # The grammar's `await (a).b`.
            return self.lower(arguments[0])
        if callee.type == "import" or (callee.type == "identifier" and callee.text == b"require"):
            return self._required(arguments[0], node)
        member = member_parts(callee)
        if member is None or arguments[0].type == "spread_element":
            return None
        holder, name = member
        if name == "hasOwnProperty":
            subject = self.lower(holder)
            return self.operation("in", (self.lower(arguments[0]), subject), node)
        if callee.text in _REFLECTIONS and arguments[1:]:
            return self._reflection(callee, arguments, node)
        if name in ("call", "apply", "bind") and _is_only_a_receiver(arguments[0], holder):
            return self._indirect(holder, name, arguments[1:], node)
        if name in ("replace", "replaceAll") and arguments[0].type == "regex":
            return self._replacement(holder, arguments, node)
        if name == "then" and (holder.text or b"").startswith(b"import("):
            return self._after_import(holder, arguments)
        if name in (*_MAPPERS, *_SELECTORS, "reduce"):
            return self._iteration(holder, name, arguments, node)
        return None

    def _required(self, specifier: Node, node: Node) -> NodeId:
        value = self.lower(specifier)
        module = self.graph.nodes[value]
        if isinstance(module, ir.Constant) and isinstance(module.value, str):
            return self.add(ir.Import(module.value, None, self.at(node)))
        return self.operation("import", (value,), node)

    def _after_import(self, promise: Node, callbacks: list[Node]) -> NodeId | None:
        if (callback := bare(callbacks[0])).type not in FUNCTIONS:
            return None
        result = self._inlined(callback, [self.lower(promise)])
        for other in callbacks[1:]:
            self.lower(other)
        return result

    def _reflection(self, callee: Node, arguments: list[Node], node: Node) -> NodeId:
        spelling, span = callee.text, self.at(node)
        subject, *others = [self.lower(each) for each in arguments]
        if spelling in _OWNS:
            return self.operation("in", (others[0], subject), node)
        if spelling == b"Reflect.get":
            return self.item(subject, others[0], span)
        copied = tuple((None, self.add(ir.Spread(other, span))) for other in others)
        if isinstance(target := self.graph.nodes[subject], ir.Mapping):
            return self.add(ir.Mapping(target.entries + copied, span))
        return self.change(subject, "extend", None, self.add(ir.Mapping(copied, span)), span)

    def _indirect(self, holder: Node, how: str, arguments: list[Node], node: Node) -> NodeId | None:
        """`f.call(this, a)`, `f.apply(null, list)` and `f.bind(this)`."""
        if how == "bind":
            return None if arguments else self.lower(holder)
        function, values = self.lower(holder), [self.given(each) for each in arguments]
        if how == "apply":
            values = [self.add(ir.Spread(each, self.at(node))) for each in values[:1]]
        return self.call(function, values, node)

    def _replacement(self, holder: Node, arguments: list[Node], node: Node) -> NodeId | None:
        """The patterns that are plain text, and the one that drops a last slash."""
        pattern = text(arguments[0])
        if _TRIMS_SLASHES.fullmatch(pattern) and arguments[-1].text in (b'""', b"''"):
            return self.operation("trim-slashes", (self.lower(holder),), node)
        if not (plain := _PLAIN_PATTERN.fullmatch(pattern)):
            return None
        name = "replaceAll" if plain[2] else "replace"
        method = self.attribute(self.lower(holder), name, self.at(node))
        old = self.constant(re.sub(r"\\(.)", r"\1", plain[1]))
        return self.call(method, [old, *map(self.lower, arguments[1:])], node)

    def _iteration(
        self, holder: Node, how: str, arguments: list[Node], node: Node
    ) -> NodeId | None:
        """An array method with a callback is a loop, and is lowered as one."""
        callback, span = bare(arguments[0]), self.at(node)
        is_written_here = callback.type in FUNCTIONS
        is_named = how in _MAPPERS and callback.type in ("identifier", "member_expression")
        if bare(holder).type == "this" or not (is_written_here or (is_named and not arguments[1:])):
            return None
        element = self.add(ir.Element(self.lower(holder), self.at(holder)))
        others = [self.lower(each) for each in arguments[1:]]
        if not is_written_here:
            result = self.call(self.lower(callback), [element, self.opaque()], node)
        else:
            result = self._inlined(callback, [self.opaque()] * (how == "reduce") + [element])
        if how == "flatMap":
            result = self.add(ir.Operation("flat", (result,), span))
        if how in _MAPPERS:
            return self.add(ir.Sequence((result,), False, span))
        if how == "reduce":
            return self.graph.either([result, *others])
        test = self.operation("filter", (result,), node)
        if how == "filter":
            return self.add(ir.Sequence((element,), False, span))
        return element if how.startswith("find") else test

    def _inlined(self, callback: Node, arguments: list[NodeId]) -> NodeId:
        results: list[NodeId] = []

        def give(value: NodeId) -> None:
            results.append(value)
            self.graph.leave_pass()

        parameters = parameters_of(callback)
        names = (name for parameter in parameters for name in names_in(parameter))
        with self.graph.loop(), self.scopes.block(names), self.jumping(Jumps(on_return=give)):
            for position, parameter in enumerate(parameters):
                pattern = parameter.child_by_field_name("pattern") or parameter
                if pattern.type == "rest_pattern":
                    self.bind(parts(pattern)[0], self.opaque())
                else:
                    self.bind(
                        pattern, arguments[position] if arguments[position:] else self.opaque()
                    )
            self.function_body(field(callback, "body"))
        return self.graph.either(results) if results else self.opaque()


def _is_only_a_receiver(argument: Node, function: Node) -> bool:
    """Whether it shows that `call`, `apply` or `bind` is the one that functions have."""
    member = member_parts(function)
    is_holder = member is not None and member[0].text == argument.text
    return is_holder or argument.type in ("this", "null", "undefined")
