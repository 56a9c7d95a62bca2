"""What the code goes on to do with a value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from portlint.analysis.flow import uses
from portlint.analysis.flow.query import Flow, FlowStep, Outcome, Point
from portlint.analysis.flow.uses import NodeUse
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import Function
from portlint.analysis.values.frames import Frame
from portlint.api.value import Value
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, spelling
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.api.events import Call, ClassEvent

_MAKERS = (ir.Sequence, ir.Mapping, ir.Call)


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

    def __init__(self, evaluator: Evaluator, frame: Frame, use: NodeUse) -> None:
        self.kind = use.kind
        self.name = use.name
        self._evaluator = evaluator
        self._frame = frame
        self._use = use
        self._read = use.operand
        self._user = use.user
        self._node = frame.code.nodes[use.user]

    @property
    def site(self) -> Site:
        """Where the value is read for this use."""
        return self._frame.code.origin(self._use.read).site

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
    def is_at_top_level(self) -> bool:
        """Whether it happens as the module loads, and not in a function's body."""
        code = self._frame.code
        scope = code.scope_of[self._user]
        return (code.graph.scopes[scope].parent if self.kind == "default" else scope) == TOP

    @property
    def owner(self) -> ClassEvent | None:
        """The top-level class in whose own body it is `bound`."""
        from portlint.api.events import ClassEvent

        code = self._frame.code
        holder = code.class_members.get(self._user)
        cls = None if holder is None else self._evaluator.objects.class_of_unit(code)
        return ClassEvent(self._evaluator, cls) if cls and cls.node == holder else None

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
            yield from self._elsewhere()

    def onward(self, goes_on: Callable[[Use], object]) -> Iterator[Use]:
        """Itself, and the uses that follow each one for which `goes_on` holds.

        Each comes once, since a value in a loop can come back to the same use.
        """
        reached, seen = [self], {(self._frame.code, self._use)}
        for use in reached:
            yield use
            for later in use.then() if goes_on(use) else ():
                if (key := (later._frame.code, later._use)) not in seen:
                    seen.add(key)
                    reached.append(later)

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

    def _elsewhere(self) -> Iterator[Use]:
        evaluator = self._evaluator
        flow = Flow(evaluator.aliasing.flows().resolver, units=Limits.combinations)
        if (
            flow.follow(FlowStep(self._use, Point(self._frame.code, self._read)))
            is Outcome.OVER_BUDGET
        ):
            yield Use(evaluator, self._frame, self._use._replace(kind="escaped"))
        for use, point in flow:
            if not point.path and (point.code, point.node) != (self._frame.code, self._user):
                yield Use(evaluator, evaluator.top(point.code), use)


def uses_of(evaluator: Evaluator, start: NodeId, frame: Frame) -> Iterator[Use]:
    return (Use(evaluator, frame, each) for each in uses.uses_of(frame.code, start))
