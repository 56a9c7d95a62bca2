"""Who may change a container or an object, by whichever way they have come to hold it.

    REQUIRED = ["A"]
    names = REQUIRED            # followed
    names.append("B")           # a store, made through an alias
    print(len(names))           # known to change nothing
    vendor.tidy(names)          # not known: an escape

The evaluator already sees a variable's own changes, in their order. They matter here only if they
are made after the value was shared, or in a function that may run at any time.
"""

from typing import Literal, NamedTuple

from portlint.analysis.flow.paths import Passing
from portlint.analysis.flow.query import ALIASED, Flow, FlowStep, Outcome, Point
from portlint.analysis.flow.resolver import CallStack, FunctionTarget, Resolver
from portlint.analysis.flow.uses import ONLY_READ, calls_of
from portlint.analysis.index.program import Code, File, Place
from portlint.analysis.limits import Limits
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives
from portlint.ir.outline import COMPUTED

Shape = Literal["list", "mapping", "object", "tree"]
"""A tree is parsed data. Its inner containers stand nowhere in the source, so all count as one."""

_BIND_THIS = (".apply", ".bind", ".call")
_SHARES_IT = frozenset({"argument", "default", "entry", "member"})


class Store(NamedTuple):
    code: Code
    node: NodeId
    stack: CallStack
    is_own: bool = False
    """The evaluator sees it too, wherever the same variable is read afterwards."""
    sets_attributes: bool = False
    """Its keys are an object's attributes: it is made in JavaScript, or in a `__dict__`."""

    @property
    def ir_node(self) -> ir.Changed:
        node = self.code.nodes[self.node]
        assert type(node) is ir.Changed
        return node


class Changes(NamedTuple):
    stores: tuple[Store, ...] = ()
    escape: Place | None = None
    """A use past which it may be changed unseen."""
    is_lost: bool = False
    """It was not followed everywhere, though that may not count as an escape."""


def changes_to_node(resolver: Resolver, origin: Place, shape: Shape) -> Changes:
    """To what a display or a call makes."""
    units = Limits.object_flow_units if shape == "object" else Limits.flow_units
    flow = Flow(resolver, Point(*origin), units=units, changes_only=shape != "tree")
    return _Search(resolver, flow, shape, origin).run()


def changes_to_instances(resolver: Resolver, cls: Place, is_exact: bool) -> Changes:
    """Those made by way of `self`; unless `is_exact`, also those to any instance that is made."""
    flow = Flow(resolver, units=Limits.object_flow_units, changes_only=True)
    outcome = flow.add_instances(cls, is_exact=is_exact)
    return _Search(resolver, flow, "object").run(outcome)


def changes_to_module(resolver: Resolver, file: File) -> Changes:
    flow = Flow(resolver, units=Limits.object_flow_units, changes_only=True)
    outcome = flow.add_module(file)
    return _Search(resolver, flow, "object").run(outcome)


