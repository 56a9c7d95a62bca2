"""The project as the analysis sees it: outlines of everything, and graphs on request."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import Origin
from portlint.ir import spans
from portlint.ir.graph import TOP, Graph
from portlint.ir.nodes import NodeId
from portlint.ir.outline import EVERYTHING, Imported, Outline, Unit
from portlint.model.records import Step

if TYPE_CHECKING:
    from portlint.analysis.evaluate.language import Language

UnitId = tuple[str, int]
"""A file's path, and an index into its outline's units."""


class Loader(Protocol):
    def graph(self, unit: UnitId) -> tuple[Graph, int]:
        """Also gives the lines by which the unit has moved since it was lowered."""

    def foresee(self, units: Iterable[UnitId]) -> None: ...


class File:
    def __init__(self, path: str, outline: Outline, language: Language) -> None:
        self.path = path
        self.outline = outline
        self.units = outline.units
        self.language = language

    @cached_property
    def binders(self) -> dict[str, list[int]]:
        """The units that bind each name as the module runs; star imports under `EVERYTHING`."""
        binders: dict[str, list[int]] = {}
        for index, unit in enumerate(self.units):
            for name in unit.binds:
                binders.setdefault(name, []).append(index)
            if self.outline.eager and any(each.local == EVERYTHING for each in unit.imports):
                binders.setdefault(EVERYTHING, []).append(index)
        return binders

    @cached_property
    def rebinders(self) -> dict[str, list[int]]:
        """The units whose functions may change each name later."""
        rebinders: dict[str, list[int]] = {}
        for index, unit in enumerate(self.units):
            for name in unit.rebinds:
                rebinders.setdefault(name, []).append(index)
        return rebinders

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
        self.unit = file.units[index]
        self.graph = graph
        self.nodes = graph.nodes
        self.scope_of = graph.scope_of
        self.language = file.language
        self.top = Frame(self, TOP)
        self.steps: dict[NodeId, Step] = {}
        self._shift = spans.lines(moved_by)

    def origin(self, node: NodeId) -> Origin:
        span = self.nodes[node].span
        return Origin(self.file.path, span and span + self._shift)


class Program:
    def __init__(self, files: Sequence[File], loader: Loader) -> None:
        self.files = {file.path: file for file in files}
        self._loader = loader
        self._code: dict[UnitId, Code] = {}

    def code(self, unit: UnitId) -> Code:
        if unit not in self._code:
            self._code[unit] = Code(self.files[unit[0]], unit[1], *self._loader.graph(unit))
        return self._code[unit]

    def prefetch(self, units: Iterable[UnitId]) -> None:
        """Workers start on these, while the analysis goes on."""
        self._loader.foresee(unit for unit in units if unit not in self._code)

    def any_frame(self) -> Frame:
        """For evaluation that needs a frame and depends on none."""
        return next(iter(self._code.values())).top

    def unit(self, unit: UnitId) -> Unit:
        return self.files[unit[0]].units[unit[1]]

    def mentions(self, word: str) -> list[UnitId]:
        files = self._files_by_word.get(word, ())
        return [(file.path, index) for file in files for index in file.outline.mentions[word]]

    @cached_property
    def _files_by_word(self) -> dict[str, list[File]]:
        index = defaultdict(list)
        for file in self.files.values():
            for word in file.outline.mentions:
                index[word].append(file)
        return index

    @cached_property
    def definitions(self) -> Counter[str]:
        """How many top-level classes define a method of each name."""
        return Counter(n for f in self.files.values() for unit in f.units for n in unit.methods)

    def imports(self) -> Iterator[tuple[File, int, Imported]]:
        for file in self.files.values():
            for index, unit in enumerate(file.units):
                for imported in unit.imports:
                    yield file, index, imported

    @cached_property
    def _importers(self) -> dict[str | None, list[tuple[File, int, Imported]]]:
        by_member = defaultdict(list)
        for entry in self.imports():
            by_member[entry[2].member].append(entry)
        return dict(by_member)

    @cached_property
    def _star_importers(self) -> dict[str | None, list[tuple[File, int, Imported]]]:
        by_target = defaultdict(list)
        for file, index, imported in self._importers.get(EVERYTHING, ()):
            target = file.language.resolve(file.path, imported.module)
            by_target[target].append((file, index, imported))
        return dict(by_target)

    def importers(self, path: str, name: str) -> Iterator[tuple[File, int, str]]:
        """Each unit that imports this name from this file, and what it calls it."""
        for file, index, imported in self._importers.get(name, ()):
            if file.language.resolve(file.path, imported.module) == path:
                yield file, index, imported.local
        for file, index, _ in self._star_importers.get(path, ()):
            yield file, index, name

    def all_importers(self, file: File, name: str) -> Iterator[tuple[File, str, str]]:
        """Each file that the name reaches, through any others, with its name there and here."""
        holders, seen = [(file, name)], {(file, name)}
        for holder, member in holders:
            for importer, _, local in self.importers(holder.path, member):
                if (importer, local) not in seen:
                    seen.add((importer, local))
                    holders.append((importer, local))
                    yield importer, member, local

    def module_aliases(self, file: File) -> set[str]:
        """The names under which any file may hold this one as a module."""
        return self.aliases(file.language.module_name(file.path)) | self._whole_imports[file.path]

    @cached_property
    def _whole_imports(self) -> defaultdict[str | None, set[str]]:
        by_target: defaultdict[str | None, set[str]] = defaultdict(set)
        for file, _, imported in self._importers.get(None, ()):
            by_target[file.language.resolve(file.path, imported.module)].add(imported.local)
        return by_target

    def aliases(self, name: str) -> set[str]:
        """The name, and any that an import gives to something so called."""
        return {name, *(imported.local for _, _, imported in self._importers.get(name, ()))}
