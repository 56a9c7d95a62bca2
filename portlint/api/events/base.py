"""What every event offers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from portlint.analysis.values.atoms import (
    ExternalRef,
    Lazy,
)
from portlint.analysis.values.frames import Frame
from portlint.api.use import Use, uses_of
from portlint.api.value import Value
from portlint.ir.nodes import NodeId
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.api.project import Project


class Event:
    def __init__(self, evaluator: Evaluator, frame: Frame) -> None:
        self._evaluator = evaluator
        self._frame = frame

    @property
    def project(self) -> Project:
        """The rest of the project, for libraries that tie distant places together."""
        from portlint.api.project import Project

        return Project(self._evaluator)

    @property
    def is_python(self) -> bool:
        return not self._evaluator.language(self._frame).keys_are_attributes

    def outside(self, name: str) -> Value:
        """For a model: the outside thing of that name."""
        return Value(self._evaluator, self._frame, (ExternalRef(name),))

    def _value(self, lazy: Lazy | None) -> Value | None:
        return Value(self._evaluator, self._frame, lazy) if lazy else None


class Expression(Event):
    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame) -> None:
        super().__init__(evaluator, frame)
        self._node = node

    @property
    def site(self) -> Site:
        return self._frame.code.origin(self._node).site

    def uses(self) -> Iterator[Use]:
        return uses_of(self._evaluator, self._node, self._frame)
