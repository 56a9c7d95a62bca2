"""Builds a graph while a front end walks a unit in execution order.

The builder keeps, for each name, the node that it holds at the current point. Branches take
snapshots and merge them; a read that the function has not bound waits until the function ends,
when it is known to be a local, a captured variable or a global.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from portlint.ir import indexing
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP, Conditionality, Graph, Role, Scope
from portlint.ir.nodes import Node, NodeId
from portlint.ir.operands import alternatives
from portlint.ir.spans import NOWHERE, Span

_FIELD = "."
"""Prefixes the variable that stands for a receiver's attribute: `self.x` is kept as `.x`."""


class PathState(NamedTuple):
    """The state of one path through the code."""

    values: dict[str, NodeId]
    guard: NodeId | None
    reachable: bool


class _Unresolved(NamedTuple):
    node: NodeId
    name: str
    in_loop: bool
    captured: bool = False
    """True if the read is in a function nested inside this body."""
    at_capture: NodeId | None = None
    """What the name held when that nested function was defined."""


class _Loop(NamedTuple):
    before: dict[str, NodeId]
    headers: dict[str, NodeId]
    exits: list[PathState]


class Body:
    """A unit's top level, a function or a class, while it is being built."""

    def __init__(self, kind: Literal["top", "function", "class"], scope: int, outer: "Body | None"):
        self.kind = kind
        self.scope = scope
        self.outer = outer
        self.values: dict[str, NodeId] = {}
        self.guard: NodeId | None = None
        self.reachable = True
        self.conditionality: Conditionality = (
            outer.conditionality if outer and kind == "class" else Conditionality.NONE
        )
        """How conditional the code being lowered is, given the branches around it."""
        self.after_return = Conditionality.NONE
        """The minimum for all further code, which a `return` in a branch may have skipped."""
        self.loops: list[_Loop] = []
        self.bound: set[str] = set()
        self.declared: set[str] = set()
        self.nonlocals: set[str] = set()
        self.history: dict[str, list[NodeId]] = defaultdict(list)
        """Every value that each name has held, in order."""
        self.nested_mutations: dict[str, list[NodeId]] = defaultdict(list)
        self.nested_writes: dict[str, list[NodeId]] = {}
        """Values that nested functions write to this body's names. Any later read may see them."""
        self.last_receiver_call: NodeId = 0
        self.last_function_call: NodeId = 0
        self.unresolved: list[_Unresolved] = []
        self.parameters: list[NodeId] = []
        self.receiver: NodeId | None = None
        self.returns: list[NodeId] = []
        self.annotation: NodeId | None = None
        """The function's declared return type."""
        self.yields: list[NodeId] = []
        self.exits: list[PathState] = []
        self.fields: list[NodeId] = []
        self.methods: list[int] = []
        self.node: NodeId = 0
        """The finished function or class."""


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._scope_of: list[int] = []
        self._conditionalities = bytearray()
        self._branches: list[tuple[NodeId, bool, NodeId, NodeId]] = []
        self._open_branches: list[tuple[NodeId, bool, NodeId]] = []
        self._scopes = [Scope("", TOP, "function", None, None, (), None, {})]
        self._rebinds: dict[str, list[NodeId]] = defaultdict(list)
        self._shadows: dict[str, NodeId] = {}
        self.body = Body("top", TOP, None)

    def add(self, node: Node) -> NodeId:
        self.nodes.append(node)
        self._scope_of.append(self.body.scope)
        self._conditionalities.append(max(self.body.conditionality, self.body.after_return))
        return len(self.nodes) - 1

    def finish(self) -> Graph:
        top = self.body
        exports = dict(top.values)
        for read in top.unresolved:
            self._resolve_global(read, top)
        return Graph(
            self.nodes,
            self._scope_of,
            indexing.users_of(self.nodes),
            self._scopes,
            exports,
            dict(self._rebinds),
            indexing.mentions_in(self.nodes),
            indexing.landmarks_in(self.nodes),
            bytes(self._conditionalities),
            self._branches,
        )

    # Names

    def read(self, name: str, span: Span) -> NodeId:
        target = self._shadows.get(name)
        if target is None:
            target = self._lookup(name, self.body)
        if target is None:
            return self._unresolved_read(name, span)
        if name in self.body.nested_writes and name not in self._shadows:
            target = self.either([target, *self.body.nested_writes[name]])
        if name in self.body.nonlocals and target < self.body.last_function_call:
            target = self.either([target, self._unresolved_read(name, span)])
        return self.add(ir.Local(name, target, span))

    def current_value(self, name: str) -> NodeId | None:
        """The name's value at this point, or None if this body has not assigned it."""
        return self._shadows.get(name) or self._lookup(name, self.body)

    def name_read_by(self, node_id: NodeId) -> str | None:
        """The name that this node reads, or None if it is not a plain read of a name."""
        node = self.nodes[node_id]
        if isinstance(node, ir.Local):
            return node.name
        reads = reversed(self._enclosing(self.body).unresolved)
        return next((read.name for read in reads if read.node == node_id), None)

    def assign(
        self, name: str, value: NodeId | None, span: Span, annotation: NodeId | None = None
    ) -> NodeId:
        """Binds a name; with no value, only declares it."""
        binding = self.add(ir.Binding(name, value, annotation, span))
        if value is not None:
            self.body.bound.add(name)
            self.mutate(name, binding)
        is_definition = value is not None and type(self.nodes[value]) in (ir.Function, ir.Class)
        if not is_definition:
            self.body.fields.append(binding)
        return binding

    def may_assign(self, name: str, value: NodeId, span: Span) -> None:
        """Binds a name in a part of an expression that may not run."""
        binding = self.add(ir.Binding(name, value, None, span))
        self.body.bound.add(name)
        before = self._incoming(name, self.body.values)
        self.mutate(name, binding if before is None else self.either([before, binding]))

    def may_run_later(self, function: Body) -> None:
        """Lets later reads see a nested function's writes, since it may be called at any time."""
        owner = self._enclosing(self.body)
        for name, values in function.history.items():
            is_outer = name not in function.bound or name in function.nonlocals
            if is_outer and values and not name.startswith(_FIELD):
                owner.nested_writes.setdefault(name, []).extend(values)

    def mutate(self, name: str, value: NodeId) -> None:
        """Changes what a name holds without making it a local."""
        self._shadows.pop(name, None)
        self.body.values[name] = value
        self.body.history[name].append(value)

    def mutate_outer(self, owner: Body, name: str, change: NodeId) -> None:
        """Records that a nested function mutates a variable of `owner`."""
        self.body.values[name] = change
        owner.nested_mutations[name].append(change)

    def apply_nested_mutations(self) -> None:
        """Ends a body by applying each mutation from its nested functions as one that may happen.

        They are applied in a single chain, which is far cheaper to evaluate than every order in
        which the functions could run.
        """
        body = self.body
        for name, changes in body.nested_mutations.items():
            held = [body.values.get(name), *self._rebinds.pop(name, ())] if not body.outer else []
            options = held or [body.values.get(name), *body.history[name][-1:]]
            value = self.either([each for each in dict.fromkeys(options) if each is not None])
            for change in map(self.nodes.__getitem__, changes):
                assert isinstance(change, ir.Changed)
                key = change.key and self.either([change.key, self.add(ir.Constant(None))])
                value = self.add(change._replace(base=value, key=key))
            self.mutate(name, value)

    def declare(self, name: str) -> None:
        """Makes the name a local, which has no value on a path that has not assigned it."""
        self.body.declared.add(name)
        self.body.bound.add(name)

    def assign_outer(self, owner: Body, name: str, value: NodeId) -> None:
        """Records that a nested function, which may run at any time, assigns `owner`'s variable."""
        if (held := self._lookup(name, owner)) is not None:
            owner.values[name] = self.add(ir.Either((held, value)))
            self._scope_of[-1] = owner.scope

    def declare_nonlocal(self, name: str) -> None:
        """Assignments to this name go to an enclosing function or to the module."""
        self.body.nonlocals.add(name)

    @contextmanager
    def shadowing(self) -> Iterator[dict[str, NodeId]]:
        """Names put in the dictionary hide all others until the block ends."""
        before, self._shadows = self._shadows, dict(self._shadows)
        yield self._shadows
        self._shadows = before

    # The receiver's attributes are variables too, so that a method sees its own assignments.

    def is_receiver(self, node_id: NodeId) -> bool:
        node = self.nodes[node_id]
        if not isinstance(node, ir.Local):
            return False
        target = node.target
        while isinstance(loop := self.nodes[target], ir.Loop):
            target = loop.entry
        return target == self.body.receiver

    def attribute(self, base: NodeId, name: str, span: Span) -> NodeId:
        if self.is_receiver(base) and (field := self._lookup(_FIELD + name, self.body)) is not None:
            if field < self.body.last_receiver_call:
                field = self.either([field, self.add(ir.Attribute(base, name, span))])
            return self.add(ir.Local(name, field, span))
        return self.add(ir.Attribute(base, name, span))

    def receiver_called(self) -> None:
        """Notes a call such as `self.load()`, which may replace what this method has stored."""
        self.body.last_receiver_call = len(self.nodes)

    def store(self, name: str, value: NodeId) -> None:
        self.mutate(_FIELD + name, value)

    def stored(self, name: str) -> bool:
        return self._lookup(_FIELD + name, self.body) is not None

    def store_outer(self, method: Body, name: str, value: NodeId) -> None:
        """A function inside a method sets an attribute of the method's receiver."""
        method.history[_FIELD + name].append(value)
        self.assign_outer(method, _FIELD + name, value)

    # Branches

    def snapshot(self) -> PathState:
        return PathState(dict(self.body.values), self.body.guard, self.body.reachable)

    def restore(self, state: PathState) -> None:
        self.body.values, self.body.guard, self.body.reachable = dict(state.values), *state[1:]

    @contextmanager
    def branching(self, conditionality: Conditionality = Conditionality.NONE) -> Iterator[None]:
        """Wraps a statement with branches, and restores the conditionality when it ends."""
        body, before = self.body, self.body.conditionality
        body.conditionality, depth = max(before, conditionality), len(self._open_branches)
        yield
        body.conditionality = before
        while self._open_branches[depth:]:
            self._close_branch()

    def _close_branch(self) -> None:
        self._branches.append((*self._open_branches.pop(), len(self.nodes)))

    def assume(self, test: NodeId, truth: bool) -> None:
        """Enters the branch in which `test` is `truth`.

        The test becomes a guard only if it depends on a parameter, since only a caller's argument
        may rule out a branch.
        """
        body, conditionality = self.body, Conditionality.BRANCH
        if self._open_branches and self._open_branches[-1][0] == test:
            self._close_branch()
        self._open_branches.append((test, truth, len(self.nodes)))
        if self._depends_on_parameter(test):
            body.guard = self.add(ir.Guard(test, truth, body.guard))
            conditionality = (
                Conditionality.BRANCH
                if self._is_membership_test(test)
                else Conditionality.ARGUMENTS
            )
        if not (truth and self._is_main_guard(test)):
            body.conditionality = max(body.conditionality, conditionality)

    def _is_membership_test(self, test: NodeId) -> bool:
        """Whether it uses `in`: `name in table` depends on the table as much as on the argument."""
        node = self.nodes[test]
        return type(node) is ir.Operation and (
            node.operator == "in" or any(map(self._is_membership_test, node.operands))
        )

    def _is_main_guard(self, test: NodeId) -> bool:
        """`__name__ == "__main__"`, `require.main === module` or `import.meta.main`."""
        sides = map(self.nodes.__getitem__, getattr(self.nodes[test], "operands", [test]))
        return self.body.kind == "top" and any(
            (type(each) is ir.Constant and each.value == "__main__")
            or (type(each) is ir.Attribute and each.name == "main")
            for each in sides
        )

    @contextmanager
    def when_true(self, test: NodeId) -> Iterator[None]:
        """Inside `if name:`, narrows the name to those of its values that are truthy."""
        name, body = self.name_read_by(test), self.body
        is_plain = name is not None and self.current_value(name) == getattr(
            self.nodes[test], "target", None
        )
        if name is None or not is_plain or self.is_receiver(test) or body.kind == "class":
            yield
            return
        narrowed, before = self.add(ir.Guarded(None, test)), body.values.get(name)
        body.values[name] = narrowed
        yield
        if body.values.get(name) == narrowed:
            del body.values[name]
            body.values.update({} if before is None else {name: before})

    def guarded(self, value: NodeId) -> NodeId:
        guard = self.body.guard
        return value if guard is None else self.add(ir.Guarded(guard, value))

    def merge(self, start: PathState, ends: Sequence[PathState]) -> None:
        """Continues after branches that began at `start`."""
        live = [state for state in ends if state.reachable]
        if len(live) == 1:
            self.restore(live[0])
        else:
            self.restore(
                PathState(self._merged(live or ends, start.guard), start.guard, bool(live))
            )

    def any_state_since(self, start: PathState, first_node: NodeId) -> PathState:
        """A state that covers every point since `start`, as an `except` block needs.

        `first_node` is the id of the first node that was added after `start`.
        """
        values = dict(start.values)
        for name, history in list(self.body.history.items()):
            if history and history[-1] >= first_node:
                before = self._incoming(name, start.values)
                since = [value for value in history if value >= first_node]
                values[name] = self.either(since if before is None else [before, *since])
        return start._replace(values=values)

    def jumps(self) -> list[PathState]:
        """The paths that have left by `break`, `continue` or `return`, and are yet to be merged."""
        return [*self.body.exits, *(self.body.loops[-1].exits if self.body.loops else ())]

    @contextmanager
    def finally_block(self, start: PathState, earlier_jumps: Sequence[PathState]) -> Iterator[None]:
        """Wraps a `finally` block, whose assignments reach every path that left the `try`."""
        after, first_node, earlier = self.snapshot(), len(self.nodes), set(map(id, earlier_jumps))
        paths = [after, *(jump for jump in self.jumps() if id(jump) not in earlier)]
        self.restore(start)
        yield
        for name, value in self.body.values.items():
            history = self.body.history.get(name)
            if history and history[-1] >= first_node:
                for path in paths:
                    path.values[name] = value
        self.restore(after._replace(reachable=after.reachable and self.body.reachable))

    def end_path(self) -> None:
        """Marks the code that follows as unreachable, as after `raise`."""
        self.body.reachable = False

    def break_or_continue(self) -> None:
        """Ends this path, and carries its values to the next iteration and past the loop."""
        if self.body.loops:
            self.body.loops[-1].exits.append(self.snapshot())
        self.end_path()

    def return_(self, value: NodeId) -> None:
        """Adds `value` to the function's results, and ends this path."""
        self.body.returns.append(self.guarded(value))
        self.body.after_return = max(
            self.body.after_return, min(self.body.conditionality, Conditionality.BRANCH)
        )
        if self.body.receiver is not None and not self.body.loops:
            self.body.exits.append(self.snapshot())
        self.end_path()

    @contextmanager
    def loop(self) -> Iterator[None]:
        body, start = self.body, self.snapshot()
        loop = _Loop(body.values, {}, [])
        body.loops.append(loop)
        body.values = {}
        with self.branching(Conditionality.BRANCH):
            yield
        ends = [self.snapshot(), *loop.exits]
        body.loops.pop()
        self.restore(start)
        for name in dict.fromkeys(name for end in ends for name in end.values):
            left = dict.fromkeys(end.values[name] for end in ends if name in end.values)
            if (header := loop.headers.get(name)) is not None:
                self._close_loop(header, list(left))
            before = self._incoming(name, body.values)
            is_replaced = before is None or all(self._descends(each, header) for each in left)
            body.values[name] = self.either([*([] if is_replaced else [before or 0]), *left])

    def _descends(self, value: NodeId, header: NodeId | None) -> bool:
        """Whether a loop does `node = node[key]`. Such a loop is taken to run.

        Otherwise whatever is looked up by a dotted path could also be the whole of its source.
        Nothing is lost in silence, since the later passes give an unknown.
        """
        node = self.nodes[value]
        node = self.nodes[node.value] if type(node) is ir.Binding and node.value else node
        return type(node) is ir.Item and getattr(self.nodes[node.base], "target", -1) == header

    def either(self, options: Sequence[NodeId]) -> NodeId:
        return options[0] if len(options) == 1 else self.add(ir.Either(tuple(options)))

    # Definitions

    def parameter(self, parameter: ir.Parameter) -> NodeId:
        node = self.add(parameter)
        self.body.parameters.append(node)
        self.body.bound.add(parameter.name)
        self.mutate(parameter.name, node)
        if parameter.style == "receiver":
            self.body.receiver = node
        return node

    @contextmanager
    def function(self, name: str, role: Role, span: Span) -> Iterator[Body]:
        outer, scope = self.body, len(self._scopes)
        self._scopes.append(self._scopes[TOP])
        body = self.body = Body("function", scope, outer)
        with self.shadowing():
            yield body
        result, stores = self._result(body, span), self._stores(body)
        self.body = outer
        body.node = self.add(ir.Function(scope, span))
        self._scopes[scope] = Scope(
            name, outer.scope, role, body.node, None, body.parameters, result, stores
        )
        outer.methods.append(scope)
        self._resolve_function(body)

    @contextmanager
    def class_body(self, header: ir.Class) -> Iterator[Body]:
        outer = self.body
        body = self.body = Body("class", outer.scope, outer)
        yield body
        self.body = outer
        members, fields = tuple(body.values.items()), tuple(body.fields)
        body.node = self.add(header._replace(members=members, fields=fields))
        for scope in body.methods:
            self._scopes[scope] = self._scopes[scope]._replace(owner=body.node)

    def _result(self, body: Body, span: Span) -> NodeId:
        if body.yields:
            return self.add(ir.Sequence(tuple(body.yields), False, span))
        if body.reachable and body.returns:
            body.returns.append(self.guarded(self.add(ir.Constant(None))))
        if not body.returns:  # Unknown, not None: it is often a stub that others override.
            return self.add(ir.Opaque())
        result = self.either(body.returns)
        if body.annotation is None:
            return result
        return self.add(ir.Binding("", result, body.annotation, span))

    def _stores(self, body: Body) -> dict[str, NodeId]:
        if not any(name.startswith(_FIELD) for name in body.history):
            return {}
        ends = [*body.exits, self.snapshot()] if body.reachable or not body.exits else body.exits
        fields = [
            end._replace(values={k: v for k, v in end.values.items() if k.startswith(_FIELD)})
            for end in ends
        ]
        final = self._merged(fields, None)
        return {
            name[1:]: final[name] if name in final else self.either(values)
            for name, values in body.history.items()
            if name.startswith(_FIELD)
        }

    # Resolution

    def _lookup(self, name: str, body: Body) -> NodeId | None:
        found = body.values.get(name)
        return self._value_on_entry(name, body, len(body.loops)) if found is None else found

    def _value_on_entry(self, name: str, body: Body, depth: int) -> NodeId | None:
        """What a name held when the innermost of `depth` loops, or the class body, began."""
        if depth == 0:
            return self._lookup(name, body.outer) if body.kind == "class" and body.outer else None
        loop = body.loops[depth - 1]
        if name not in loop.headers:
            entry = loop.before.get(name)
            if entry is None and (entry := self._value_on_entry(name, body, depth - 1)) is None:
                return None
            loop.headers[name] = self.add(ir.Loop(entry, ()))
            self._scope_of[-1] = body.scope
        return loop.headers[name]

    def _incoming(self, name: str, values: dict[str, NodeId]) -> NodeId | None:
        """What a name holds on a path that may not have assigned it."""
        body = self.body
        found = values.get(name)
        if found is None:
            found = self._value_on_entry(name, body, len(body.loops))
        if found is not None:
            return found
        if name.startswith(_FIELD) and body.receiver is not None:
            return self.add(ir.Attribute(body.receiver, name[1:], NOWHERE))
        is_local = body.kind != "top" and name in body.bound and name not in body.nonlocals
        if is_local and body.loops and name not in body.declared:
            # It is unassigned on the first iteration, but later ones see the previous one's value.
            return body.loops[-1].headers.setdefault(name, self.add(ir.Loop(self.either([]), ())))
        return None if is_local or name in body.declared else self._unresolved_read(name, NOWHERE)

    def _merged(self, states: Sequence[PathState], guard: NodeId | None) -> dict[str, NodeId]:
        merged = {}
        for name in dict.fromkeys(name for state in states for name in state.values):
            distinct = {state.values.get(name) for state in states}
            if len(distinct) == 1:
                merged[name] = states[0].values[name]
                continue
            options = []
            for state in states:
                if (value := self._incoming(name, state.values)) is not None:
                    if state.guard is not None and state.guard != guard:
                        value = self.add(ir.Guarded(state.guard, value))
                    options.append(value)
            merged[name] = self.either(list(dict.fromkeys(options)))
        return merged

    def _close_loop(self, header: NodeId, left: Sequence[NodeId]) -> None:
        carried = (option for value in left for option in alternatives(self.nodes, value))
        loop = self.nodes[header]
        assert isinstance(loop, ir.Loop)
        others = tuple(option for option in dict.fromkeys(carried) if option != header)
        self.nodes[header] = loop._replace(carried=others)

    def _depends_on_parameter(self, test: NodeId) -> bool:
        node = self.nodes[test]
        if isinstance(node, ir.Operation):
            return any(map(self._depends_on_parameter, node.operands))
        if isinstance(node, ir.Attribute):
            return self.is_receiver(node.base)
        # `text.startswith(…)`, where a parameter may be part of the text.
        if isinstance(node, ir.Call):
            return getattr(self.nodes[node.callee], "name", "") in ("startswith", "endswith")
        return isinstance(node, ir.Local) and any(
            isinstance(self.nodes[source], ir.Parameter)
            for source in alternatives(self.nodes, test, to_origin=True)
        )

    def _enclosing(self, body: Body) -> Body:
        while body.kind == "class" and body.outer:
            body = body.outer
        return body

    def _unresolved_read(self, name: str, span: Span) -> NodeId:
        node = self.add(ir.Opaque(span))
        body = self._enclosing(self.body)
        body.unresolved.append(_Unresolved(node, name, bool(body.loops)))
        return node

    def _resolve_function(self, body: Body) -> None:
        assert body.outer is not None
        outer = self._enclosing(body.outer)
        local = body.bound - body.nonlocals
        for read in body.unresolved:
            if read.name in local:
                self._resolve_local(read, body)
            else:
                held = None if outer.kind == "top" else self._lookup(read.name, outer)
                outer.unresolved.append(read._replace(captured=True, at_capture=held))
        for name, values in body.history.items():
            if name not in local and not name.startswith(_FIELD):
                (self._rebinds if outer.kind == "top" else outer.history)[name].extend(values)

    def _resolve_local(self, read: _Unresolved, body: Body) -> None:
        values = body.history[read.name]
        if read.at_capture is not None:
            values = [read.at_capture, *(value for value in values if value > read.node)]
            values += (
                value for value in body.nested_writes.get(read.name, ()) if value < read.node
            )
        target = (
            values[0] if len(values) == 1 else self._add_in_scope_of(read, ir.Either(tuple(values)))
        )
        self.nodes[read.node] = ir.Local(read.name, target, self.nodes[read.node].span)

    def _resolve_global(self, read: _Unresolved, top: Body) -> None:
        span = self.nodes[read.node].span
        node: Node = ir.Global(read.name, read.captured, span)
        if read.in_loop and not read.captured and read.name in top.history:
            node = ir.Loop(self._add_in_scope_of(read, node), tuple(top.history[read.name]), span)
        self.nodes[read.node] = node

    def _add_in_scope_of(self, read: _Unresolved, node: Node) -> NodeId:
        added = self.add(node)
        self._scope_of[added] = self._scope_of[read.node]
        return added
