"""Who imports a name, and from where."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.index.dependencies import query
from portlint.ir import words
from portlint.ir.outline import EVERYTHING, Imported

if TYPE_CHECKING:
    from portlint.analysis.index.program import File, Program

COMMON_NAMES = frozenset(
    """add append apply build call clear close connect connection copy create data decode delete
    dump encode execute exists extend filter find format get handle index init insert items join
    keys list load log move name open parse path pop post process push put read remove rename
    render replace request reset run save send set setdefault setup split start stop update url
    validate value values write""".split()  # noqa: SIM905
)
_CAPITALISED = re.compile(r"[A-Z][a-z0-9]+|[A-Z0-9]+(?![a-z])")
_CONFIGURATION = {"cfg", "conf", "config", "configuration", "settings"}


def usual_names(cls: str) -> set[str]:
    """What an instance of `LocalFileStore` tends to be called: `file_store`, `store`."""
    parts = [each.lower() for each in _CAPITALISED.findall(cls)]
    names = {"_".join(parts[start:]) for start in range(len(parts))}
    return names | _CONFIGURATION if names & _CONFIGURATION else names


class Naming(ABC):
    """How a language names its modules and members. One instance serves one project."""

    initialiser: str
    """The method that a constructor runs."""
    class_attribute = ""
    """The attribute of an instance that is its class."""
    catch_all = ""
    """The function that a module calls for a name that it lacks: Python's `__getattr__`."""
    always_tracked: frozenset[str] = frozenset()
    """External names whose results may be anything that a rule watches, such as dynamic imports."""
    keys_are_attributes = False
    """`a.b` is `a["b"]`, and a module is an object like any other."""
    container_changers: frozenset[str] = frozenset()
    """The methods of built-in containers that change them."""
    namespaces: tuple[str, ...] = ()
    """The built-in functions that give a module's names as a mapping."""
    all_fields: tuple[str, ...] = ()
    """The attributes and methods by which an object gives all its fields at once."""
    frameworks_methods: frozenset[str] = frozenset()
    """Calls, as the source spells them, that are a framework's whatever the project defines."""
    all_arguments = ""
    """The name by which a function has its arguments, whatever its parameters."""

    @abstractmethod
    def resolve(self, importer: str, module: str) -> str | None:
        """The path of the first-party file or folder that an import names."""

    @abstractmethod
    def is_ambient(self, name: str) -> bool:
        """Whether the name is there without an import."""

    def is_special(self, member: str) -> bool:
        """Whether the language calls it, so that the source seldom names it."""
        return member == self.initialiser

    def is_distinctive(self, member: str) -> bool:
        """Whether the name is rare enough that `anything.name` is probably this member."""
        return member not in COMMON_NAMES and not self.is_special(member)

    def loaded_files(self, importer: str, imported: Imported) -> Iterator[str]:
        """The first-party files that running an import may load."""
        if module := self.resolve(importer, imported.loads):
            yield module
            if imported.member and (submodule := self.submodule(module, imported.member)):
                yield submodule

    def exported_as(self, variable: str) -> str | None:
        """What importers call a module's variable. Empty if it is the module as a whole."""
        return variable

    def module_name(self, path: str) -> str:
        """The name by which a module's package holds it."""
        return ""

    def full_name(self, path: str) -> str:
        """The module's dotted name, in a language where that depends on the files around it."""
        return ""

    def outside_name(self, module: str) -> str:
        """What catalogue rows call a module that is not first-party."""
        return module

    def submodule(self, module: str, name: str) -> str | None:
        return None


class Importer(NamedTuple):
    file: File
    unit: int
    local: str
    """The name under which the importing file has it."""


