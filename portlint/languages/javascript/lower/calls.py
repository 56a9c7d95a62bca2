"""Lowers calls. Idioms such as `require("a")` or `f.call(this)` become what they stand for."""

import re
from functools import cached_property

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.conventions import BOUND, INITIALISER, REMOVE_OR_REORDER
from portlint.languages.javascript.lower.callbacks import ITERATIONS
from portlint.languages.javascript.lower.proxies import Proxies
from portlint.languages.javascript.lower.scopes import source_name
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    member_parts,
    parts,
    text,
)

_PROPERTY_TESTS = (b"Object.hasOwn", b"Reflect.has", b"Object.prototype.hasOwnProperty.call")
_REFLECTIONS = (*_PROPERTY_TESTS, b"Reflect.get", b"Reflect.set", b"Object.assign")
_IDIOMS = {
    *("hasOwnProperty", "hasOwn", "has", "get", "assign", "call", "apply", "bind"),
    *("replace", "replaceAll", "then", "catch", "finally", "set", *ITERATIONS),
}
_TRIMS_SLASHES = re.compile(r"/(?:\\/|\[\\?/\])[+*]?\$/g?")
_CREATED_REQUIRE = re.compile(rb"([\w$]+) *= *(?:[\w$]+\.)?createRequire\([^\n]*\)(?![(.])")
_PLAIN_PATTERN = re.compile(r"/((?:[\w -]|\\\W)+)/(g?)")


