"""Follows a value forward through names, containers, attributes, arguments and results.

A client iterates over the uses, looks at each, and asks the flow to follow it:

    flow = Flow(resolver, Point(code, node))
    for step in flow:
        if flow.follow(step) is Outcome.STOPPED:
            ...  # A library has it, or one of its methods is called. The client judges that.

Only the uses that are listed here are followed. Any other stops, and so does a spent budget, so a
shape that nobody thought of is an escape and never a use that went unseen.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from portlint.analysis.flow.paths import ELEMENT, RESULT, Key, Passing, Path, passed
from portlint.analysis.flow.readers import BudgetSpent, Reader, Readers, UnitBudget
from portlint.analysis.flow.resolver import (
    CallStack,
    EnteredCall,
    FunctionTarget,
    Owner,
    RecordTarget,
    Resolver,
)
from portlint.analysis.flow.uses import Kind, NodeUse, calls_of, literal_at, uses_of
from portlint.analysis.index.program import Code, File, Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Class,
    Collection,
    Function,
    Instance,
    Module,
    Table,
    is_none,
)
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import arguments_of
from portlint.ir.outline import COMPUTED

ALIASED = "another name"
"""In place of a variable's name, once the value has left the first variable that held it."""


class Point(NamedTuple):
    """A node that holds the value."""

    code: Code
    node: NodeId
    path: Path = ()
    stack: CallStack = ()
    variable: str = ""
    """The one variable that has held the value so far; empty before any, or else `ALIASED`."""
    is_certain: bool = True
    """False once it was found only by an attribute's name, on an object that is not known."""

    def at(self, node: NodeId, path: Path | None = None) -> "Point":
        """Another node of the same unit, which has the value by some other way than a variable."""
        return Point(
            self.code,
            node,
            self.path if path is None else path,
            self.stack,
            ALIASED,
            self.is_certain,
        )


class FlowStep(NamedTuple):
    use: NodeUse
    point: Point


class Outcome(IntEnum):
    """What came of following a use. Of several, the highest is given."""

    FOLLOWED = 0
    """Whatever happens to the value next is among the flow's later steps."""
    UNREAD = 1
    """It is given a name that nothing in the project reads."""
    STOPPED = 2
    """The flow cannot see what this use does with it."""
    OVER_BUDGET = 3
    """To follow it would take more units than the flow may read."""


