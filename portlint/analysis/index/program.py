"""The project as the analysis sees it: outlines of everything, and graphs on request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

from portlint.analysis.index.dependencies import Dependencies, NotingFiles, query
from portlint.analysis.index.imports import Imports, Naming
from portlint.analysis.index.users import Users
from portlint.analysis.index.work import Work
from portlint.ir import spans, words
from portlint.ir.graph import TOP, Graph, Scope
from portlint.ir.nodes import Call, Class, NodeId, Opaque, Parameter
from portlint.ir.operands import operands
from portlint.ir.outline import Outline, Unit
from portlint.ir.outline import UnitId as UnitId
from portlint.ir.spans import Origin
from portlint.model.records import Site


class Loader(Protocol):
    def graph(self, unit: UnitId) -> tuple[Graph, int]:
        """Also gives the lines by which the unit has moved since it was lowered."""

    def foresee(self, units: Iterable[UnitId]) -> None: ...


class File:
    def __init__(self, path: str, outline: Outline, language: Naming) -> None:
        self.path = path
        self.outline = outline
        self.units = outline.units
        self.language = language

    def mentioning(self, word: str) -> Sequence[int]:
        return self.outline.mentions.get(word, ())

    @cached_property
    def binders(self) -> dict[str, list[int]]:
        """The units that bind each name as the module runs."""
        binders: dict[str, list[int]] = {}
        for index, unit in enumerate(self.units):
            for name in unit.binds:
                binders.setdefault(name, []).append(index)
        return binders

    @cached_property
    def rebinders(self) -> dict[str, list[int]]:
        """The units whose functions may change each name later."""
        rebinders: dict[str, list[int]] = {}
        for index, unit in enumerate(self.units):
            for name in unit.rebinds:
                rebinders.setdefault(name, []).append(index)
        return rebinders

    @cached_property
    def unit_by_line(self) -> dict[int, int]:
        """The innermost, since a method follows its class."""
        return {
            line: index
            for index, unit in enumerate(self.units)
            for line in range(unit.first_line, unit.last_line + 1)
        }

    def methods_of(self, owner: int) -> Sequence[int]:
        return self._methods.get(owner, ())

    def methods_storing(self, owner: int, attribute: str) -> Sequence[int]:
        return self._methods.get((owner, attribute), ())

    @cached_property
    def _methods(self) -> dict[int | tuple[int, str], list[int]]:
        """By class, and by class and an attribute that they store."""
        methods: dict[int | tuple[int, str], list[int]] = {}
        for index, unit in enumerate(self.units):
            if unit.owner is not None:
                methods.setdefault(unit.owner, []).append(index)
                for attribute in unit.stores:
                    methods.setdefault((unit.owner, attribute), []).append(index)
        return methods


class Code:
    """A unit that has been lowered."""

    def __init__(self, file: File, index: int, graph: Graph, moved_by: int) -> None:
        self.file = file
        self.id: UnitId = (file.path, index)
        self.unit = file.units[index] if index >= 0 else Unit(1, 1)
        self.graph = graph
        self.nodes = graph.nodes
        self.scope_of = graph.scope_of
        self._simple: dict[NodeId, bool] = {}
        self._shift = spans.lines(moved_by)

    def is_simple(self, test: NodeId) -> bool:
        """Whether a test depends on a parameter and makes few calls, and so is worth evaluating."""
        if test not in self._simple:
            reached, seen = [test], {test}
            for node in reached:
                if type(self.nodes[node]) is not Parameter:
                    fresh = set(operands(self.nodes[node])) - seen
                    seen |= fresh
                    reached += fresh
            kinds = [type(self.nodes[node]) for node in reached]
            self._simple[test] = Parameter in kinds and kinds.count(Call) <= 3
        return self._simple[test]

    @cached_property
    def scopes_returning(self) -> dict[NodeId, list[Scope]]:
        """The functions whose result each node is."""
        found = defaultdict(list)
        for scope in self.graph.scopes:
            if scope.result is not None:
                found[scope.result].append(scope)
        return found

    @cached_property
    def class_members(self) -> dict[NodeId, NodeId]:
        """For each binding in the body of a class, that class."""
        nodes = ((each, self.nodes[each]) for each in self.graph.landmarks)
        return {
            binding: node_id
            for node_id, node in nodes
            if type(node) is Class
            for binding in (*node.fields, *dict(node.members).values())
        }

    def is_decorated(self, definition: NodeId) -> bool:
        users = map(self.nodes.__getitem__, self.graph.users[definition])
        return any(type(user) is Call and user.decorating for user in users)

    def origin(self, node: NodeId) -> Origin:
        span = self.nodes[node].span
        return Origin(self.file.path, span and span + self._shift)


class _Unloaded(Code):
    """It becomes a `Code` when it is first looked into. Its file or its unit may be gone."""

    def __init__(self, file: File | None, unit: UnitId, loader: Loader) -> None:
        vars(self).update(file=file, id=unit, _loader=loader)

    def __getattr__(self, name: str) -> Any:
        graph, moved_by = vars(self)["_loader"].graph(self.id)
        Code.__init__(self, self.file, self.id[1], graph, moved_by)
        self.__class__ = Code  # type: ignore[assignment]
        return getattr(self, name)


def empty_code(file: File) -> Code:
    """A unit with no nodes, for a question that concerns a file as a whole."""
    top = Scope("", TOP, "function", None, None, (), None, {})
    return Code(file, -1, Graph([Opaque()], [TOP], [()], [top], {}, {}, {}, (), b"\0"), 0)


Place = tuple[Code, NodeId]
"""A node anywhere in the program. A function's or class's place is its identity."""


class Program:
    def __init__(self, files: Sequence[File], loader: Loader, dependencies: Dependencies) -> None:
        self.dependencies = dependencies
        self.files = {file.path: file for file in files}
        if dependencies.is_on:
            self.files = NotingFiles(self.files, dependencies)
        self._loader = loader
        self._code: dict[UnitId, Code] = {}
        self.imports = Imports(self)
        self.users = Users(self)
        self.work = Work(sum(len(file.units) for file in files))

    def reference(self, unit: UnitId) -> Code:
        """The same object as `code` gives, but its graph is loaded only if it is looked at."""
        if unit not in self._code:
            self._code[unit] = _Unloaded(self.files.get(unit[0]), unit, self._loader)
        return self._code[unit]

    def code(self, unit: UnitId) -> Code:
        self.dependencies.on_file(unit[0])
        if unit not in self._code:
            self._code[unit] = Code(self.files[unit[0]], unit[1], *self._loader.graph(unit))
        return self._code[unit]

    def prefetch(self, units: Iterable[UnitId]) -> None:
        """Workers start on these, while the analysis goes on."""
        self._loader.foresee(unit for unit in units if unit not in self._code)

    def is_lowered(self, unit: UnitId) -> bool:
        return unit in self._code

    def units(self) -> list[UnitId]:
        return [(path, i) for path, file in self.files.items() for i in range(len(file.units))]

    def unit(self, unit: UnitId) -> Unit:
        return self.files[unit[0]].units[unit[1]]

    def unit_at(self, site: Site) -> UnitId | None:
        file = self.files.get(site.file)
        index = file.unit_by_line.get(site.line) if file else None
        return None if index is None else (site.file, index)

    def rank(self, unit: UnitId) -> tuple[object, ...]:
        """A sort key for units that share a budget, which renaming a file almost never changes."""
        own = self.unit(unit)
        return tuple(own.binds), own.size, unit

    @query
    def mentions(self, word: str) -> list[UnitId]:
        return self.leads_to(word)

    @query
    def is_mentioned(self, word: str) -> bool:
        return bool(self.mentions(word))

    def leads_to(self, word: str) -> list[UnitId]:
        """The same, for a word that only chooses the units to examine, and decides no value."""
        files = self._files_by_word.get(word, ())
        return [(file.path, index) for file in files for index in file.outline.mentions[word]]

    @query
    def files_binding(self, name: str) -> list[str]:
        return [file.path for file in self.files.values() if name in file.binders]

    @query
    def resolved(self, importer: File, module: str) -> str | None:
        """The first-party path of a module whose name may be computed."""
        return importer.language.resolve(importer.path, module)

    @query
    def submodule(self, reader: File, module: str, name: str) -> str | None:
        return reader.language.submodule(module, name)

    def files_mentioning(self, word: str) -> Sequence[File]:
        return self._files_by_word.get(word, ())

    @query
    def files_using(self, name: str) -> list[str]:
        """The files that reach this outside name through an import."""
        spellings = {name, name + "()"}
        return [p for p, f in self.files.items() if f.outline.imported_names.keys() & spellings]

    @cached_property
    def _files_by_word(self) -> dict[str, list[File]]:
        index = defaultdict(list)
        for file in self.files.values():
            for word in file.outline.mentions:
                index[word].append(file)
        return index

    @query
    def classes_with(self, field: str) -> Sequence[UnitId]:
        """The top-level classes whose own bodies assign this name."""
        return self._classes_by_field.get(field, ())

    @cached_property
    def _classes_by_field(self) -> dict[str, list[UnitId]]:
        index = defaultdict(list)
        for file in self.files.values():
            for number, unit in enumerate(file.units):
                for field in unit.fields:
                    index[field].append((file.path, number))
        return index

    @query
    def methods_named(self, name: str) -> Sequence[UnitId]:
        """The methods of that name in top-level classes."""
        return self._methods_by_name.get(name, ())

    @cached_property
    def _methods_by_name(self) -> dict[str, list[UnitId]]:
        index = defaultdict(list)
        for file in self.files.values():
            for unit in file.units:
                for name, number in unit.methods.items():
                    index[name].append((file.path, number))
        return index

    @query
    def possible_heirs(self, name: str) -> list[UnitId]:
        """The units that may define a descendant of a class so named."""
        found: set[UnitId] = set()
        names, seen = [name], {name}
        for each in names:
            found |= (heirs := self._direct_heirs(each))
            names += (fresh := {bound for unit in heirs for bound in self.unit(unit).binds} - seen)
            seen |= fresh
        return sorted(found, key=self.rank)

    @query
    def _direct_heirs(self, name: str) -> set[UnitId]:
        bases = map(words.base, self.imports.aliases(name))
        return {unit for word in bases for unit in self.mentions(word)}
