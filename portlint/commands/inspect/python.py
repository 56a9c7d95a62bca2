"""Narrows a Python package to the code that some of its names can run.

A unit leads to each module-level name that it mentions, and a class to all of its methods. Where
that cannot be followed, as with an import by a computed name, the whole package counts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from pathlib import PurePosixPath

from portlint.analysis.discover.hook_table import HookTable
from portlint.api.packages import unknown_python_package
from portlint.commands.check.inspected import EVERY_PART
from portlint.commands.inspect.installed import Installed
from portlint.commands.inspect.reachable import Dependency, Narrowing, Reached
from portlint.ir import words
from portlint.ir.outline import COMPUTED, EVERYTHING, Imported, UnitId
from portlint.languages.python.semantics.modules import ModuleResolver
from portlint.project.names import is_test
from portlint.reach.conventions import TOOLING_FOLDER

_LOADERS = ("import_module", "__import__", "iter_modules", "walk_packages", "__subclasses__")
_LOADS_BY_NAME = {word for name in _LOADERS for word in (name, words.attribute(name))}
_LIBRARY_LOADERS = ("CDLL", "cdll", "WinDLL", "dlopen")
_LOADS_A_LIBRARY = {word for name in _LIBRARY_LOADERS for word in (name, words.attribute(name))}
_EXTENSION = re.compile(r"(?:.*/)?([^./]*)\.[^/]*(?:so|pyd)")
_NATIVE = "it has native code"
_FEW_FILES = 100
_SIGNS = {
    *map(words.text, ("://", ".com", ".org", ".net", ".io")),
    *("open", *map(words.attribute, ("open", "write_text", "write_bytes", "mkdir", "touch"))),
}
_ACTS = re.compile(r"(?!(?:datetime|time|random|secrets|uuid|typing|dataclasses|pydantic|enum)\.)")
"""Any watched name but those of the clock, of randomness and of records."""

Name = tuple[str, str]
"""A module's path, and a name in it. `EVERYTHING` is all its names, and "" only its loading."""
Lead = UnitId | Name | Dependency | str
"""Where the search goes on. A string is an obstacle."""

_WHOLE: Name = ("", EVERYTHING)
_ANY: Name = ("", "")
"""An import by a computed name, which may load any module."""