class Flow:
    def __init__(
        self,
        resolver: Resolver,
        *starts: Point,
        units: int,
        changes_only: bool = False,
        follows_holders: bool = False,
    ) -> None:
        """It reads at most so many `units`. `changes_only` leaves out mere look-ups of a member.

        A field's readers are found by its name. `follows_holders` also follows the objects that
        have the field, since other code may read all their fields at once.
        """
        self._follows_holders = follows_holders
        self._resolver = resolver
        self._budget = UnitBudget(units)
        self._all_readers = Readers(resolver, self._budget, changes_only=False)
        self._readers = Readers(resolver, self._budget, changes_only=changes_only)
        self._certain: deque[Point] = deque()
        self._doubtful: deque[Point] = deque()
        self._unpacked: deque[FlowStep] = deque()
        """The members that `*` or `**` has made arguments of."""
        self._seen: set[object] = set()
        for start in starts:
            self.add(start)

    def __iter__(self) -> Iterator[FlowStep]:
        """Certain uses come first. If the budget runs out, the last use has the kind `escaped`."""
        for count, step in enumerate(self._steps()):
            self._resolver.program.work.left -= 1
            is_spent = count >= Limits.flow_steps
            if is_spent or len(step.point.path) > Limits.flow_depth:
                step = FlowStep(step.use._replace(kind="escaped"), step.point)
            yield step
            if is_spent:
                return

    def _steps(self) -> Iterator[FlowStep]:
        while self._certain or self._doubtful:
            point = (self._certain or self._doubtful).popleft()
            for use in self._resolver.uses_of(point.code, point.node):
                key = (use.kind, use.user, use.operand, point.code, *point[2:])
                if use.kind not in ("defaulted", "fallback") and key not in self._seen:
                    self._seen.add(key)
                    yield FlowStep(use, point)
                while self._unpacked:
                    yield self._unpacked.popleft()

    def add(self, point: Point) -> Outcome:
        if point not in self._seen and point._replace(is_certain=True) not in self._seen:
            self._seen.add(point)
            (self._certain if point.is_certain else self._doubtful).append(point)
        return Outcome.FOLLOWED

    @property
    def points(self) -> list[Point]:
        """All that were reached so far, even those whose value nothing goes on to use."""
        return [each for each in self._seen if type(each) is Point]

    def follow(self, step: FlowStep) -> Outcome:
        rule = _RULES.get(step.use.kind)
        try:
            return rule(self, *step) if rule else Outcome.STOPPED
        except BudgetSpent:
            return Outcome.OVER_BUDGET

    def add_instances(self, cls: Place, path: Path = (), is_exact: bool = False) -> Outcome:
        """The receivers of the class's methods; unless `is_exact`, every construction of it too."""
        family = self._resolver.ancestors(cls)
        start = Point(*cls, (RESULT, *path), variable=ALIASED)
        try:
            self._add_readers(self._readers_for(path).receivers(family, "self"), start, path)
            if not is_exact:
                self._add_readers(self._all_readers.receivers(family, "cls"), start, start.path)
                self.add(start)
        except BudgetSpent:
            return Outcome.OVER_BUDGET
        return Outcome.FOLLOWED

    def add_module(self, file: File) -> Outcome:
        """Each node that holds the module as an object."""
        try:
            for code, node, _ in self._readers.of_module(file):
                self.add(Point(code, node, variable=ALIASED))
        except BudgetSpent:
            return Outcome.OVER_BUDGET
        return Outcome.FOLLOWED

    def add_attribute(self, name: str, point: Point) -> Outcome:
        """Each read of an attribute of this name, on any object."""
        try:
            return self._in_attribute(name, None, point)
        except BudgetSpent:
            return Outcome.OVER_BUDGET

    def add_lookups(self, point: Point) -> Outcome:
        """Each look-up, in anything, of the innermost key under which the point has the value."""
        named = [i for i, key in enumerate(point.path) if key.name and key.kind != "element"]
        if not named:
            return Outcome.UNREAD
        name, path = point.path[named[-1]].name, point.path[named[-1] + 1 :]
        try:
            found = (*self._all_readers.of_attribute(name, None), *self._all_readers.of_key(name))
        except BudgetSpent:
            return Outcome.OVER_BUDGET
        return self._add_readers(found, point, path)

    def _readers_for(self, path: Path) -> Readers:
        return self._all_readers if path else self._readers

    def _add_readers(
        self, readers: Iterable[Reader], point: Point, path: Path, variable: str = ALIASED
    ) -> Outcome:
        outcome = Outcome.UNREAD
        for code, node, is_certain in readers:
            outcome = self.add(
                Point(code, node, path, (), variable, is_certain and point.is_certain)
            )
        return outcome

    # Names

    def _bound(self, use: NodeUse, point: Point) -> Outcome:
        code, name, binding = point.code, use.name, use.user
        is_first = name == "" or point.variable in ("", name)
        point = point._replace(variable=(name or point.variable) if is_first else ALIASED)
        self.add(point._replace(node=binding))
        scope_id = code.scope_of[binding]
        is_member = binding in code.class_members or (
            scope_id == TOP and code.unit.owner is not None
        )
        if name and (is_member or getattr(code.nodes[binding], "is_field", False)):
            cls = self._resolver.class_of(code, binding)
            outcome = self._in_attribute(name, cls, point)
            if self._follows_holders and cls and RESULT not in point.path[:1]:
                path = (_field(code, name), *point.path)
                self.add(Point(*cls, path, variable=ALIASED))
                outcome = max(outcome, self.add_instances(cls, path))
        elif name and (scope_id == TOP or binding in code.graph.rebinds.get(name, ())):
            outcome = self._in_module(code.file, name, point)
        else:
            return Outcome.FOLLOWED
        is_read_here = outcome is Outcome.UNREAD and code.graph.users[binding]
        return Outcome.FOLLOWED if is_read_here else outcome

    def _in_attribute(self, name: str, owner: Owner | None, point: Point) -> Outcome:
        readers = self._readers_for(point.path).of_attribute(name, owner)
        return self._add_readers(readers, point, point.path)

    def _in_module(self, file: File, name: str, point: Point) -> Outcome:
        readers, path = self._readers_for(point.path), point.path
        outcomes = [self._add_readers(readers.of_variable(file, name), point, path, point.variable)]
        for word in file.language.namespaces:  # `globals()[name]`
            for code, node, _ in self._all_readers.of_variable(file, word):
                calls = (Reader(code, call) for call in calls_of(code, node))
                self._add_readers(calls, point, (Key("key", name), *path))
        exported = file.language.exported_as(name)
        if exported is not None and not file.language.keys_are_attributes:
            outcomes.append(self._add_readers(readers.of_export(file, exported), point, path))
        elif exported is not None:
            whole = (Key("key", exported), *path) if exported else path
            for reader, member in readers.imports_of(file):
                is_whole = member is None or (member == "default" and not exported)
                held = whole if is_whole else passed(whole, Passing.MEMBER, member or "")
                if held is not None:
                    outcomes.append(self._add_readers([reader], point, held))
        return min(outcomes)

    # Into containers and objects

    def _stored(self, use: NodeUse, point: Point) -> Outcome:
        """It is an element or a key of a container, or lies under a key or an attribute."""
        node = point.code.nodes[use.user]
        if type(node) is ir.Item or getattr(node, "change", "") == "remove_or_reorder":
            return Outcome.STOPPED  # It is only looked up.
        key = Key("key", use.name) if use.kind == "entry" else ELEMENT
        if getattr(node, "change", "") == "attribute":
            key = _field(point.code, use.name)
        if type(node) is ir.Sequence and node.sealed:
            key = Key("element", str(node.items.index(use.operand)))
        return self._in_holder(use.user, (key, *point.path), point)

    def _in_holder(self, user: NodeId, path: Path, point: Point) -> Outcome:
        """`user` is a display that holds the value at that path, or a store that puts it there."""
        self.add(point.at(user, path))
        store = point.code.nodes[user]
        if type(store) is not ir.Changed:
            return Outcome.FOLLOWED
        name = path[0].name if store.change == "attribute" and path[0].name.isidentifier() else ""
        inner, outcomes = point.at(user, path[1:]), [Outcome.FOLLOWED]
        for holder in self._resolver.values(point.code, store.base, point.stack) or UNKNOWN:
            if isinstance(holder, (Table, Collection)) and holder.origins:
                for frame, node in (each[:2] for each in holder.origins):
                    stack = point.stack if frame.code is point.code else ()
                    self.add(Point(frame.code, node, path, stack, ALIASED, point.is_certain))
            elif name and isinstance(holder, (Instance, Class)):
                cls = holder.cls if isinstance(holder, Instance) else holder
                outcomes.append(self._in_attribute(name, cls.place, inner))
            elif name and type(holder) is Module and holder.path in self._resolver.program.files:
                file = self._resolver.program.files[holder.path]
                outcomes.append(self._in_module(file, name, inner))
            elif not (is_none(holder) or self._is_own_method(holder, store)):
                outcomes.append(Outcome.STOPPED)
                if name:
                    self._in_attribute(name, None, inner)
        return max(outcomes)

    def _is_own_method(self, holder: object, store: ir.Changed) -> bool:
        """`registry.add(x)` on the project's own object is a call, and is followed as one."""
        return type(holder) in (Instance, Class, Module) and store.change not in (
            "attribute",
            "item",
        )

    # Out of them

    def _member(self, use: NodeUse, point: Point) -> Outcome:
        """It is indexed or iterated over."""
        if not point.path or point.path[0].kind in ("result", "field"):
            return Outcome.STOPPED
        first = point.path[0]
        if first.matches(use.name) if use.kind == "indexed" else first.kind == "element":
            self.add(point.at(use.user, point.path[1:]))
        return Outcome.FOLLOWED

    def _receiver(self, use: NodeUse, point: Point) -> Outcome:
        code, path = point.code, point.path
        if not path or path[0].kind == "result":
            return Outcome.STOPPED
        if path[0].kind == "field":
            if use.name in code.file.language.all_fields:
                return Outcome.STOPPED
            is_read = path[0].name in (use.name, COMPUTED)
            return self.add(point.at(use.user, path[1:])) if is_read else Outcome.FOLLOWED
        if path[0].kind == "key" and code.file.language.keys_are_attributes:
            return self._member(use._replace(kind="indexed"), point)
        calls = list(calls_of(code, use.user))
        passing = self._resolver.passing(code, f".{use.name}")
        if use.name in code.file.language.container_changers:
            passing = passing or Passing.NOTHING  # It changes the holder, and not the value.
        if passing is None or not (calls or passing is Passing.NOTHING):
            return Outcome.STOPPED
        for call in calls:
            key = literal_at(
                code.nodes, next(iter(getattr(code.nodes[call], "arguments", ())), None)
            )
            if self._passed(call, passing, point, key) is Outcome.STOPPED:
                return Outcome.STOPPED
        return Outcome.FOLLOWED

    def _passed(self, node: NodeId, passing: Passing, point: Point, key: str = "") -> Outcome:
        if passing is Passing.MAPPED:
            return Outcome.STOPPED
        path = passed(point.path, passing, key)
        return Outcome.FOLLOWED if path is None else self.add(point.at(node, path))

    def _spread(self, use: NodeUse, point: Point) -> Outcome:
        """Its members are copied into a display, a store or a call's arguments."""
        code, path = point.code, passed(point.path, Passing.COPY)
        if path is None:
            return Outcome.STOPPED
        if type(code.nodes[use.user]) is ir.Changed:
            return self._in_holder(use.user, path, point)
        for later in uses_of(code, use.user):
            call = code.nodes[later.user]
            if type(call) is not ir.Call:
                self.add(point.at(later.user, path))
            elif (path[0].kind == "element") == (use.user in call.arguments):
                # Which argument the value becomes is for the client to see, as with any other.
                unpacked = later._replace(name=path[0].name if path[0].kind == "key" else "")
                self._unpacked.append(FlowStep(unpacked, point.at(use.user, path[1:])))
        return Outcome.FOLLOWED

    def _operand(self, use: NodeUse, point: Point) -> Outcome:
        code, node = point.code, point.code.nodes[use.user]
        users = map(code.nodes.__getitem__, code.graph.users[use.operand])
        if any(type(each) is ir.Changed and each.span == node.span for each in users):
            return self.add(point._replace(node=use.user))  # `xs += more` leaves it the same list.
        passing = _OPERATORS.get(use.name)
        if passing is None or not (point.path or passing in (Passing.ITSELF, Passing.NOTHING)):
            return Outcome.STOPPED
        return self._passed(use.user, passing, point)

    # Calls

    def _argument(self, use: NodeUse, point: Point) -> Outcome:
        code, outcomes = point.code, [Outcome.FOLLOWED]
        call = code.nodes[use.user]
        assert type(call) is ir.Call
        for target in self._resolver.targets(code, use.user, point.stack):
            if type(target) is FunctionTarget:
                outcomes.append(self._entered(target, call, use, point))
            elif type(target) is RecordTarget:
                position = _position(code, call, use)
                names = [use.name] if use.name else target.fields[position or 0 :]
                for name in names if position is None else names[:1]:
                    outcomes.append(self._in_record(target.cls, name, use.user, point))
            else:
                assert isinstance(target, str)
                outcomes.append(self._given_to_library(target, call, use, point))
        if Outcome.STOPPED in outcomes and RESULT not in point.path:
            self._given_to_callbacks(call, use, point)
        return max(outcomes)

    def _in_record(self, cls: Place, field: str, call: NodeId, point: Point) -> Outcome:
        """If the record itself is followed, another object's field of that name does not count."""
        if not self._follows_holders:
            return self._in_attribute(field, cls, point)
        path = (_field(point.code, field), *point.path)
        self.add(point.at(call, path))
        return self.add_instances(cls, path, is_exact=True)

    def _given_to_callbacks(self, call: ir.Call, use: NodeUse, point: Point) -> None:
        """`Thread(target=work, args=(job,))`: a function that goes with it may be passed it."""
        code = point.code
        others = [each for each in arguments_of(call) if each != use.operand]
        if type(method := code.nodes[call.callee]) is ir.Attribute:
            others.append(method.base)  # `work.bind(null, job)`
        named = (each for each in others if type(code.nodes[each]) in _MAY_BE_A_FUNCTION)
        for atom in (a for each in named for a in self._resolver.values(code, each, point.stack)):
            if type(atom) is Function:
                callee, definition = atom.place
                scope = callee.graph.scopes[getattr(callee.nodes[definition], "scope", TOP)]
                for parameter in scope.parameters[atom.receiver is not None :]:
                    self.add(
                        Point(callee, parameter, point.path[1:], (), ALIASED, point.is_certain)
                    )

    def _entered(
        self, target: FunctionTarget, call: ir.Call, use: NodeUse, point: Point
    ) -> Outcome:
        code, definition = target.function
        self._budget.spend([code.id])
        stack = (*point.stack, EnteredCall(point.code, use.user, target.function))
        is_recursive = any(each.function == target.function for each in point.stack)
        if is_recursive or len(stack) > Limits.flow_calls:
            stack = ()
        position = _position(point.code, call, use)
        is_positional = use.operand in call.arguments
        outcome = Outcome.UNREAD
        for node_id in code.graph.mentions.get(code.file.language.all_arguments, ()):
            self.add(Point(code, node_id, (ELEMENT, *point.path), (), ALIASED, point.is_certain))
        parameters = code.graph.scopes[getattr(code.nodes[definition], "scope", TOP)].parameters
        for index, node_id in enumerate(parameters):
            parameter, path = code.nodes[node_id], point.path
            assert type(parameter) is ir.Parameter
            if is_positional:
                wanted = index if position is None else position + target.bound
                fits = index >= target.bound and index == wanted and parameter.style in _BY_POSITION
                if parameter.style == "rest" and wanted >= index:
                    fits, path = True, (ELEMENT, *path)
            else:
                fits = use.name in ("", parameter.name) and parameter.style in ("either", "keyword")
                if parameter.style == "keywords" and not (use.name and outcome is Outcome.FOLLOWED):
                    fits, path = True, (Key("key", use.name), *path)
            if fits:
                outcome = self.add(Point(code, node_id, path, stack, ALIASED, point.is_certain))
        return Outcome.FOLLOWED

    def _given_to_library(self, name: str, call: ir.Call, use: NodeUse, point: Point) -> Outcome:
        code, language = point.code, point.code.file.language
        owner, _, method = name.rpartition(".")
        # `dict.update(a, b)` is spelled like a store, but is a function that changes an argument.
        is_a_changer = method in language.container_changers and (not owner or "()" in owner)
        if is_a_changer and _is_lowered_as_a_store(code, call):
            if name == ".setdefault":
                self.add(point.at(use.user))
            return Outcome.FOLLOWED  # The store is a use of its own.
        passing = self._resolver.passing(code, name)
        if name.startswith("."):
            if passing is Passing.MEMBER and call.arguments[1:2] == (use.operand,):
                return self.add(point.at(use.user))  # The default of `table.get(key, default)`.
            return (
                self._passed(use.user, passing, point)
                if passing is Passing.COPY
                else Outcome.STOPPED
            )
        if passing is Passing.MAPPING and use.operand not in call.arguments:
            return self.add(point.at(use.user, (Key("key", use.name), *point.path)))
        if passing is Passing.MEMBER and len(call.arguments) > 1:
            self.add(point.at(use.user))  # `max(a, b)`, or the default of `next`.
        if passing is Passing.SUPPLIED and use.name in (
            "",
            "default",
            "default_factory",
            "factory",
        ):
            return self._passed(use.user, passing, point)
        is_data = bool(point.path) and RESULT not in point.path
        if passing is Passing.ITSELF or (passing not in (None, Passing.NOTHING) and is_data):
            assert passing
            return self._passed(use.user, passing, point) if not use.name else Outcome.STOPPED
        return Outcome.STOPPED

    def _called(self, use: NodeUse, point: Point) -> Outcome:
        if point.path[:1] != (RESULT,):
            # A class that has the value as a field is followed to its instances as well.
            is_a_class = (
                self._follows_holders and point.path[:1] and point.path[0].kind != "element"
            )
            return Outcome.FOLLOWED if is_a_class else Outcome.STOPPED
        return self.add(point.at(use.user, point.path[1:]))

    def _returned(self, use: NodeUse, point: Point) -> Outcome:
        code, definition = point.code, use.user
        scope = code.graph.scopes[getattr(code.nodes[definition], "scope", TOP)]
        paths = [point.path]
        if point.path[:1] == (ELEMENT,) and code.is_decorated(definition):
            paths.append(point.path[1:])  # `@contextmanager` hands `with` what is yielded.
        for path in paths:
            if point.stack and point.stack[-1].function == (code, definition):
                caller = point.stack[-1]
                self.add(
                    Point(
                        caller.code, caller.call, path, point.stack[:-1], ALIASED, point.is_certain
                    )
                )
            elif code.file.language.is_special(scope.name):
                return Outcome.STOPPED  # The language calls it where no word shows that.
            else:
                self.add(
                    point.at(definition, path if scope.role == "property" else (RESULT, *path))
                )
        return Outcome.FOLLOWED

    def _base(self, use: NodeUse, point: Point) -> Outcome:
        """A subclass has the class's fields, and makes instances of it too."""
        return self.add(point.at(use.user)) if point.path else Outcome.FOLLOWED


