"""Joins the analysis to the rules: it makes their events, and asks their models."""

from collections.abc import Callable

from portlint.analysis.discover import hooks
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.language import HOOK_NAMES
from portlint.analysis.values.atoms import (
    Arguments,
    Class,
    ExternalRef,
    Instance,
    Invocation,
    Table,
    Values,
)
from portlint.analysis.values.frames import Frame
from portlint.api.data_files import DataFile
from portlint.api.events import (
    Attribute,
    Binding,
    Call,
    ClassEvent,
    Escape,
    FieldRead,
    Literal,
    Mapping,
    Reference,
)
from portlint.api.value import atoms_of
from portlint.ir.nodes import NodeId
from portlint.ir.operands import enclosing_text


class Events:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def call(self, call: Invocation, callee: ExternalRef | None) -> Call:
        return Call(self._evaluator, call, callee)

    def reference(self, node: NodeId, frame: Frame, thing: ExternalRef) -> Reference:
        return Reference(self._evaluator, node, frame, thing)

    def escape(self, node: NodeId, frame: Frame, user: NodeId, is_copy: bool) -> Escape:
        return Escape(self._evaluator, node, frame, user, is_copy)

    def literal(self, node: NodeId, frame: Frame) -> Literal:
        return Literal(self._evaluator, node, frame, enclosing_text(frame.code.graph, node))

    def mapping(self, node: NodeId, frame: Frame, table: Table) -> Mapping:
        return Mapping(self._evaluator, node, frame, table)

    def binding(self, node: NodeId, frame: Frame) -> Binding:
        return Binding(self._evaluator, node, frame)

    def of_class(self, cls: Class, arguments: Arguments | None) -> ClassEvent:
        return ClassEvent(self._evaluator, cls, arguments)


class Models:
    def __init__(
        self, table: HookTable, shipped: Callable[[str], list[DataFile]], evaluator: Evaluator
    ) -> None:
        self._table = table
        self._shipped = shipped
        self._evaluator = evaluator

    def knows(self, name: str) -> bool:
        return self._table.knows(name)

    def data_files(self, pattern: str) -> list[DataFile]:
        return self._shipped(pattern)

    def standard(self, name: str) -> str:
        return self._table.likes.get(name, name)

    def never_calls_back(self, name: str) -> bool:
        return self._table.covers("transparent", name)

    def is_a_name(self, name: str) -> bool:
        return self._table.covers("name", name)

    def state_holders(self, holder: str) -> list[str]:
        return [name for hook in self._table.under("state", holder) for name in hook.names]

    def result(self, callee: ExternalRef, call: Invocation) -> Values | None:
        if not self._table.knows(callee.name):
            return None
        return self._ask("result", callee.name, Call(self._evaluator, call, callee))

    def attribute(self, attribute: ExternalRef) -> Values | None:
        if not self._table.knows(attribute.name):
            return None
        return self._ask("attribute", attribute.name, Attribute(self._evaluator, attribute))

    def elements(self, iterable: ExternalRef) -> Values | None:
        name = f"{iterable.name}.{HOOK_NAMES['iterate']}"
        if not self._table.under("result", name):
            return None
        call = Invocation(Arguments(), self._evaluator.nowhere, 0)
        return self.result(ExternalRef(name, iterable), call)

    def field(self, instance: Instance, name: str) -> Values | None:
        for ancestor in self._evaluator.objects.outside_ancestors(instance.cls):
            if self._table.under("field", ancestor):
                cls = ClassEvent(self._evaluator, instance.cls, instance.construction.arguments)
                return self._ask("field", ancestor, FieldRead(cls, name))
        return None

    def _ask(self, event: hooks.Event, name: str, subject: object) -> Values | None:
        for hook in self._table.named(event, name):
            if (options := hooks.run(hook, subject)) is not None:
                return atoms_of(options)
        return None
