"""Calls, and the first-party functions that they decorate or describe."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import foreign, scope_of
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Collection,
    ExternalRef,
    Function,
    Invocation,
    Table,
    derived,
    fixed,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Text
from portlint.api.data_files import DataFile
from portlint.api.events.base import Event, Expression
from portlint.api.packages import unknown_node_package, unknown_python_package
from portlint.api.value import Value, atoms_of
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Call(Expression):
    """A call of an outside function, or of a method on something that is not first-party."""

    def __init__(self, evaluator: Evaluator, call: Invocation, callee: ExternalRef | None) -> None:
        super().__init__(evaluator, call.node, call.frame)
        self._arguments = call.arguments
        self._callee = callee

    @staticmethod
    def at(evaluator: Evaluator, node_id: NodeId, frame: Frame) -> Call:
        frame = evaluator.frame_for(frame.code.scope_of[node_id], frame)
        node = frame.code.nodes[node_id]
        assert isinstance(node, ir.Call)
        return Call(evaluator, evaluator.calls.invocation(node, node_id, frame), None)

    @cached_property
    def callee(self) -> Value:
        if self._callee:
            return Value(self._evaluator, self._frame, (self._callee,))
        callee = getattr(self._frame.code.nodes[self._node], "callee", self._node)
        return Value(self._evaluator, self._frame, self._evaluator.evaluate(callee, self._frame))

    @property
    def name(self) -> str:
        """The outside function's dotted name, whatever it is called here; else empty."""
        return next(iter(self.callee.names()), "")

    @property
    def unknown_package(self) -> str | None:
        """The third-party package that the callee comes from, if nothing is known about it."""
        name, knows = self.name.partition("(")[0], self._evaluator.models.knows
        if not self.is_python:
            return unknown_node_package(name.partition(".")[0], knows)
        return unknown_python_package(name, knows) if "." in name else None

    @property
    def spelling(self) -> str:
        """The callee as the source names it: `log.info`. Unlike `name`, it costs nothing."""
        nodes = self._frame.code.nodes
        return spelling(nodes, getattr(nodes[self._node], "callee", self._node))

    @cached_property
    def receiver(self) -> Value:
        """The outside object whose method this is, or that is itself being called."""
        if callee := self._callee:
            is_own = callee.name.endswith(")") or not callee.base
            return Value(
                self._evaluator, self._frame, (callee if is_own else callee.base or callee,)
            )
        return Value(self._evaluator, self._frame, foreign(self.owner.atoms))

    @property
    def owner(self) -> Value:
        """What stands before the method's dot, be it the project's own or not."""
        nodes = self._frame.code.nodes
        method = nodes[getattr(nodes[self._node], "callee", self._node)]
        is_method = isinstance(method, ir.Attribute)
        base = self._evaluator.lazy(getattr(method, "base", 0), self._frame) if is_method else ()
        return Value(self._evaluator, self._frame, base)

    def argument(self, position: int | None, *keywords: str, surely: bool = False) -> Value | None:
        """What a parameter receives, or None if it was left out.

        An unpacked list or mapping that cannot be looked into may hold it, unless `surely`.
        """
        spelled = self._arguments._replace(more_positional=None, more_keywords=None)
        for arguments in (spelled,) if surely else (spelled, self._arguments):
            for keyword in keywords or (None,):
                if found := arguments.get(position, keyword):
                    return self._value(found)
        return None

    @property
    def positional(self) -> Sequence[Value]:
        return [Value(self._evaluator, self._frame, each) for each in self._arguments.positional]

    @property
    def keywords(self) -> Sequence[str]:
        return [name for name, _ in self._arguments.keywords]

    @property
    def may_be_missing(self) -> bool:
        """For `x[key]`, whether a test for the key guards it, or its absence is forgiven."""
        return getattr(self._frame.code.nodes[self._node], "may_be_missing", False)

    @property
    def decorated(self) -> Definition | None:
        """The function that this call, or its result, decorates."""
        nodes = self._frame.code.nodes
        for user in (self._node, *self._frame.code.graph.users[self._node]):
            node = nodes[user]
            if isinstance(node, ir.Call) and node.decorating:
                value = Value(
                    self._evaluator,
                    self._frame,
                    self._evaluator.evaluate(node.arguments[0], self._frame),
                )
                return next(iter(value.definitions()), None)
        return None

    @property
    def described_parameter(self) -> tuple[Definition, str] | None:
        """The function and parameter that this call is the default of, or annotates."""
        code = self._frame.code
        users = code.graph.users
        for user in (*users[self._node], *(u for each in users[self._node] for u in users[each])):
            definition = code.graph.scopes[code.scope_of[user]].definition
            if isinstance(parameter := code.nodes[user], ir.Parameter) and definition is not None:
                return Definition(
                    self._evaluator, Function(self._frame, definition)
                ), parameter.name
        return None

    def keyword_mapping(self) -> Value:
        """For a model: the keyword arguments, as `dict(...)` would hold them."""
        more = self._arguments.more_keywords
        named = ((fixed(Text.of(name)), value) for name, value in self._arguments.keywords)
        return Value(
            self._evaluator, self._frame, (Table((*([(None, more)] if more else []), *named)),)
        )

    def mapping(self, entries: Iterable[tuple[str, Iterable[Text | Value | None]]]) -> Value:
        """For a model: a mapping, given each key and what it may hold."""
        pairs = ((fixed(Text.of(key)), fixed(*atoms_of(options))) for key, options in entries)
        return Value(self._evaluator, self._frame, (Table(tuple(pairs)),))

    def copy_of(self, mapping: Value) -> Value:
        """For a model: a new mapping that starts with the other's entries."""
        return Value(self._evaluator, self._frame, (Table(((None, fixed(*mapping.atoms)),)),))

    def data(self, file: DataFile, otherwise: Value) -> Value:
        """For a model: what a data file holds. `otherwise` stands for what it leaves open."""
        values = file.values(lambda: derived(otherwise.atoms[0]) if otherwise.atoms else UNKNOWN)
        parsed = self._evaluator.aliasing.parsed(values, self._node, self._frame)
        return Value(self._evaluator, self._frame, parsed)

    def sequence(self, *items: Text | Value, exact: bool = True) -> Value:
        """For a model: a list. If not `exact`, each item stands for any number of them."""
        lazies = tuple(fixed(i) if isinstance(i, Text) else fixed(*i.atoms) for i in items)
        return Value(self._evaluator, self._frame, (Collection(lazies, exact),))


