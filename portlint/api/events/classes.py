"""First-party classes and their fields."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.values.atoms import (
    Arguments,
    Class,
    Metadata,
)
from portlint.analysis.values.frames import Frame
from portlint.api.events.base import Event
from portlint.api.events.calls import Call, Definition
from portlint.api.value import Value
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Field(Event):
    """A name that a class's body declares or assigns."""

    def __init__(self, evaluator: Evaluator, frame: Frame, binding: ir.Binding, site: Site) -> None:
        super().__init__(evaluator, frame)
        self.name = binding.name
        self.site = site
        self._binding = binding

    def _read(self, node: NodeId | None) -> Value | None:
        return None if node is None else self._value(self._evaluator.lazy(node, self._frame))

    @property
    def value(self) -> Value | None:
        return self._read(self._binding.value)

    @property
    def annotation(self) -> Value | None:
        """Its options are the members of the declared union."""
        if (declared := self._read(self._binding.annotation)) is None:
            return None
        return self._value(lambda: tuple(a for a in declared.atoms if type(a) is not Metadata))

    @property
    def extras(self) -> list[Value]:
        """The metadata of an `Annotated` type."""
        annotation = self._binding.annotation
        node = None if annotation is None else self._frame.code.nodes[annotation]
        return [value for extra in getattr(node, "extras", ()) if (value := self._read(extra))]


class ClassEvent(Event):
    """A first-party class, as it is defined or as one call constructs it."""

    def __init__(
        self, evaluator: Evaluator, cls: Class, arguments: Arguments | None = None
    ) -> None:
        super().__init__(evaluator, cls.frame)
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

    def decorators(self) -> list[str]:
        """The names of the outside ones."""
        frame, reached, names = self._cls.frame, [self._cls.node], []
        for user in (user for node in reached for user in frame.code.graph.users[node]):
            if getattr(frame.code.nodes[user], "decorating", False):
                reached.append(user)
                names += Call.at(self._evaluator, user, frame).callee.names()
        return names

    def fields(self, name: str | None = None) -> list[Field]:
        """Those of its own body, in order; with a `name`, only those so named."""
        frame = self._cls.frame
        return [
            Field(self._evaluator, frame, binding, frame.code.origin(node).site)
            for node in node_of(self._cls).fields
            if isinstance(binding := frame.code.nodes[node], ir.Binding)
            and name in (None, binding.name)
        ]

    def methods(self) -> list[Definition]:
        """Those of its own body."""
        functions = self._evaluator.objects.all_methods(self._cls)
        return [Definition(self._evaluator, each) for each in functions]

    def member(self, name: str) -> Value | None:
        """What its own body binds to a name."""
        values = self._evaluator.objects.own_member(self._cls, name)
        return None if values is None else Value(self._evaluator, self._frame, values)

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