class Imports:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.dependencies = program.dependencies
        self._by_member: dict[str | None, list[tuple[File, int, Imported]]] = defaultdict(list)
        for entry in self:
            self._by_member[entry[2].member].append(entry)
        self._targets: dict[str | None, dict[str | None, list[Importer]]] = {}
        self._stars: dict[File, dict[str | None, list[int]]] = defaultdict(dict)
        """For each file, the units that import everything from each other one."""
        self._star_importers: dict[str | None, set[File]] = defaultdict(set)
        for target, importers in self._by_target(EVERYTHING).items():
            for file, index, _ in importers:
                self._stars[file].setdefault(target, []).append(index)
                self._star_importers[target].add(file)
        self._star_reexporters = {file for file in self._stars if file.path in self._star_importers}
        """The files that have star imports, and that others import everything from."""
        plain = {path for path, file in program.files.items() if file not in self._stars}
        self._opaque_stars = {file: set(each) - plain for file, each in self._stars.items()}
        """The star imports of external modules, or of modules that have star imports themselves."""

    def __iter__(self) -> Iterator[tuple[File, int, Imported]]:
        for file in self._program.files.values():
            for index, unit in enumerate(file.units):
                for imported in unit.imports:
                    yield file, index, imported

    def _by_target(self, member: str | None) -> Mapping[str | None, list[Importer]]:
        if member not in self._targets:
            targets = self._targets[member] = {}
            for file, index, imported in self._by_member.get(member, ()):
                target = file.language.resolve(file.path, imported.module)
                targets.setdefault(target, []).append(Importer(file, index, imported.local))
        return self._targets[member]

    @query
    def files_importing(self, path: str) -> list[File]:
        """The files with an import that loads this one."""
        return list(self._files_by_loaded.get(path, ()))

    @cached_property
    def _files_by_loaded(self) -> dict[str, dict[File, None]]:
        found: dict[str, dict[File, None]] = defaultdict(dict)
        for file, _, imported in self:
            # The base method, since Python's own also gives each parent's `__init__.py`.
            for path in Naming.loaded_files(file.language, file.path, imported):
                found[path][file] = None
        return found

    def stars_offering(self, file: File, name: str) -> set[int]:
        """The file's units whose star imports may bring in the name."""
        return self._stars_offering(file, name) if self._stars.get(file) else set()

    @query
    def _stars_offering(self, file: File, name: str) -> set[int]:
        targets = self._stars.get(file, {})
        offering = targets.keys() & self._binders.get(name, {}).keys() | self._opaque_stars.get(
            file, set()
        )
        return {index for target in offering for index in targets[target]}

    @cached_property
    def _binders(self) -> dict[str, dict[str | None, None]]:
        """For each name, the star-imported files that bind it."""
        binders: dict[str, dict[str | None, None]] = defaultdict(dict)
        for file in self._program.files.values():
            if file.path in self._star_importers:
                for name in (*file.binders, *file.rebinders):
                    binders[name][file.path] = None
        return binders

    @query
    def importers(self, path: str, name: str) -> list[Importer]:
        """Each unit that imports this name from this file. A star import counts if the name is
        used.
        """
        found = list(self._by_target(name).get(path, ()))
        if starring := self._star_importers.get(path):
            imported_from = map(self._program.files.get, filter(None, self._by_target(name)))
            users = {*self._program.files_mentioning(name), *imported_from}
            held_as_modules = (
                self._used_as_modules
                if self._program.files_mentioning(words.attribute(name))
                else set()
            )
            wanted = (
                (starring & users)
                | (starring & self._star_reexporters)
                | (starring & held_as_modules)
            )
            for file in sorted(wanted, key=lambda file: file.path):
                found += (Importer(file, index, name) for index in self._stars[file][path])
        return found

    @cached_property
    def _used_as_modules(self) -> set[File]:
        """The files with star imports that another file may refer to as a module."""
        return {
            file
            for file in self._stars
            if file.path in self._by_target(None)
            or any(map(self._program.files_mentioning, self._ways_to(file)))
        }

    def _name_of(self, file: File) -> str:
        return file.language.module_name(file.path)

    def _ways_to(self, file: File) -> set[str]:
        return {*self.aliases(self._name_of(file)), words.attribute(self._name_of(file))}

    def packages_serving(self, file: File, name: str) -> Iterator[File]:
        """The packages around the file that may serve this name through their `__getattr__`."""
        for source in map(self._program.files.get, filter(None, self._by_target(name))):
            is_around = source and file.path.startswith(source.path.rpartition("/")[0])
            if source and is_around and source.language.catch_all in source.binders:
                yield source

    @query
    def module_aliases(self, file: File) -> set[str]:
        """The names under which any file may hold this one as a module."""
        whole = self._by_target(None).get(file.path, ())
        return self.aliases(self._name_of(file)).union(each.local for each in whole)

    def aliases(self, name: str) -> set[str]:
        """The name, and each that `import … as` gives to a first-party name spelled like it."""
        own = (importers for target, importers in self._by_target(name).items() if target)
        return {name, *(each.local for importers in own for each in importers)}