def _field(code: Code, name: str) -> Key:
    return Key("key" if code.file.language.keys_are_attributes else "field", name)


def _position(code: Code, call: ir.Call, use: NodeUse) -> int | None:
    """Of a positional argument. None for a keyword, and where `*args` leaves it unknown."""
    if use.operand not in call.arguments:
        return None
    earlier = call.arguments[: call.arguments.index(use.operand) + 1]
    return (
        None if any(type(code.nodes[each]) is ir.Spread for each in earlier) else len(earlier) - 1
    )


def _is_lowered_as_a_store(code: Code, call: ir.Call) -> bool:
    users = code.graph.users[getattr(code.nodes[call.callee], "base", call.callee)]
    return any(type(code.nodes[each]) is ir.Changed for each in users)


_MAY_BE_A_FUNCTION = (ir.Function, ir.Global, ir.Local, ir.Attribute)
_BY_POSITION = ("receiver", "positional", "either")
_OPERATORS = {
    "and": Passing.ITSELF,
    **dict.fromkeys(("not", "filter", "is_text", "is_sequence"), Passing.NOTHING),
    **dict.fromkeys(("+", "|", "-", "slice"), Passing.COPY),
}
_RULES: dict[Kind, Callable[[Flow, NodeUse, Point], Outcome]] = {
    "bound": Flow._bound,
    "default": lambda flow, use, point: flow.add(point.at(use.user)),
    **dict.fromkeys(("member", "entry", "key"), Flow._stored),
    **dict.fromkeys(("indexed", "iterated"), Flow._member),
    "receiver": Flow._receiver,
    "spread": Flow._spread,
    **dict.fromkeys(("operand", "text"), Flow._operand),
    "argument": Flow._argument,
    "called": Flow._called,
    **dict.fromkeys(("returned", "supplied"), Flow._returned),
    "base": Flow._base,
    # After a change the value is the same object, and `uses_of` goes on with it.
    **dict.fromkeys(("changed", "annotation"), lambda *_: Outcome.FOLLOWED),
}
