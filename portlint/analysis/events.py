"""What hooks receive. Nothing here exposes syntax, an alias or a wrapper."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.calls import FIRST_PARTY, scope_of
from portlint.analysis.frames import Frame
from portlint.analysis.hierarchy import node_of
from portlint.analysis.text import Text
from portlint.analysis.uses import Use, uses_of
from portlint.analysis.values import (
    Arguments,
    Class,
    Collection,
    Function,
    Invocation,
    Lazy,
    Outside,
    Scalar,
    Table,
    Unknown,
    fixed,
)
from portlint.analysis.view import Value, atoms_of
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling
from portlint.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluator import Evaluator
    from portlint.analysis.queries import Project


class _Event:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    @property
    def project(self) -> Project:
        """The rest of the project, for libraries that tie distant places together."""
        from portlint.analysis.queries import Project

        return Project(self._evaluator)

    def outside(self, name: str) -> Value:
        """For a model: the outside thing of that name."""
        return Value(self._evaluator, (Outside(name),))

    def _value(self, lazy: Lazy | None) -> Value | None:
        return Value(self._evaluator, lazy) if lazy else None


class _Expression(_Event):
    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame) -> None:
        super().__init__(evaluator)
        self._node = node
        self._frame = frame

    @property
    def site(self) -> Site:
        return self._frame.code.origin(self._node).site

    def uses(self) -> Iterator[Use]:
        return uses_of(self._evaluator, self._node, self._frame)


class Call(_Expression):
    """A call of an outside function, or of a method on something that is not first-party."""

    def __init__(self, evaluator: Evaluator, call: Invocation, callee: Outside | None) -> None:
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
            return Value(self._evaluator, (self._callee,))
        callee = getattr(self._frame.code.nodes[self._node], "callee", self._node)
        return Value(self._evaluator, self._evaluator.evaluate(callee, self._frame))

    @property
    def name(self) -> str:
        """The outside function's dotted name, whatever it is called here; else empty."""
        return next(iter(self.callee.names()), "")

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
            return Value(self._evaluator, (callee if is_own else callee.base or callee,))
        nodes = self._frame.code.nodes
        method = nodes[getattr(nodes[self._node], "callee", self._node)]
        if not isinstance(method, ir.Attribute):
            return Value(self._evaluator, ())
        atoms = self._evaluator.evaluate(method.base, self._frame)
        outside = [atom for atom in atoms if not isinstance(atom, FIRST_PARTY)]
        if len(outside) < len(atoms):  # Then its unknown options are likely of the same kind.
            outside = [atom for atom in outside if not isinstance(atom, (Unknown, Scalar))]
        return Value(self._evaluator, tuple(outside))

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
        return [Value(self._evaluator, each) for each in self._arguments.positional]

    @property
    def keywords(self) -> Sequence[str]:
        return [name for name, _ in self._arguments.keywords]

    @property
    def may_be_missing(self) -> bool:
        """For `x[key]`, whether the function has tested for the key, or catches its absence."""
        return getattr(self._frame.code.nodes[self._node], "may_be_missing", False)

    @property
    def decorated(self) -> Definition | None:
        """The function that this call, or its result, decorates."""
        nodes = self._frame.code.nodes
        for user in (self._node, *self._frame.code.graph.users[self._node]):
            node = nodes[user]
            if isinstance(node, ir.Call) and node.decorating:
                value = Value(
                    self._evaluator, self._evaluator.evaluate(node.arguments[0], self._frame)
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
        return Value(self._evaluator, (Table((*([(None, more)] if more else []), *named)),))

    def mapping(self, entries: Iterable[tuple[str, Iterable[Text | Value | None]]]) -> Value:
        """For a model: a mapping, given each key and what it may hold."""
        pairs = ((fixed(Text.of(key)), fixed(*atoms_of(options))) for key, options in entries)
        return Value(self._evaluator, (Table(tuple(pairs)),))

    def copy_of(self, mapping: Value) -> Value:
        """For a model: a new mapping that starts with the other's entries."""
        return Value(self._evaluator, (Table(((None, fixed(*mapping.atoms)),)),))

    def sequence(self, *items: Text | Value, exact: bool = True) -> Value:
        """For a model: a list. If not `exact`, each item stands for any number of them."""
        lazies = tuple(fixed(i) if isinstance(i, Text) else fixed(*i.atoms) for i in items)
        return Value(self._evaluator, (Collection(lazies, exact),))


class Reference(_Expression):
    """An outside thing is named, whether or not it is then called."""

    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame, thing: Outside) -> None:
        super().__init__(evaluator, node, frame)
        self.name = thing.name
        self.value = Value(evaluator, (thing,))

    @property
    def escapes(self) -> bool:
        """Whether it is given to outside code, which may call it with anything."""
        language = self._frame.code.language
        for call in (use.call for use in self.uses() if use.kind == "argument"):
            if call and not call.callee.is_first_party and not language.never_calls_back(call.name):
                names = (call.name, "." + call.spelling.rpartition(".")[2])
                if not any(language.forwards(self._evaluator, n, call._arguments) for n in names):
                    return True
        return False