class CallExpressions(Proxies):
    def on_new_expression(self, node: Node) -> NodeId:
        callee, listed = field(node, "constructor"), node.child_by_field_name("arguments")
        arguments = [bare(each) for each in parts(listed)] if listed else []
        if callee.text == b"Proxy" and len(arguments) == 2 and not self.scopes.find("Proxy"):
            return self.proxy(*arguments)
        if callee.text == b"Promise" and arguments and (value := self.promise(arguments[0])):
            return value
        return self.call(
            self.lower(callee), [self.lower_argument(each) for each in arguments], node
        )

    def on_call_expression(self, node: Node) -> NodeId:
        callee, listed = bare(field(node, "function")), field(node, "arguments")
        if listed.type == "template_string":
            if callee.text == b"String.raw" and not self.scopes.find("String"):
                return self._raw(listed)
            tag, whole = self.lower(callee), self.lower(listed)
            # Rules read the first argument as the whole text. The others are the substitutions.
            return self.call(
                tag, [whole, *getattr(self.graph.nodes[whole], "parts", ())[1::2]], node
            )
        arguments = parts(listed)
        if callee.type == "super":
            function = self.add(ir.Attribute(self.on_super(callee), INITIALISER, self.at(callee)))
        elif (idiom := self._idiom(callee, arguments, node)) is not None:
            return idiom
        else:
            function = self.lower(callee)
        if arguments and (done := self.with_node_callback(function, arguments, node)):
            return done
        values = [self.lower_argument(each) for each in arguments]
        result = self.call(function, values, node)
        if isinstance(method := self.graph.nodes[function], ir.Attribute):
            self._after_method(method, values, node)
        if len(values) == 2 and arguments[0].type == "null" and self._is_parameter(callee):
            # `done(null, result)` is how a function with a Node-style callback returns.
            self.graph.body.returns.append(values[1])
            return values[1]
        return result

    def _is_parameter(self, name: Node) -> bool:
        """Whether the name is the last parameter of the function being lowered."""
        last = [self.graph.nodes[each] for each in self.graph.body.parameters[-1:]]
        return any(source_name(getattr(each, "name", "")) == text(name) for each in last)

    def _raw(self, template: Node) -> NodeId:
        if any(part.type == "template_substitution" for part in template.named_children):
            return self.lower(template)
        return self.constant(text(template)[1:-1], self.at(template))

    def _after_method(self, method: ir.Attribute, values: list[NodeId], node: Node) -> None:
        is_added = method.name == "add" and self._may_be_a_set(method.base, values)
        if is_added or (method.name in ("push", "unshift") and values):
            added = self.add(ir.Sequence(tuple(values), method.name == "push", self.at(node)))
            self.change(method.base, "extend", None, added, self.at(node))
        elif method.name == "set" and len(values) == 2:  # It may be a Map that `is_map` missed.
            pair = self.add(ir.Sequence(tuple(values), True, self.at(node)))
            self.add(ir.Changed(method.base, "append", None, pair, self.at(node)))
        elif method.name in REMOVE_OR_REORDER:
            base, span = method.base, self.at(node)
            if method.name == "splice" and values[2:]:
                added = self.add(ir.Sequence(tuple(values[2:]), False, span))
                self.change(base, "extend", None, added, span)
            else:
                self.change(base, "remove_or_reorder", None, self.constant(None), span)
        elif method.name in ("call", "apply", "bind"):
            # The base may be a function, so record that it is passed to unknown code.
            self.add(ir.Call(self.opaque(), (method.base,), (), None, self.at(node)))

    def _may_be_a_set(self, holder: NodeId, added: list[NodeId]) -> bool:
        """Whether `holder.add(x)` may be a Set's. `parameter.add({…})` likely passes options."""
        nodes = self.graph.nodes
        is_parameter = type(nodes[getattr(nodes[holder], "target", holder)]) is ir.Parameter
        return len(added) == 1 and not (is_parameter and type(nodes[added[0]]) is ir.Mapping)

    def _idiom(self, callee: Node, arguments: list[Node], node: Node) -> NodeId | None:
        if not arguments:
            return None
        if callee.type != "member_expression":
            return self._function_idiom(callee, arguments[0], node)
        name = text(field(callee, "property"))
        if name not in _IDIOMS or arguments[0].type == "spread_element":
            return None
        holder = field(callee, "object")
        if name == "hasOwnProperty":
            subject = self.lower(holder)
            return self.operation("in", (self.lower(arguments[0]), subject), node)
        if callee.text in _REFLECTIONS and arguments[1:]:
            return self._reflection(callee, arguments, node)
        is_bound = name == "bind" and not arguments[1:] and self.module_of(arguments[0])
        if is_bound or (
            name in ("call", "apply", "bind") and _looks_like_this_argument(arguments[0], holder)
        ):
            return self._indirect(holder, name, arguments[1:], node)
        if name in ("replace", "replaceAll") and arguments[0].type == "regex":
            return self._replacement(holder, arguments, node)
        if name in ("then", "catch", "finally") and _are_callbacks(name, arguments):
            return self.promise_method(holder, name, arguments, node)
        if name == "set" and len(arguments) == 2 and self.is_map(holder):
            return self._map_entry(holder, arguments, node)
        return self.iteration(holder, name, arguments, node) if name in ITERATIONS else None

    def _function_idiom(self, callee: Node, argument: Node, node: Node) -> NodeId | None:
        name = text(callee) if callee.type in ("identifier", "import") else ""
        if name == "await":  # The grammar takes `await (a).b` for a call.
            return self.lower(argument)
        maker = None if name else callee.child_by_field_name("function")
        if name in self._importers or (maker and text(maker).endswith("createRequire")):
            return self._required(argument, node)
        return self.resolve_call(name, argument)

    @cached_property
    def _importers(self) -> set[str]:
        made = (
            _CREATED_REQUIRE.findall(self.source.data)
            if b"createRequire" in self.source.data
            else []
        )
        return {"import", "require", *(name.decode() for name in made)}

    def _map_entry(self, holder: Node, arguments: list[Node], node: Node) -> NodeId:
        """Lowers `map.set(key, value)` as an append, since a Map is modelled as a list of pairs."""
        base, span = self.lower(holder), self.at(node)
        pair = self.add(ir.Sequence(tuple(map(self.lower, arguments)), True, span))
        changed = self.change(base, "append", None, pair, span)
        if base in self.reads:  # Return the variable, so that `m.set(…).set(…)` changes it twice.
            return self.read(self.reads[base], span)
        return changed

    def _required(self, specifier: Node, node: Node) -> NodeId:
        value = self.lower(specifier)
        module = self.graph.nodes[value]
        if isinstance(module, ir.Constant) and isinstance(module.value, str):
            return self.add(ir.Import(module.value, None, self.at(node)))
        return self.operation("import", (value,), node)

    def _reflection(self, callee: Node, arguments: list[Node], node: Node) -> NodeId:
        spelling, span = callee.text, self.at(node)
        subject, *others = [self.lower(each) for each in arguments]
        if spelling in _PROPERTY_TESTS:
            return self.operation("in", (others[0], subject), node)
        if spelling == b"Reflect.get":
            return self.item(subject, others[0], span)
        if spelling == b"Reflect.set":
            self.set_member(subject, others[0], others[1] if others[1:] else self.opaque(), span)
            return self.opaque()
        copied = tuple((None, self.add(ir.Spread(other, span))) for other in others)
        if isinstance(target := self.graph.nodes[subject], ir.Mapping):
            return self.add(ir.Mapping(target.entries + copied, span))
        return self.change(subject, "extend", None, self.add(ir.Mapping(copied, span)), span)

    def _indirect(self, holder: Node, how: str, arguments: list[Node], node: Node) -> NodeId:
        """`f.call(this, a)`, `f.apply(null, list)` and `f.bind(this)`."""
        function, values = self.lower(holder), [self.lower_argument(each) for each in arguments]
        if how == "bind" and not values:
            return function
        if how == "bind":
            function, values = self.add(ir.Import(BOUND, None, self.at(node))), [function, *values]
        if how == "apply":
            values = [self.add(ir.Spread(each, self.at(node))) for each in values[:1]]
        return self.call(function, values, node)

    def _replacement(self, holder: Node, arguments: list[Node], node: Node) -> NodeId | None:
        """Lowers `text.replace(/…/, …)` if the regex is plain text or strips a trailing slash."""
        pattern = text(arguments[0])
        if _TRIMS_SLASHES.fullmatch(pattern) and arguments[-1].text in (b'""', b"''"):
            return self.operation("trim-slashes", (self.lower(holder),), node)
        if not (plain := _PLAIN_PATTERN.fullmatch(pattern)):
            return None
        name = "replaceAll" if plain[2] else "replace"
        method = self.attribute(self.lower(holder), name, self.at(node))
        old = self.constant(re.sub(r"\\(.)", r"\1", plain[1]))
        return self.call(method, [old, *map(self.lower, arguments[1:])], node)


def _are_callbacks(method: str, arguments: list[Node]) -> bool:
    """Whether the arguments may be callbacks. A schema's `.catch("default")` takes a value."""
    kinds = (*FUNCTIONS, "identifier", "member_expression")
    return len(arguments) <= 1 + (method == "then") and all(e.type in kinds for e in arguments)


def _looks_like_this_argument(argument: Node, function: Node) -> bool:
    """Whether the first argument of `call`, `apply` or `bind` looks like a value for `this`."""
    member = member_parts(function)
    is_holder = member is not None and member[0].text == argument.text
    return is_holder or argument.type in ("this", "null", "undefined")
