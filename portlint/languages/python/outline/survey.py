"""One quick walk over a unit's `ast`, to learn what it mentions and binds."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from portlint.ir import words
from portlint.ir.frontend import Sought
from portlint.ir.outline import COMPUTED, Imported
from portlint.languages.python.conventions import (
    DOTTED_NAME,
    GETTERS,
    MUTATING_ATTRIBUTES,
    MUTATORS,
    NAMESPACES,
    PUT_METHODS,
    SETTERS,
    plain_import,
)

_LEAF_FIELDS = {"ctx", "op", "ops", "type_comment", "kind", "conversion", "is_async", "simple"}
_child_fields: dict[type, tuple[str, ...]] = {}


class UnitSurvey:
    def __init__(self, nodes: Sequence[ast.AST], sought: Sought, is_method: bool) -> None:
        self.words: set[str] = set()
        self.names: set[str] = set()
        """The names that are read with no attribute after them."""
        self.chains: set[tuple[str, ...]] = set()
        """The dotted names that are read: `a.b.c` is `("a", "b", "c")`."""
        self.called_chains: set[tuple[str, ...]] = set()
        """The names, dotted or not, that are called or used as a type rather than read."""
        self._attributes: set[str] = set()
        self.imports: list[Imported] = []
        self.assigned: set[str] = set()
        self.mutated: set[str] = set()
        self.escaping: set[str] = set()
        """The words of names and attributes that are used whole (`f(a)`) or may be mutated."""
        self._non_receiver_attributes: set[str] = set()
        """The attributes that are read from something other than the receiver."""
        self.declared_global: set[str] = set()
        self.stores: set[str] = set()
        self.size = 0
        self._takes_computed_member = self._calls_a_result = False
        self._needles, self._methods = sought
        self._receivers = {"self", "cls"}
        self._function_bodies: list[Any] = []
        if is_method:
            self._note_receivers(nodes)
        self._walk(list(nodes))
        assigned, mutated = self.assigned, self.mutated
        self.assigned, self.mutated = set(), set()
        while self._function_bodies:
            bodies, self._function_bodies = self._function_bodies, []
            self._walk(bodies)
        self.mutated_later = self.mutated - self.assigned
        if self._takes_computed_member and (
            self._calls_a_result
            or any((name,) in self.called_chains for name in assigned | self.assigned)
        ):
            self.words.add(words.CALLS_COMPUTED_MEMBER)
        self.assigned, self.mutated = assigned, mutated
        self.words.update(self.names)
        self._add_attribute_words()

    def _add_attribute_words(self) -> None:
        mentioned = set(map(words.attribute, self._attributes))
        both = [
            name
            for name in self._non_receiver_attributes
            if words.own_attribute(name) in self.words
        ]
        self.words.update(mentioned, map(words.also_foreign, both))
        self.words.update(map(words.only_looked_into, mentioned - self.escaping))
        if self.escaping & self._receivers:
            self.words.add("self")  # Use the word `self`, whatever the receiver is named.
        elif "self" in self.words:
            self.words.add(words.only_looked_into("self"))

    def _walk(self, stack: list[Any]) -> None:
        size, visitors, names = 0, _VISITORS, self.names
        while stack:
            node = stack.pop()
            size += 1
            kind = type(node)
            if kind is not ast.Name:
                visitors.get(kind, _push_children)(self, node, stack)
            elif type(node.ctx) is ast.Load:
                names.add(node.id)
                self.escaping.add(node.id)
            else:
                self.assigned.add(node.id)
        self.size += size

    def _attribute(self, node: ast.Attribute, stack: list[Any]) -> None:
        if type(node.ctx) is not ast.Load:
            self._mutation(node)
            if not self._is_receiver(node.value):
                self._mutation(node.value)
                self._mark_escaping(node.value)
                spellings = (
                    words.attribute(node.attr),
                    words.member(last_name(node.value), node.attr),
                )
                self.words.update(map(words.stored, spellings))
        else:
            self._mark_escaping(node)
        if node.attr in self._methods:
            # The method is read as a value, so it may be called with any arguments.
            self.words.add(words.call(node.attr, None))
        self._chain(node, self.chains, stack)

    def _chain(self, root: ast.expr, chains: set[tuple[str, ...]], stack: list[Any]) -> None:
        names = []
        while type(root) is ast.Attribute:
            names.append(root.attr)
            if root.attr in MUTATING_ATTRIBUTES:
                self._mark_escaping(root.value)
            root = root.value
        self.size += len(names) + 1
        if names:
            self._attributes.update(names)
            self._non_receiver_attributes.update(names[:-1])
            if self._is_receiver(root):
                self.words.add(words.own_attribute(names[-1]))
            else:
                self._non_receiver_attributes.add(names[-1])
        if type(root) is ast.Name:
            self.words.add(root.id)
            chains.add((root.id, *reversed(names)))
        else:
            stack.append(root)

    def _mark_escaping(self, node: ast.expr) -> None:
        if type(node) is ast.Name:
            self.escaping.add(node.id)
        elif type(node) is ast.Attribute:
            self.escaping.add(words.attribute(node.attr))

    def _constant(self, node: ast.Constant, stack: list[Any]) -> None:
        text = node.value.decode("latin-1") if type(node.value) is bytes else node.value
        if type(text) is str:
            for needle in self._needles:
                if needle in text:
                    self.words.add(words.text(needle))

    def _call(self, node: ast.Call, stack: list[Any]) -> None:
        callee = node.func
        if type(callee) is ast.Attribute:
            is_put = callee.attr in PUT_METHODS and len(node.args) == 1
            if callee.attr in MUTATORS or (is_put and type(callee.value) is ast.Name):
                self._mutation(callee.value)
            if callee.attr in self._methods:
                self.words.update(words.call(callee.attr, shape) for shape in _shapes(node))
        if getattr(callee, "id", "") == "exec" and _runs_in_own_module(node):
            self.mutated.add(COMPUTED)
        if last_name(callee) in SETTERS and len(node.args) > 1:
            stack.append(_set_attribute(node))
        match callee, node.args:
            case ast.Name("getattr"), [holder, ast.Constant(str(name)), *_]:
                stack.append(ast.Attribute(holder, name, ast.Load()))
            case _, [ast.Constant(str(name)), *_] if last_name(callee) in GETTERS:
                stack.append(ast.Attribute(ast.Constant(None), name, ast.Load()))
            case ast.Attribute(_, "get" | "pop"), [ast.Constant(str(name)), *_]:
                self.words.add(words.looked_up(name))
            case ast.Name("getattr" | "globals"), _:
                self._takes_computed_member = True
            case ast.Call() | ast.Subscript(), _:
                self._calls_a_result = True
        self._chain(callee, self.called_chains, stack)
        if getattr(callee, "id", "") == "isinstance" and len(node.args) == 2:
            subject, kinds = node.args
            stack.append(subject)
            for kind in kinds.elts if type(kinds) is ast.Tuple else [kinds]:
                self._chain(kind, self.called_chains, stack)
        else:
            stack += node.args
        for keyword in node.keywords:
            if keyword.arg:
                self.words.add(words.key(keyword.arg))
                if keyword.arg == "namespace" and last_name(callee).endswith("_args"):
                    self._mutation(keyword.value)
            stack.append(keyword.value)

    def _expression_statement(self, node: ast.Expr, stack: list[Any]) -> None:
        if type(node.value) is not ast.Constant:
            stack.append(node.value)

    def _subscript(self, node: ast.Subscript, stack: list[Any]) -> None:
        holder = node.value
        if type(node.slice) is ast.Constant and type(node.slice.value) is str:
            self.words.add(words.looked_up(node.slice.value))
        if type(node.ctx) is not ast.Load:
            self._mutation(holder)
            self._key(node.slice)
            stack.append(holder)
        elif type(holder) is ast.Name:
            self.size += 1
            self.names.add(holder.id)
        elif type(holder) is ast.Attribute:
            self._chain(holder, self.chains, stack)
        else:
            stack.append(holder)
        stack.append(node.slice)

    def _dict(self, node: ast.Dict, stack: list[Any]) -> None:
        for key in node.keys:
            self._key(key)
        stack += node.keys
        stack += node.values

    def _augmented(self, node: ast.AugAssign, stack: list[Any]) -> None:
        if type(node.target) is ast.Name:
            stack.append(ast.Name(node.target.id, ast.Load()))
        self._mark_escaping(node.target)
        stack += (node.target, node.value)

    def _annotated(self, node: ast.AnnAssign | ast.arg, stack: list[Any]) -> None:
        if isinstance(node, ast.AnnAssign):
            stack += (node.target, node.value)
        if node.annotation:
            self._type(node.annotation, stack)

    def _type(self, annotation: ast.expr, stack: list[Any]) -> None:
        self._chain(annotation, self.called_chains, stack)
        for part in () if type(annotation) is ast.Name else ast.walk(annotation):
            if type(part) is ast.Constant and type(part.value) is str:
                for dotted in DOTTED_NAME.findall(part.value):
                    root, *names = dotted.split(".")
                    self.words.update((root, *map(words.attribute, names)))
                    self.chains.add((root, *names))

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, stack: list[Any]) -> None:
        self.assigned.add(node.name)
        self._function_bodies += node.body
        stack += (node.args, *node.decorator_list)
        if node.returns:
            self._type(node.returns, stack)

    def _lambda(self, node: ast.Lambda, stack: list[Any]) -> None:
        self._function_bodies.append(node.body)
        stack.append(node.args)

    def _class(self, node: ast.ClassDef, stack: list[Any]) -> None:
        self.assigned.add(node.name)
        self._note_receivers(node.body)
        for base in node.bases:
            named = base.value if isinstance(base, ast.Subscript) else base
            self.words.add(words.base(last_name(named)))
        _push_children(self, node, stack)

    def _import(self, node: ast.Import, stack: list[Any]) -> None:
        self._bind_imports([plain_import(alias.name, alias.asname) for alias in node.names])

    def _import_from(self, node: ast.ImportFrom, stack: list[Any]) -> None:
        module = "." * node.level + (node.module or "")
        self._bind_imports(
            [Imported(a.asname or a.name, module, a.name, module) for a in node.names]
        )

    def _capture(self, node: ast.AST, stack: list[Any]) -> None:
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self.assigned.add(name)
        _push_children(self, node, stack)

    def _global(self, node: ast.Global, stack: list[Any]) -> None:
        self.declared_global.update(node.names)

    def _bind_imports(self, imports: list[Imported]) -> None:
        self.imports += imports
        self.assigned.update(imported.local for imported in imports)

    def _key(self, key: ast.expr | None) -> None:
        if type(key) is ast.Constant and type(key.value) is str:
            self.words.add(words.key(key.value[: words.LONGEST_KEY]))

    def _mutation(self, target: ast.expr) -> None:
        if type(target) is ast.Name:
            self.mutated.add(target.id)
        elif type(target) is ast.Attribute and target.attr == "__dict__":
            self._computed(target.value)
        elif type(target) is ast.Call and getattr(target.func, "id", "") in NAMESPACES:
            self._computed(target.args[0] if target.args else ast.Name(COMPUTED))
        elif type(target) is ast.Attribute and self._is_receiver(target.value):
            self.stores.add(target.attr)

    def _computed(self, owner: ast.expr) -> None:
        self._mutation(ast.Attribute(owner, COMPUTED))
        if not self._is_receiver(owner):
            self._mutation(owner)

    def _is_receiver(self, node: ast.expr) -> bool:
        if type(node) is ast.Call:
            return getattr(node.func, "id", "") == "super"
        return type(node) is ast.Name and node.id in self._receivers

    def _note_receivers(self, members: Sequence[ast.AST]) -> None:
        for member in members:
            if isinstance(member, (ast.FunctionDef, ast.AsyncFunctionDef)) and not any(
                getattr(decorator, "id", "") == "staticmethod"
                for decorator in member.decorator_list
            ):
                self._receivers.update(
                    a.arg for a in (member.args.posonlyargs + member.args.args)[:1]
                )


def _set_attribute(call: ast.Call) -> ast.Attribute:
    """`setattr(a, "b", …)` assigns `a.b`, and `super().__setattr__("b", …)` `self.b`."""
    holder = call.args[0] if len(call.args) > 2 else getattr(call.func, "value", call.func)
    name = getattr(call.args[-2], "value", None)
    return ast.Attribute(holder, name if isinstance(name, str) else COMPUTED, ast.Store())


def last_name(node: ast.expr) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _runs_in_own_module(call: ast.Call) -> bool:
    """`exec(code)` or `exec(code, globals())`"""
    return all(last_name(getattr(each, "func", each)) == "globals" for each in call.args[1:2])


def _shapes(call: ast.Call) -> list[int | str | None]:
    is_counted = ast.Starred not in map(type, call.args)
    return [len(call.args) if is_counted else None, *(each.arg for each in call.keywords)]


def _push_children(_: UnitSurvey, node: Any, stack: list[Any]) -> None:
    fields = _child_fields.get(type(node))
    if fields is None:
        fields = tuple(name for name in getattr(node, "_fields", ()) if name not in _LEAF_FIELDS)
        _child_fields[type(node)] = fields
    for name in fields:
        child = getattr(node, name)
        if type(child) is list:
            stack += child
        elif child is not None:
            stack.append(child)


_VISITORS: dict[type, Callable[[UnitSurvey, Any, list[Any]], None]] = {
    ast.Attribute: UnitSurvey._attribute,
    ast.Constant: UnitSurvey._constant,
    ast.Call: UnitSurvey._call,
    ast.Expr: UnitSurvey._expression_statement,
    ast.Subscript: UnitSurvey._subscript,
    ast.Dict: UnitSurvey._dict,
    ast.AugAssign: UnitSurvey._augmented,
    ast.AnnAssign: UnitSurvey._annotated,
    ast.arg: UnitSurvey._annotated,
    ast.FunctionDef: UnitSurvey._function,
    ast.AsyncFunctionDef: UnitSurvey._function,
    ast.Lambda: UnitSurvey._lambda,
    ast.ClassDef: UnitSurvey._class,
    ast.Import: UnitSurvey._import,
    ast.ImportFrom: UnitSurvey._import_from,
    ast.Global: UnitSurvey._global,
    ast.ExceptHandler: UnitSurvey._capture,
    ast.MatchAs: UnitSurvey._capture,
    ast.MatchStar: UnitSurvey._capture,
    ast.MatchMapping: UnitSurvey._capture,
}