class Literal(_Expression):
    """A string literal. Its uses are those of the whole text that it is written as part of."""

    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame, whole: NodeId) -> None:
        super().__init__(evaluator, node, frame)
        self._whole = whole

    def texts(self) -> list[Text]:
        """The whole text, in each form that still holds the literal."""
        evaluate, origin = self._evaluator.evaluate, self._frame.code.origin(self._node)
        texts = self._evaluator.texts(evaluate(self._whole, self._frame))
        kept = [text for text in texts if any(piece.origin == origin for piece in text.pieces)]
        return kept or self._evaluator.texts(evaluate(self._node, self._frame))

    def uses(self) -> Iterator[Use]:
        return uses_of(self._evaluator, self._whole, self._frame)


class Mapping(_Expression):
    """A mapping literal, or the assignment of one item."""

    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame, table: Table) -> None:
        super().__init__(evaluator, node, frame)
        self.value = Value(evaluator, (table,))

    @property
    def holder(self) -> str:
        """For an item's assignment, how the source spells the mapping; else empty."""
        nodes = self._frame.code.nodes
        node = nodes[self._node]
        return spelling(nodes, node.base) if isinstance(node, ir.Changed) else ""

    def site_of(self, key: str) -> Site:
        """Where the value under a key is written."""
        code = self._frame.code
        for name, value in getattr(code.nodes[self._node], "entries", ()):
            if name is not None and getattr(code.nodes[name], "value", None) == key:
                return code.origin(value).site
        return self.site


class Binding(_Expression):
    """A name is assigned in a module's or a class's body."""

    @property
    def name(self) -> str:
        return spelling(self._frame.code.nodes, self._node)

    @property
    def value(self) -> Value:
        return Value(self._evaluator, self._evaluator.evaluate(self._node, self._frame))


class Attribute(_Event):
    """An attribute of an outside thing is read."""

    def __init__(self, evaluator: Evaluator, attribute: Outside) -> None:
        super().__init__(evaluator)
        self.name = attribute.name
        self.base = Value(evaluator, (attribute.base,) if attribute.base else ())


class Definition(_Event):
    """A first-party function."""

    def __init__(self, evaluator: Evaluator, function: Function) -> None:
        super().__init__(evaluator)
        self._function = function
        self.name = scope_of(function).name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and other._function.place == self._function.place

    def __hash__(self) -> int:
        return hash(self._function.place)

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


class Field(_Event):
    """A name that a class's body declares or assigns."""

    def __init__(self, evaluator: Evaluator, frame: Frame, binding: ir.Binding, site: Site) -> None:
        super().__init__(evaluator)
        self.name = binding.name
        self.site = site
        self._frame = frame
        self._binding = binding

    def _read(self, node: NodeId | None) -> Value | None:
        return None if node is None else self._value(self._evaluator.lazy(node, self._frame))

    @property
    def value(self) -> Value | None:
        return self._read(self._binding.value)

    @property
    def annotation(self) -> Value | None:
        """Its options are the members of the declared union."""
        return self._read(self._binding.annotation)

    @property
    def extras(self) -> list[Value]:
        """The metadata of an `Annotated` type."""
        annotation = self._binding.annotation
        node = None if annotation is None else self._frame.code.nodes[annotation]
        return [value for extra in getattr(node, "extras", ()) if (value := self._read(extra))]


class ClassEvent(_Event):
    """A first-party class, as it is defined or as one call constructs it."""

    def __init__(
        self, evaluator: Evaluator, cls: Class, arguments: Arguments | None = None
    ) -> None:
        super().__init__(evaluator)
        self._cls = cls
        self._arguments = arguments
        self.name = node_of(cls).name
        self.site = cls.frame.code.origin(cls.node).site

    def lineage(self) -> list[ClassEvent]:
        """Itself and its first-party ancestors, nearest first."""
        return [
            ClassEvent(self._evaluator, c) for c in self._evaluator.objects.first_party(self._cls)
        ]

    def outside_ancestors(self) -> list[str]:
        return self._evaluator.objects.outside_ancestors(self._cls)

    def fields(self) -> list[Field]:
        """Those of its own body, in order."""
        frame = self._cls.frame
        return [
            Field(self._evaluator, frame, binding, frame.code.origin(node).site)
            for node in node_of(self._cls).fields
            if isinstance(binding := frame.code.nodes[node], ir.Binding)
        ]

    def member(self, name: str) -> Value | None:
        """What its own body binds to a name."""
        values = self._evaluator.objects.own_member(self._cls, name)
        return None if values is None else Value(self._evaluator, values)

    def keyword(self, name: str) -> Value | None:
        """A keyword in its `class` statement."""
        node = dict(node_of(self._cls).keywords).get(name)
        return None if node is None else self._value(self._evaluator.lazy(node, self._cls.frame))

    def argument(self, keyword: str) -> Value | None:
        """A keyword of the call that constructs it."""
        return self._value(dict(self._arguments.keywords).get(keyword)) if self._arguments else None


class FieldRead(NamedTuple):
    """A declared field is read from an instance whose constructor was not given it."""

    cls: ClassEvent
    name: str