class Definition(Event):
    """A first-party function."""

    def __init__(self, evaluator: Evaluator, function: Function) -> None:
        super().__init__(evaluator, function.frame)
        self._function = function
        self.name = scope_of(function).name
        self.file = function.frame.code.file.path

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and other._function.place == self._function.place

    def __hash__(self) -> int:
        return hash(self._function.place)

    @property
    def parameters(self) -> list[str]:
        """The names by which it can be given arguments."""
        nodes = map(
            self._function.frame.code.nodes.__getitem__, scope_of(self._function).parameters
        )
        return [
            n.name for n in nodes if type(n) is ir.Parameter and n.style in ("either", "keyword")
        ]

    def default_of(self, parameter: str) -> Value | None:
        """The default of the parameter with that name, if it has one."""
        frame = self._function.frame
        for node in map(frame.code.nodes.__getitem__, scope_of(self._function).parameters):
            if type(node) is ir.Parameter and node.name == parameter and node.default is not None:
                return self._value(self._evaluator.lazy(node.default, frame))
        return None

    def decorators(self) -> list[Call]:
        """Each decorator's own call, or for a bare one its application."""
        frame, nodes = self._function.frame, self._function.frame.code.nodes
        applied = ((user, nodes[user]) for user in frame.code.graph.users[self._function.node])
        return [
            Call.at(self._evaluator, n.callee if type(nodes[n.callee]) is ir.Call else user, frame)
            for user, n in applied
            if isinstance(n, ir.Call) and n.decorating
        ]
