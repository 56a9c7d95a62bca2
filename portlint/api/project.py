"""Questions that a rule may ask about the whole project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from portlint.analysis.index.program import Code, File
from portlint.analysis.values.atoms import Values
from portlint.api.data_files import DataFile
from portlint.api.events import Call, ClassEvent
from portlint.api.use import Use, uses_of
from portlint.api.value import Value
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Keyed(NamedTuple):
    """A value given under a key."""

    value: Value
    holder: str
    """How the source spells the mapping assigned to, or the function called; else empty."""


class Project:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._program = evaluator.program

    def _mentions(self, word: str) -> Iterator[tuple[Code, NodeId]]:
        units = self._program.mentions(word)
        self._program.prefetch(units)
        for code in map(self._program.code, units):
            for node in code.graph.mentions.get(word, ()):
                yield code, node

    def _value(self, file: File, values: Values) -> Value:
        return Value(self._evaluator, self._evaluator.top_of(file), values)

    def data_files(self, pattern: str) -> list[DataFile]:
        """The repository's files, other than source, whose paths match a regular expression."""
        return cast(list[DataFile], self._evaluator.models.data_files(pattern))

    def files_binding(self, name: str) -> list[str]:
        """The files that themselves assign this module-level name."""
        return list(self._program.files_binding(name))

    def files_using(self, name: str) -> list[str]:
        """The files that use this outside name."""
        return list(self._program.files_using(name))

    def classes_with(self, name: str) -> Iterator[ClassEvent]:
        """The top-level classes whose own bodies assign this name."""
        for code in map(self._program.code, self._program.classes_with(name)):
            if cls := self._evaluator.objects.class_of_unit(code):
                yield ClassEvent(self._evaluator, cls)

    def module_value(self, path: str, name: str) -> Value | None:
        """A module-level name of a file, if it has one."""
        file = self._program.files[path]
        values = self._evaluator.names.final(file, name)
        return None if values is None else self._value(file, values)

    def imported(self, importer: str, dotted: str) -> Value:
        """What a dotted name in a string stands for: a module, or a member of one."""
        names, file = self._evaluator.names, self._program.files[importer]
        module, _, member = dotted.replace(":", ".").rpartition(".")
        if not module or self._program.resolved(file, dotted):
            return self._value(file, names.imported(file, dotted, None))
        return self._value(file, names.imported(file, module, member))

    def method_calls(self, name: str) -> Iterator[Call]:
        """Every call of a method of this name, on anything."""
        return self._calls(words.attribute(name))

    def calls_named(self, name: str) -> list[Call]:
        """Every call of a function or a method that is spelled with this name."""
        return [*self._calls(name), *self.method_calls(name)]

    def _calls(self, word: str) -> Iterator[Call]:
        for code, callee in self._mentions(word):
            for user in code.graph.users[callee]:
                if isinstance(node := code.nodes[user], ir.Call) and node.callee == callee:
                    yield Call.at(self._evaluator, user, self._evaluator.top(code))

    def attribute_uses(self, name: str) -> Iterator[Use]:
        """What is done with each read of an attribute of this name, on anything."""
        word = words.attribute(name)
        for code in map(self._program.code, self._program.mentions(word)):
            for attribute in code.graph.mentions.get(word, ()):
                yield from uses_of(self._evaluator, attribute, self._evaluator.top(code))

    def keyed(self, key: str) -> Iterator[Keyed]:
        """Every value given under a key: in a mapping, as a keyword, or assigned as an item."""
        for code, node_id in self._mentions(words.key(key)):
            node, holder = code.nodes[node_id], node_id
            if isinstance(node, ir.Call):
                value, holder = dict(node.keywords)[key], node.callee
            elif isinstance(node, ir.Changed):
                value, holder = node.value, node.base
            else:
                assert isinstance(node, ir.Mapping)
                value = next(
                    entry
                    for name, entry in node.entries
                    if name is not None and getattr(code.nodes[name], "value", None) == key
                )
                users = map(code.nodes.__getitem__, code.graph.users[node_id])
                holder = next((u.callee for u in users if isinstance(u, ir.Call)), node_id)
            values = self._evaluator.evaluate(value, self._evaluator.top(code))
            yield Keyed(self._value(code.file, values), spelling(code.nodes, holder).strip("…"))