class _Search:
    def __init__(
        self, resolver: Resolver, flow: Flow, shape: Shape, origin: Place | None = None
    ) -> None:
        self._resolver = resolver
        self._flow = flow
        self._shape = shape
        self._origin = origin
        self._stores: dict[Store, None] = {}
        self._escape: Place | None = None
        self._is_lost = False
        self._shared_at: list[tuple[int, NodeId]] = []
        """The places, in the order of its file, where its own variable hands it to another."""
        self._first_names: set[str] = set()
        self._is_kept = False
        self._returns: list[FlowStep] = []

    def run(self, start: Outcome = Outcome.FOLLOWED) -> Changes:
        self._is_lost = start is Outcome.OVER_BUDGET
        self._walk()
        if self._is_kept and self._returns:
            for step in self._returns:
                self._follow(step)
            self._walk()
        stores = (each._replace(is_own=self._is_seen(each)) for each in self._stores)
        return Changes(tuple(stores), self._escape, self._is_lost)

    def _walk(self) -> None:
        steps_left = Limits.flow_steps_after_escape
        for step in self._flow:
            use, point = step
            if self._escape and not (steps_left := steps_left - 1):
                return  # The unknown for the escape covers the stores that are left.
            self._is_kept |= self._outlives_the_call(step)
            if use.kind == "changed" and not point.path:
                is_own = point.variable != ALIASED
                if getattr(point.code.nodes[use.user], "change", "") != "in_context_manager":
                    sets_attributes = point.code.file.language.keys_are_attributes
                    self._stores[
                        Store(point.code, use.user, point.stack, is_own, sets_attributes)
                    ] = None
            elif self._is_fresh_result(step):
                self._returns.append(step)
            else:
                self._follow(step)

    def _follow(self, step: FlowStep) -> None:
        use, point = step
        outcome = self._flow.follow(step)
        is_followed = outcome < Outcome.STOPPED
        is_shared = (is_followed and use.kind in _SHARES_IT) or self._is_renamed(step)
        if use.kind == "bound" and not point.variable and use.name:
            self._first_names.add(use.name)
            is_shared |= len(self._first_names) > 1  # `a = b = []`
        if is_shared and point.variable != ALIASED:
            self._shared_at.append((point.code.id[1], use.user))
        if is_followed:
            return
        if outcome is Outcome.STOPPED and (
            self._goes_on_as_itself(step) or self._is_harmless(step)
        ):
            return
        # Unsound: an attribute of that name on an unknown object is seldom this value. Its stores
        # are counted, but to count its escapes would make most common names unknown.
        if point.is_certain:
            self._is_lost = True
            if self._shape != "object" or self._may_set_attributes(step):
                self._escape = self._escape or (point.code, use.user)

    def _may_set_attributes(self, step: FlowStep) -> bool:
        """Whether the object goes to an unknown callback, or a standard function such as `map`.

        Unsound: a third party's code is taken not to assign the project's attributes, and the
        project's own stores are found by name. Otherwise no object that a framework holds
        would be known.
        """
        use, point = step
        nodes = point.code.nodes
        is_given = use.kind == "argument" and not point.path
        targets = self._resolver.targets(point.code, use.user, point.stack) if is_given else ()
        names = [each for each in targets if isinstance(each, str)]
        callees = alternatives(nodes, getattr(nodes[use.user], "callee", use.user))
        is_called_back = "" in names and all(type(nodes[each]) is ir.Parameter for each in callees)
        return is_called_back or any(
            n in _BIND_THIS or self._resolver.is_standard(point.code, n) for n in names
        )

    def _goes_on_as_itself(self, step: FlowStep) -> bool:
        """A copy of an object counts as the object, and a part of a tree as the tree."""
        use, point = step
        code, later = point.code, list[NodeId]()
        if self._shape == "object" and use.kind == "argument":
            targets = self._resolver.targets(code, use.user, point.stack)
            passings = {self._resolver.passing(code, t) for t in targets if isinstance(t, str)}
            later += [use.user] * (passings == {Passing.COPY})
        elif self._shape == "tree" and use.kind in ("indexed", "iterated", "receiver"):
            calls = list(calls_of(code, use.user))
            is_a_view = self._resolver.passing(code, f".{use.name}") not in (None, Passing.NOTHING)
            later += calls if calls and is_a_view else [use.user] * (not calls)
        for node in () if point.path else later:
            self._flow.add(point.at(node))
        return bool(later) and not point.path

    def _is_harmless(self, step: FlowStep) -> bool:
        use, point = step
        code, language = point.code, point.code.file.language
        if use.kind in ONLY_READ:
            return not point.path or use.kind in ("compared", "searched", "key", "text")
        if use.kind == "operand":
            return (
                use.name in ("repr", "other", "negate", "/", "|", "-", "slice") and not point.path
            )
        if use.kind == "argument":
            targets = self._resolver.targets(code, use.user, point.stack)
            # In `f([…])` nothing else has the list, so nothing can see a change to it.
            is_only_use = (code, point.node) == self._origin and use.operand == point.node
            is_unshared = is_only_use and type(code.nodes[point.node]) is not ir.Call
            return is_unshared or all(self._only_reads(step, each) for each in targets)
        if use.kind != "receiver" or point.path:
            return False
        if use.name == "__dict__":
            return self._follow_attributes(step)
        if self._shape == "object" or (self._shape == "mapping" and language.keys_are_attributes):
            return True  # Its own methods are followed from their `self`.
        calls = list(calls_of(code, use.user))
        if calls and use.name in language.container_changers:
            if self._resolver.passing(code, f".{use.name}") is Passing.ITSELF:
                for call in calls:  # `map.set(…).set(…)`
                    self._flow.add(point.at(call))
            return any(type(code.nodes[u]) is ir.Changed for u in code.graph.users[use.operand])
        is_listed = self._resolver.passing(code, f".{use.name}") is not None
        return (is_listed or self._shape == "tree") and use.name not in language.container_changers

    def _only_reads(self, step: FlowStep, target: object) -> bool:
        point = step.point
        if not isinstance(target, str):
            return type(target) is FunctionTarget
        if target == "vars" and not point.path:
            return self._follow_attributes(step)
        passing = self._resolver.passing(point.code, target)
        return passing is Passing.NOTHING or (passing is not None and not point.path)

    def _follow_attributes(self, step: FlowStep) -> bool:
        """`vars(x)` and `x.__dict__` give a mapping whose stores set the object's attributes."""
        code, user = step.point.code, step.use.user
        if COMPUTED in code.graph.scopes[code.scope_of[user]].stores:
            return True  # A method's change to its own `__dict__` is among the stores of its scope.
        flow = Flow(
            self._resolver, step.point.at(user), units=Limits.object_flow_units, changes_only=True
        )
        inner = (
            _Search(self._resolver, flow, "mapping").run() if self._shape == "object" else Changes()
        )
        self._stores.update((each._replace(sets_attributes=True), None) for each in inner.stores)
        self._escape = self._escape or inner.escape
        return True

    def _is_renamed(self, step: FlowStep) -> bool:
        return step.use.kind == "bound" and step.point.variable not in ("", step.use.name)

    def _is_fresh_result(self, step: FlowStep) -> bool:
        """A new container that its function returns is followed from each call, on its own."""
        use, point = step
        if self._shape == "object" or not self._origin or point.path or point.stack:
            return False
        code, node = self._origin
        scope = code.graph.scopes[code.scope_of[node]]
        is_own = use.kind in ("returned", "supplied") and (point.code, use.user) == (
            code,
            scope.definition,
        )
        return is_own and scope.role != "property" and not code.is_decorated(use.user)

    def _outlives_the_call(self, step: FlowStep) -> bool:
        use, code = step.use, step.point.code
        if use.kind == "bound":
            return getattr(
                code.nodes[use.user], "is_field", False
            ) or use.user in code.graph.rebinds.get(use.name, ())
        return use.kind in ("entry", "member") and type(code.nodes[use.user]) is ir.Changed

    def _is_seen(self, store: Store) -> bool:
        """Whether every reader of the value gets this store from the evaluator."""
        if self._origin is None:
            return False
        code, node = self._origin
        scope = code.scope_of[node]
        if store.code is code and store.code.scope_of[store.node] == scope:
            is_same_run = True
        else:
            is_same_run = scope == TOP == store.code.scope_of[store.node]
        place = (store.code.id[1], store.node)
        return store.is_own and is_same_run and all(place < each for each in self._shared_at)
