"""What outside things evaluate to: a rule's model if there is one, else the language's."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis import hooks
from portlint.analysis.hooks import Event, HookTable
from portlint.analysis.values.atoms import (
    Arguments,
    Instance,
    Invocation,
    Outside,
    Values,
    derived,
    still_open,
)
from portlint.api.events import Attribute, Call, ClassEvent, FieldRead
from portlint.api.value import atoms_of

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.evaluate.language import Language

_LONGEST_NAME = 200


class Models:
    def __init__(self, table: HookTable, evaluator: Evaluator) -> None:
        self._table = table
        self._evaluator = evaluator

    def knows(self, name: str, language: Language | None = None) -> bool:
        return self._table.knows(name) or (language is not None and language.knows(name))

    def result(self, callee: Outside, call: Invocation) -> Values:
        values = None
        if self._table.knows(callee.name):
            values = self._ask("result", callee.name, Call(self._evaluator, call, callee))
        if values is None:
            values = call.frame.code.language.call(self._evaluator, callee, call)
        if values is not None:
            return values
        if len(callee.name) > _LONGEST_NAME:
            return derived(callee)
        return (Outside(callee.name + "()", callee, call, via=still_open(callee.via)),)

    def attribute(self, attribute: Outside) -> Values:
        if not self._table.knows(attribute.name):
            return (attribute,)
        event = Attribute(self._evaluator, attribute)
        return self._ask("attribute", attribute.name, event) or (attribute,)

    def elements(self, iterable: Outside) -> Values | None:
        name = iterable.name + ".__iter__"
        if not self._table.under("result", name):
            return None
        call = Invocation(Arguments(), self._evaluator.program.any_frame(), 0)
        return self._ask("result", name, Call(self._evaluator, call, Outside(name, iterable)))

    def field(self, instance: Instance, name: str) -> Values | None:
        for ancestor in self._evaluator.objects.outside_ancestors(instance.cls):
            if self._table.under("field", ancestor):
                cls = ClassEvent(self._evaluator, instance.cls, instance.construction.arguments)
                return self._ask("field", ancestor, FieldRead(cls, name))
        return None

    def _ask(self, event: Event, name: str, subject: object) -> Values | None:
        for hook in self._table.named(event, name):
            if (options := hooks.run(hook, subject)) is not None:
                return atoms_of(options)
        return None
