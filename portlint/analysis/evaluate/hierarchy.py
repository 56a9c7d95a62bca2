"""How first-party classes are related, and what each one's body defines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from portlint.analysis.index.program import Code, UnitId
from portlint.analysis.values.atoms import Class, ExternalRef, Function, Values
from portlint.analysis.values.frames import Frame
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def node_of(cls: Class) -> ir.Class:
    node = cls.frame.code.nodes[cls.node]
    assert isinstance(node, ir.Class)
    return node


class Hierarchy:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._program = evaluator.program
        self._lineages: dict[tuple[Frame, ir.NodeId], list[Class | ExternalRef]] = {}
        self._members = cache(lambda code, node: dict(reversed(code.nodes[node].members)))
        self._methods: dict[UnitId, Function | None] = {}

    def lineage(self, cls: Class) -> list[Class | ExternalRef]:
        """The class and its ancestors, nearest first."""
        known, key = self._lineages, (cls.frame, cls.node)
        return known.get(key) or self._evaluator.memo.memoize(
            known, key, self._traced, lambda _, it: [it], (Class(*key),)
        )

    def _traced(self, cls: Class) -> list[Class | ExternalRef]:
        line: list[Class | ExternalRef] = [cls]
        for base_id in node_of(cls).bases:
            for base in self._evaluator.evaluate(base_id, cls.frame):
                if isinstance(base, Class):
                    line += self.lineage(base)
                elif isinstance(base, ExternalRef):
                    line.append(ExternalRef(base.name))
        # Keeping a shared ancestor's last mention gives Python's order for any usual diamond.
        return list(dict.fromkeys(reversed(line)))[::-1]

    def first_party(self, cls: Class, after: Class | None = None) -> list[Class]:
        line = [each for each in self.lineage(cls) if isinstance(each, Class)]
        places = [each.place for each in line] if after else []
        return line[places.index(after.place) + 1 :] if after and after.place in places else line

    def outside_ancestors(self, cls: Class) -> list[str]:
        return [each.name for each in self.lineage(cls) if isinstance(each, ExternalRef)]

    def subclasses(self, cls: Class, defining: str | None = None) -> list[Class]:
        """All descendants; with `defining`, at least those that define or store that name."""
        program, name = self._program, node_of(cls).name
        units = (
            program.users.heirs_defining(name, defining)
            if defining
            else program.possible_heirs(name)
        )
        program.prefetch(units)
        return [
            heir
            for unit in units
            for heir in self.classes_in(self._program.code(unit))
            if any(ancestor.place == cls.place for ancestor in self.first_party(heir)[1:])
        ]

    def interfaces(self, cls: Class, method: str) -> Iterator[Class]:
        """The protocols that declare this method, and whose other methods the class has too."""
        language, program = self._evaluator.language(cls.frame), self._program
        own = {name for each in self.first_party(cls) for name in each.frame.code.unit.methods}
        for unit in program.mentions(words.base(language.interface)) if language.interface else ():
            declared = program.unit(unit).methods.keys()
            if method in declared and declared <= own:
                yield from filter(None, [self.class_of_unit(program.code(unit))])

    def classes_in(self, code: Code) -> Iterator[Class]:
        for node_id in code.graph.landmarks:
            if isinstance(code.nodes[node_id], ir.Class):
                yield Class(
                    self._evaluator.frame_for(code.scope_of[node_id], self._evaluator.top(code)),
                    node_id,
                )

    def class_of_unit(self, code: Code) -> Class | None:
        """The class that a unit is, or is a method of."""
        if code.unit.owner is not None:
            code = self._program.code((code.file.path, code.unit.owner))
        if not code.unit.is_class:
            return None
        # The outermost class is the last, since a node comes after those of its body.
        return next(reversed(list(self.classes_in(code))), None)

    def is_unit(self, cls: Class) -> bool:
        code = cls.frame.code
        return code.unit.is_class and code.unit.binds[0] == node_of(cls).name

    def own_member(self, cls: Class, name: str) -> Values | None:
        if (value := self._members(*cls.place).get(name)) is not None:
            return self._evaluator.evaluate(value, cls.frame)
        code = cls.frame.code
        if name not in code.unit.methods or not self.is_unit(cls):
            return None
        method = self.method_of_unit((code.file.path, code.unit.methods[name]))
        return (method,) if method else None

    def method_of_unit(self, unit: UnitId) -> Function | None:
        code = self._program.code(unit)
        if unit not in self._methods:
            named = (each for each in code.graph.scopes[1:] if each.name and each.parent == TOP)
            node = next((scope.definition for scope in named), None)
            self._methods[unit] = (
                None if node is None else Function(self._evaluator.top(code), node)
            )
        return self._methods[unit]

    def all_methods(self, cls: Class) -> Iterator[Function]:
        """Those of the class's own body."""
        code = cls.frame.code
        for scope in code.graph.scopes:
            if scope.owner == cls.node and scope.definition is not None:
                yield Function(cls.frame, scope.definition)
        for index in code.file.methods_of(code.id[1]) if self.is_unit(cls) else ():
            if method := self.method_of_unit((code.file.path, index)):
                yield method

    def methods(self, cls: Class, *, storing: str = "", reading: str = "") -> Iterator[Function]:
        """The class's own methods that store, or that read, an attribute of their receiver."""
        code = cls.frame.code
        for scope in code.graph.scopes:
            is_wanted = scope.owner == cls.node and (reading or storing in scope.stores)
            if is_wanted and scope.definition is not None:
                yield Function(cls.frame, scope.definition)
        if self.is_unit(cls):
            file, owner = code.file, code.id[1]
            readers = file.mentioning(words.own_attribute(reading)) if reading else ()
            own_readers = (index for index in readers if file.units[index].owner == owner)
            for index in (*file.methods_storing(owner, storing), *own_readers):
                if method := self.method_of_unit((file.path, index)):
                    yield method
