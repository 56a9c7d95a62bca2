"""References, literals, mappings, bindings and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar, cast

from portlint.analysis.flow.uses import use_by
from portlint.analysis.values.atoms import (
    ExternalRef,
    Table,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Text
from portlint.api.events.base import Event, Expression
from portlint.api.trail import TrailStep, trail_from
from portlint.api.use import Use, uses_of
from portlint.api.value import Value
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

T = TypeVar("T")


class Reference(Expression):
    """An outside thing is named, whether or not it is then called."""

    def __init__(
        self, evaluator: Evaluator, node: NodeId, frame: Frame, thing: ExternalRef
    ) -> None:
        super().__init__(evaluator, node, frame)
        self.name = thing.name
        self.value = Value(evaluator, frame, (thing,))

    @property
    def escapes(self) -> bool:
        """Whether it is given to outside code, which may call it with anything."""
        evaluator, language = self._evaluator, self._evaluator.language(self._frame)
        for call in (use.call for use in self.uses() if use.kind == "argument"):
            if not call or call.callee.is_first_party:
                continue
            names = (evaluator.models.standard(call.name), "." + call.spelling.rpartition(".")[2])
            is_followed = any(language.forwards(evaluator, n, call._arguments) for n in names)
            if not (
                is_followed or evaluator.never_calls_back(call.name, call._arguments, self._frame)
            ):
                return True
        return False


class Escape(Expression):
    """An outside thing, or something that holds it, goes where it cannot be followed."""

    def __init__(
        self, evaluator: Evaluator, node: NodeId, frame: Frame, user: NodeId, is_copy: bool
    ) -> None:
        super().__init__(evaluator, node, frame)
        self.use = Use(evaluator, frame, use_by(frame.code, node, user))
        """The argument, or the store, by which it goes."""
        self.is_copy = is_copy


class Literal(Expression):
    """A string literal. Its uses are those of the whole text that it is written as part of."""

    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame, whole: NodeId) -> None:
        super().__init__(evaluator, node, frame)
        self._whole = whole

    @property
    def written(self) -> str:
        """Its own characters. Unlike `texts`, it costs nothing."""
        return str(getattr(self._frame.code.nodes[self._node], "value", ""))

    def texts(self) -> list[Text]:
        """The whole text, in each form that still holds the literal."""
        evaluate, origin = self._evaluator.evaluate, self._frame.code.origin(self._node)
        texts = self._evaluator.texts(evaluate(self._whole, self._frame))
        kept = [text for text in texts if any(piece.origin == origin for piece in text.pieces)]
        return kept or self._evaluator.texts(evaluate(self._node, self._frame))

    def uses(self) -> Iterator[Use]:
        return uses_of(self._evaluator, self._whole, self._frame)

    def trail(self) -> Iterator[TrailStep]:
        """Its uses, and those that each step is asked to lead on to, anywhere in the project."""
        return trail_from(self._evaluator, self._frame.code, self._whole)

    def once(self, question: Callable[[Literal], T]) -> T:
        """The answer for the literal whoever calls its function, which is then remembered."""
        evaluator, top = self._evaluator, self._evaluator.top(self._frame.code)
        answer = evaluator.answers(_answer, question, top, self._node, self._whole)
        return cast(T, answer)


def _answer(
    evaluator: Evaluator, question: Callable[[Literal], T], top: Frame, node: NodeId, whole: NodeId
) -> T:
    return question(Literal(evaluator, node, top, whole))


class Mapping(Expression):
    """A mapping literal, or the assignment of one item."""

    def __init__(self, evaluator: Evaluator, node: NodeId, frame: Frame, table: Table) -> None:
        super().__init__(evaluator, node, frame)
        self.value = Value(evaluator, frame, (table,))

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


class Binding(Expression):
    """A name is assigned in a module's or a class's body."""

    @property
    def name(self) -> str:
        return spelling(self._frame.code.nodes, self._node)

    @property
    def value(self) -> Value:
        return Value(
            self._evaluator, self._frame, self._evaluator.evaluate(self._node, self._frame)
        )


class Attribute(Event):
    """An attribute of an outside thing is read."""

    def __init__(self, evaluator: Evaluator, attribute: ExternalRef) -> None:
        super().__init__(evaluator, evaluator.nowhere)
        self.name = attribute.name
        self.base = Value(evaluator, self._frame, (attribute.base,) if attribute.base else ())
