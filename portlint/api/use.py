"""What the code goes on to do with a value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from portlint.analysis.index.program import Code, UnitId
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import Function
from portlint.analysis.values.frames import Frame
from portlint.api.value import Value
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, spelling
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.api.events import Call

Kind = Literal[
    "called", "receiver", "argument", "default", "fallback", "defaulted", "compared", "searched",
    "indexed", "key", "entry", "member", "bound", "text", "operand", "iterated", "spread",
    "returned", "supplied", "annotation", "base", "changed", "escaped",
]  # fmt: skip

_PASS_THROUGH = (ir.Local, ir.Either, ir.Guarded, ir.Loop, ir.Entered, ir.Fallback)
_MAKERS = (ir.Sequence, ir.Mapping, ir.Call)
_PLAIN: dict[type, Kind] = {
    ir.Template: "text",
    ir.Sequence: "member",
    ir.Spread: "spread",
    ir.Element: "iterated",
    ir.Annotation: "annotation",
    ir.Class: "base",
}


class Use:
    """One thing done with a value.

    | `kind` | The value is | `name` |
    |---|---|---|
    | called, receiver | called; the holder of an attribute | the attribute |
    | argument | passed to `call` | its keyword |
    | default | a parameter's default | the parameter |
    | fallback | what stands in for a parameter that was left out | the parameter |
    | defaulted | replaced by `other` when empty | |
    | compared, searched, indexed | compared; looked in, with `in` or `[]` | the index |
    | key, entry, member | a key; a mapping's value; in a list | an entry's key |
    | bound | given a name | the name |
    | text, operand | joined to more text; in any other operation | the operator |
    | iterated, spread | looped over; unpacked with `*` or `**` | |
    | returned, supplied | a function's result; a parameterless lambda's | its name |
    | annotation, base, changed | a type; a base class; mutated | |
    | escaped | used in too many places to follow | |
    """

    def __init__(
        self, evaluator: Evaluator, frame: Frame, read: NodeId, user: NodeId, kind: Kind, name: str
    ) -> None:
        self.kind = kind
        self.name = name
        self._evaluator = evaluator
        self._frame = frame
        self._read = read
        self._user = user
        self._node = frame.code.nodes[user]

    @staticmethod
    def by(evaluator: Evaluator, frame: Frame, node: NodeId, user: NodeId) -> Use:
        nodes = frame.code.nodes
        return Use(evaluator, frame, node, user, *_classify(nodes, nodes[user], node))

    @property
    def site(self) -> Site:
        """Where the value is read for this use."""
        return self._frame.code.origin(self._read).site

    @property
    def call(self) -> Call | None:
        """The call that it is the callee or an argument of, or whose receiver it is."""
        from portlint.api.events import Call

        nodes, users = self._frame.code.nodes, self._frame.code.graph.users
        for node_id in users[self._user] if self.kind == "receiver" else (self._user,):
            node = nodes[node_id]
            if isinstance(node, ir.Call) and (self.kind != "receiver" or node.callee == self._user):
                return Call.at(self._evaluator, node_id, self._frame)
        return None

    @property
    def other(self) -> Value | None:
        """A `defaulted` one's fallback; an `entry`'s mapping; the whole `text`; another operand.

        For a `key` that is looked up, it is what it is looked up in.
        """
        node = self._node
        other = node.second if isinstance(node, ir.Fallback) else self._user
        if self.kind == "operand" and isinstance(node, ir.Operation):
            other = next((each for each in node.operands if each != self._read), self._read)
        elif self.kind == "key" and isinstance(node, ir.Item):
            other = node.base
        elif self.kind not in ("defaulted", "entry", "text"):
            return None
        return Value(self._evaluator, self._frame, self._evaluator.evaluate(other, self._frame))

    def operand(self, position: int) -> Value:
        """One of the operands of the operation that it takes part in."""
        node = getattr(self._node, "operands", ())[position]
        return Value(self._evaluator, self._frame, self._evaluator.lazy(node, self._frame))

    @property
    def holder(self) -> str:
        """How the source spells the container or object that it is put in; else empty."""
        node = self._node
        return spelling(self._frame.code.nodes, node.base) if type(node) is ir.Changed else ""

    @property
    def position(self) -> int | None:
        """Of an `argument` that has no keyword, or of an `operand`."""
        node = self._node
        arguments = node.arguments if isinstance(node, ir.Call) else getattr(node, "operands", ())
        return arguments.index(self._read) if self._read in arguments else None

    @property
    def is_negated(self) -> bool:
        """Whether a method call on the value picks what to keep by being false."""
        nodes, users = self._frame.code.nodes, self._frame.code.graph.users
        negations = (user for call in users[self._user] for user in users[call])
        kept = (n for n in negations if getattr(nodes[n], "operator", "") == "not")
        return any(getattr(nodes[u], "operator", "") == "filter" for n in kept for u in users[n])

    @property
    def is_shared(self) -> bool:
        """Whether it is put where code that `then` does not reach may see it.

        That is in a container which came from elsewhere, or in a global, from a function.
        """
        code, node = self._frame.code, self._node
        if isinstance(node, ir.Changed):
            origins = alternatives(code.nodes, node.base, to_origin=True)
            stores = code.graph.scopes[code.scope_of[self._user]].stores
            is_field = getattr(code.nodes[node.base], "name", None) in stores
            return is_field or not all(isinstance(code.nodes[each], _MAKERS) for each in origins)
        return self._user in code.graph.rebinds.get(self.name, ())

    def then(self, *, here: bool = False) -> Iterator[Use]:
        """The uses of what this one gives: the call's result, the list, the name.

        A module's or a class's name is followed through the project, unless only `here`.
        """
        if self.kind not in ("escaped", "defaulted", "fallback"):
            yield from uses_of(self._evaluator, self._user, self._frame)
        if isinstance(self._node, ir.Binding) and self.kind == "bound" and not here:
            yield from self._elsewhere(self._node.name)

    def inside(self) -> Iterator[Use]:
        """For an `argument` of a first-party function, the uses of its parameter."""
        evaluator, node = self._evaluator, self._node
        if not isinstance(node, ir.Call):
            return
        frame = evaluator.frame_for(self._frame.code.scope_of[self._user], self._frame)
        arguments = evaluator.calls.invocation(node, self._user, frame).arguments
        passed = evaluator.lazy(self._read, frame)
        for callee in evaluator.evaluate(node.callee, frame):
            if isinstance(callee, Function):
                entered = evaluator.calls.enter(callee, arguments, frame)
                for parameter in (p for p, given in entered.given.items() if given is passed):
                    yield from uses_of(evaluator, parameter, entered)

    def _elsewhere(self, name: str) -> Iterator[Use]:
        program = self._evaluator.program
        wanted = _mentions_elsewhere(self._evaluator, self._frame.code, self._user, name)
        # Only a module's name is surely this one wherever it is mentioned, so only that counts.
        if sum(word != words.attribute(name) for _, word in wanted) > Limits.combinations:
            yield Use(self._evaluator, self._frame, self._user, self._user, "escaped", name)
            return
        for unit, word in wanted:
            code = program.code(unit)
            for node_id in code.graph.mentions.get(word, ()):
                yield from uses_of(self._evaluator, node_id, self._evaluator.top(code))
        for unit, member in _imports_in_functions(self._evaluator, self._frame.code, name):
            code = program.code(unit)
            for node_id in code.graph.landmarks:
                if getattr(code.nodes[node_id], "member", None) == member:
                    yield from uses_of(self._evaluator, node_id, self._evaluator.top(code))


def _imports_in_functions(evaluator: Evaluator, code: Code, name: str) -> list[tuple[UnitId, str]]:
    """These bind no global, so no word leads to their uses."""
    return [
        ((file.path, index), member)
        for file, member, local in evaluator.program.imports.all_importers(code.file, name)
        for index, unit in enumerate(file.units)
        if local not in unit.binds and any(each.local == local for each in unit.imports)
    ]


def _mentions_elsewhere(
    evaluator: Evaluator, code: Code, binding: NodeId, name: str
) -> list[tuple[UnitId, str]]:
    program, file = evaluator.program, code.file
    scope = code.graph.scopes[code.scope_of[binding]]
    if name in scope.stores or (code.scope_of[binding] == TOP and code.unit.is_class):
        word = words.attribute(name)
        return [(unit, word) for unit in program.mentions(word)]
    if code.scope_of[binding] != TOP:
        return []
    found = []
    for holder, _, local in [(file, name, name), *program.imports.all_importers(file, name)]:
        found += [((holder.path, i), local) for i in holder.mentioning(local)]
        for alias in sorted(program.imports.module_aliases(holder)):
            word = words.member(alias, local)
            found += [(unit, word) for unit in program.mentions(word)]
    return found


def uses_of(evaluator: Evaluator, start: NodeId, frame: Frame) -> Iterator[Use]:
    code = frame.code
    nodes, graph = code.nodes, code.graph
    reached, seen = [(start, start)], {start}
    for node_id, read in reached:
        for scope in graph.scopes:
            if scope.result == node_id and scope.definition is not None:
                kind: Kind = "returned" if scope.name or scope.parameters else "supplied"
                yield Use(evaluator, frame, read, scope.definition, kind, scope.name)
        for user in graph.users[node_id]:
            node = nodes[user]
            if isinstance(node, ir.Fallback) and node.first == node_id:
                yield Use(evaluator, frame, read, user, "defaulted", "")
            elif parameter := _stands_in_for(nodes, node, node_id):
                yield Use(evaluator, frame, read, user, "fallback", parameter)
            passes = isinstance(node, _PASS_THROUGH)
            if isinstance(node, ir.Changed) and node.base == node_id:
                passes = True
            if passes and user not in seen:
                seen.add(user)
                reached.append((user, user if isinstance(node, ir.Local) else read))
            if not passes or (isinstance(node, ir.Changed) and node.change != "lend"):
                yield Use(evaluator, frame, read, user, *_classify(nodes, node, node_id))


def _stands_in_for(nodes: list[ir.Node], node: ir.Node, value: NodeId) -> str:
    """The parameter, in `p or value`, `value if p is None else p` and `if p is None: p = value`."""
    if isinstance(node, ir.Fallback):
        others = [node.first]
    elif isinstance(node, ir.Either) and isinstance(nodes[value], ir.Guarded):
        others = [option for option in node.options if option != value]
    else:
        return ""
    for source in (nodes[each] for other in others for each in alternatives(nodes, other)):
        if isinstance(source, ir.Parameter) and source.style != "receiver":
            return source.name
    return ""


def _classify(nodes: list[ir.Node], node: ir.Node, value: NodeId) -> tuple[Kind, str]:
    match node:
        case ir.Call() if node.callee == value:
            return "called", ""
        case ir.Call():
            return "argument", next((k or "" for k, v in node.keywords if v == value), "")
        case ir.Attribute():
            return "receiver", node.name
        case ir.Item():
            return ("indexed", _literal(nodes, node.key)) if node.base == value else ("key", "")
        case ir.Binding():
            return "bound" if node.value == value else "annotation", node.name
        case ir.Parameter():
            return "default" if node.default == value else "annotation", node.name
        case ir.Mapping():
            key = next((key for key, entry in node.entries if entry == value), -1)
            return ("key", "") if key == -1 else ("entry", _literal(nodes, key))
        case ir.Changed() if node.base == value:
            return "changed", ""
        case ir.Changed() if node.key == value:
            return "key", ""
        case ir.Changed() if node.change == "extend":
            return "spread", ""
        case ir.Changed():
            return "member" if node.key is None else "entry", _literal(nodes, node.key)
        case ir.Operation(operator="in") if node.operands[1] == value:
            return "searched", ""
        case ir.Operation(operator="in" | "==" | "!=" | "compare"):
            return "compared", ""
        case ir.Operation():
            return "text" if node.operator in ("+", "%", "format") else "operand", node.operator
    return _PLAIN.get(type(node), "operand"), ""


def _literal(nodes: list[ir.Node], node_id: NodeId | None) -> str:
    node = None if node_id is None else nodes[node_id]
    return str(node.value) if isinstance(node, ir.Constant) else ""