class PythonNarrowing(Narrowing):
    def __init__(self, name: str, installed: Installed, hooks: HookTable) -> None:
        super().__init__(name, installed, hooks)
        self._paths = {path for path in installed.files if path.endswith(".py")}
        self._modules = ModuleResolver(self._paths, "", lambda _: False)
        self._extensions = {m[1] for m in map(_EXTENSION.fullmatch, installed.files) if m}
        self._leads = cache(lambda lead: set(self._leads_from(lead)))
        self._lines = cache(lambda path: self.read(path).splitlines())
        self._words = cache(self._words_by_unit)
        self._names = cache(self._units_by_name)
        self._kin = cache(self._classes_and_methods)

    def reached(self, part: str, *, by_name: bool) -> Reached:
        pending: list[Lead] = [_WHOLE] if part == EVERY_PART else list(self._start(part))
        found, seen = Reached(set(), set(), set()), set(pending)
        for lead in pending:
            if isinstance(lead, str):
                found.obstacles.add(lead)
            elif isinstance(lead, Dependency):
                found.dependencies.add(lead)
            else:
                if isinstance(lead[1], int):
                    found.units.add((lead[0], lead[1]))
                pending += (fresh := self._leads(lead) - seen if by_name or lead != _ANY else set())
                seen |= fresh
        if not found.units and _WHOLE not in seen:  # The name is made in some other way.
            return self.reached(EVERY_PART, by_name=by_name)
        return found

    def to_analyse(self) -> list[str]:
        """Of a large package, only the files that spell an address or use a watched library.

        A generated client has thousands of others, which only pass its one request their own paths.
        Without them a wrapper has no callers, and reports an unknown in place of their values.
        """
        if len(self.files) <= _FEW_FILES:
            return super().to_analyse()
        chosen = set(filter(self._may_have_an_effect, self.files))
        for path in list(chosen):
            for each in (i for unit in self.outline(path).units for i in unit.imports):
                if module := self._modules.resolve(path, each.module):
                    chosen |= {module, self._modules.submodule(module, each.member or "") or module}
        packages = {f"{up}/__init__.py" for path in chosen for up in PurePosixPath(path).parents}
        return sorted((chosen | packages) & self.files)

    def _may_have_an_effect(self, path: str) -> bool:
        outline = self.outline(path)
        watched = (name for name in outline.imported_names if self._hooks.passes_through(name))
        return not outline.mentions.keys().isdisjoint(_SIGNS) or any(map(_ACTS.match, watched))

    def _start(self, part: str) -> Iterator[Lead]:
        """The longest module in the dotted name, and the name that is taken from it."""
        names = part.removesuffix(f".{COMPUTED}").split(".")
        yield from [_ANY] if part.endswith(COMPUTED) else ()
        for end in range(len(names), 0, -1):
            if module := self._modules.resolve("", ".".join(names[:end])):
                yield module, names[end] if names[end:] else EVERYTHING
                # In `from geo import client`, a name may hide the module `client`.
                parent = self._modules.resolve("", ".".join(names[: end - 1])) if end > 1 else None
                if parent and not self._is_only_a_module(parent, names[end - 1]):
                    yield parent, names[end - 1]
                return

    def _leads_from(self, lead: UnitId | Name) -> Iterator[Lead]:
        path, what = lead
        if lead == _ANY:
            yield _WHOLE
        elif lead == _WHOLE:
            yield from self._units_of(sorted(filterfalse(_is_tooling, self._paths)))
            yield from () if self._paths else [_NATIVE]
        elif isinstance(what, int):
            yield from self._from_unit(path, what)
        elif path not in self._paths:  # It is a folder with no `__init__.py`.
            inner = self._modules.submodule(path, what)
            yield (inner, EVERYTHING) if inner else _WHOLE
        elif what:
            yield path, ""
            yield from self._from_name(path, what)
        else:
            yield from self._from_loading(path)

    def _from_loading(self, path: str) -> Iterator[Lead]:
        """A statement that binds nothing is there for its effect, which an import has too."""
        folder = path.removesuffix("/__init__.py").rpartition("/")[0]
        if f"{folder}/__init__.py" in self._paths:
            yield f"{folder}/__init__.py", ""
        for index, unit in enumerate(self.outline(path).units):
            if unit.only_imports:
                loaded = (self._modules.resolve(path, each.loads) for each in unit.imports)
                yield from ((each, "") for each in loaded if each and each in self._paths)
            elif not unit.binds and unit.owner is None:
                is_inert = self._first_line(path, index).startswith((b"if __name__", b'"', b"'"))
                yield from () if is_inert else [(path, index)]

    def _from_name(self, path: str, name: str) -> Iterator[Lead]:
        names, inner = self._names(path), self._modules.submodule(path, name)
        leads = list(self._bound_to(path, names if name == EVERYTHING else [name], set()))
        # A file with newer syntax than this Python's is one unit, which lists no names.
        leads += self._units_of([path]) if not names else ()
        leads += [(inner, EVERYTHING)] if inner else ()
        yield from leads or ([(path, "__getattr__")] if "__getattr__" in names else ())

    def _from_unit(self, path: str, index: int) -> Iterator[Lead]:
        unit, mentioned = self.outline(path).units[index], self._words(path)[index]
        yield path, ""
        if mentioned & _LOADS_BY_NAME:  # A module's `__getattr__` loads what was asked for.
            yield _WHOLE if "__getattr__" in unit.binds else _ANY
        yield from [_NATIVE] if mentioned & _LOADS_A_LIBRARY else ()
        yield from ((path, each) for each in self._kin(path)[index])
        for each in unit.imports:
            yield from self._imported(path, index, each, mentioned)
        yield from self._bound_to(path, filter(str.isidentifier, mentioned), mentioned)

    def _bound_to(self, path: str, names: Iterable[str], mentioned: set[str]) -> Iterator[Lead]:
        """The units that bind these names of a module, and what it imports under them."""
        binders, units = self._names(path), self.outline(path).units
        stars = [(i, each) for i in binders.get(EVERYTHING, ()) for each in units[i].imports]
        for name in names:
            for index in binders.get(name, ()):
                if not units[index].only_imports:
                    yield path, index
                for each in units[index].imports:
                    if each.local == name:
                        yield from self._imported(path, index, each, mentioned)
            for index, each in (star for star in stars if star[1].local == EVERYTHING):
                module = self._modules.resolve(path, each.module)
                yield from [(module, name)] if module else self._imported(path, index, each, set())

    def _imported(
        self, path: str, index: int, each: Imported, mentioned: set[str]
    ) -> Iterator[Lead]:
        """`mentioned` are the words of the unit that uses the import."""
        module = self._modules.resolve(path, each.module)
        is_optional = not self._first_line(path, index).startswith((b"import", b"from"))
        dotted = ".".join(filter(None, (each.loads, each.member))).removesuffix(".*")
        if module is None:
            if self._extensions.intersection(dotted.split(".")):
                yield from () if is_optional else [_NATIVE]
            elif (package := unknown_python_package(dotted, self._knows)) and package != self.name:
                yield Dependency(package, dotted, is_optional)
            return
        inner = self._modules.submodule(module, each.member) if each.member else module
        if each.member in self._extensions and not (inner or is_optional):
            yield _NATIVE
        if inner:
            yield from self._taken_from(inner, each.local, mentioned)
        if each.member and not (inner and self._is_only_a_module(module, each.member)):
            yield module, each.member

    def _is_only_a_module(self, package: str, name: str) -> bool:
        return package not in self._paths or name not in self._names(package)

    def _taken_from(self, module: str, holder: str, mentioned: set[str]) -> Iterator[Lead]:
        """The names that a unit reads from a module, which it calls `holder`."""
        prefix = words.member(holder, "")
        names = [word.removeprefix(prefix) for word in mentioned if word.startswith(prefix)]
        if not names or (holder in mentioned and words.only_looked_into(holder) not in mentioned):
            yield module, EVERYTHING
        for name in names:
            inner = self._modules.submodule(module, name)
            if inner and name != holder and self._is_only_a_module(module, name):
                yield from self._taken_from(inner, name, mentioned)
            else:
                yield module, name

    def _first_line(self, path: str, index: int) -> bytes:
        number = self.outline(path).units[index].first_line
        return b"".join(self._lines(path)[number - 1 : number])

    def _words_by_unit(self, path: str) -> dict[int, set[str]]:
        found = defaultdict(set)
        for word, units in self.outline(path).mentions.items():
            for index in units:
                found[index].add(word)
        return found

    def _units_by_name(self, path: str) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, unit in enumerate(self.outline(path).units):
            stars = (each.local for each in unit.imports if each.local == EVERYTHING)
            for name in {*unit.binds, *unit.rebinds, *stars}:
                found[name].append(index)
        return dict(found)

    def _classes_and_methods(self, path: str) -> dict[int, list[int]]:
        """Each class's methods, and each method's class."""
        found = defaultdict(list)
        for index, unit in enumerate(self.outline(path).units):
            if unit.owner is not None:
                found[unit.owner].append(index)
                found[index].append(unit.owner)
        return found


def _is_tooling(path: str) -> bool:
    """The package's own name does not count, even if it is `tools`."""
    return is_test(path) or bool(TOOLING_FOLDER.search("/" + path.partition("/")[2]))
