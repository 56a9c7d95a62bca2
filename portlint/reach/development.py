"""Finds the code that the deployed service never runs.

A name or a package.json script puts a file under suspicion, and with it what it imports. Every
other file is the service's. So is whatever the service imports, names in a string, or may load by
convention. What is still under suspicion after that is for development.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, dirname, splitext

from portlint.analysis.index.program import UnitId
from portlint.deployment.entries import Entries
from portlint.deployment.syntax.words import split
from portlint.ir import words
from portlint.model.deployment import Starts, is_within
from portlint.model.records import Site
from portlint.reach import conventions
from portlint.reach.modules import Modules

_RUNS = re.compile(r"\b(?:node|tsx|ts-node|bun|python3?)(?: +-\S+)* +([\w./-]+)")


class Development:
    def __init__(self, modules: Modules, starts: Starts) -> None:
        self._modules = modules
        self._starts = starts
        self._finder = Entries(list(modules.files), modules.read)

    def holds(self, site: Site) -> bool:
        if site.file in self._files:
            return True
        return bool(self._functions) and self._modules.unit_at(site) in self._functions

    @cached_property
    def _named_entries(self) -> set[str]:
        """Those that a start command, package.json or pyproject.toml gives."""
        finder, manifests = self._finder, self._finder.manifests
        found = {*self._starts.entries, *self._starts.service}
        for target in (*manifests.programs.values(), *manifests.exported):
            found.update(finder.file(target) or finder.module(target))
        for name, script in manifests.scripts.items():
            if not conventions.BUILD_SCRIPT.match(name):
                is_service = re.match(
                    r"(?:pre)?(?:start|serve|dev$)|.*(?:prod|worker|migrat|cron)", name
                )
                found.update(finder.in_command(split(script)) if is_service else ())
        return found & self._modules.files.keys() - set(self._starts.dev)

    @cached_property
    def entries(self) -> set[str]:
        """The files at which the service may start."""
        files = (file for path, file in self._modules.files.items() if path not in self._suspects)
        return self._named_entries | {
            file.path
            for file in files
            if conventions.ENTRY_POINT.search(file.path) or self._is_program(file.path)
        }

    def _is_program(self, path: str) -> bool:
        is_possible = "__name__" in self._modules.files[path].outline.mentions
        return is_possible and b"__main__" in self._modules.content(path)

    @cached_property
    def _suspects(self) -> set[str]:
        files = self._modules.files
        found = {path for path in files if self._is_tooling(path)}
        for name, script in self._finder.manifests.scripts.items():
            for word in _RUNS.findall(script) if conventions.BUILD_SCRIPT.match(name) else ():
                found.update(
                    p for p in self._finder.file(word) if not conventions.ENTRY_POINT.search(p)
                )
        return found.union(self._starts.dev) & files.keys() - self._named_entries

    def _is_tooling(self, path: str) -> bool:
        if path == "tasks.py":  # Celery's, unless it is Invoke's
            units = self._modules.files[path].units
            return any(each.module == "invoke" for unit in units for each in unit.imports)
        if match := conventions.TOOLING.search(path):
            # A package's own `scripts` is a part of it like any other.
            above = path[: match.start()]
            return "scripts" not in match[0] or f"{above}/__init__.py" not in self._modules.files
        return False

    @cached_property
    def _files(self) -> set[str]:
        modules, declared = self._modules, set(self._starts.dev)
        if not self._suspects or not (self.entries or declared):
            return set()  # With no sign of a service elsewhere, the scripts may be it.
        doubted = modules.closure(self._suspects) - self.entries
        doubted -= {p for p in doubted - self._suspects if conventions.LOADED_BY_NAME.search(p)}
        texts = {name: modules.content(name) for name in conventions.PLATFORM_FILES}
        service: set[str] = set()
        fresh = modules.files.keys() - doubted
        while fresh:
            fresh = modules.closure(fresh) - service
            service |= fresh
            doubted -= fresh
            texts |= {path: modules.content(path) for path in fresh}
            search = _Search(texts)
            fresh = {path for path in doubted - declared if self._is_named(path, search)}
            texts = {}
        return doubted

    def _is_named(self, path: str, search: "_Search") -> bool:
        """Whether the service's code may run a file without importing it."""
        stem, folder = splitext(path)[0].removesuffix("/__init__"), dirname(path)
        dotted = ".".join(stem.split("/")[-2:])
        names = {
            dotted,
            dotted.replace(".", "/"),
            *([] if path.endswith("__init__.py") else [basename(path)]),
        }
        if any(map(search.has_quoted, names)):
            return True
        if path not in self._suspects and any(is_within(path, f or "/") for f in search.loaders):
            return True
        is_package = f"{folder}/__init__.py" in self._modules.files
        return bool(folder) and search.has_folder(basename(folder), anywhere=is_package)

    @cached_property
    def _functions(self) -> set[UnitId]:
        """The plain functions of the service's files that only development code names."""
        modules, program = self._modules, self._modules.program
        if not self._files:
            return set()
        service = [file for path, file in modules.files.items() if path not in self._files]
        imported = {i.member for file in service for unit in file.units for i in unit.imports}
        search = _Search({file.path: modules.content(file.path) for file in service})
        candidates = {
            (file.path, index): unit.binds[0]
            for file in service
            if file.path.endswith(".py") and file.path not in self.entries
            for index, unit in enumerate(file.units)
            if len(unit.binds) == 1 and not unit.is_class and unit.binds[0] not in imported
        }
        found: set[UnitId] = set()
        while True:
            fresh = {
                unit
                for unit, name in candidates.items()
                if unit not in found
                and (
                    users := {*program.mentions(name), *program.mentions(words.attribute(name))}
                    - {unit}
                )
                and all(user in found or user[0] in self._files for user in users)
                and modules.line(unit[0], program.unit(unit).first_line).startswith(
                    (b"def ", b"async ")
                )
                and not search.has_quoted(name, after=".:")
            }
            if not fresh:
                return found
            found |= fresh


class _Search:
    """Looks for names among the strings of some files."""

    def __init__(self, texts: dict[str, bytes]) -> None:
        self._texts = texts

    @cached_property
    def _strings(self) -> bytes:
        """Those with no blank in them, one a line. A platform's file counts word for word."""
        found: set[bytes] = set()
        for path, text in self._texts.items():
            is_code = path not in conventions.PLATFORM_FILES
            found.update(_STRING.findall(text) if is_code else text.split())
        return b"\n".join([b"", *found, b""])

    @cached_property
    def _loading(self) -> dict[str, bytes]:
        return {path: text for path, text in self._texts.items() if conventions.LOADER.search(text)}

    @property
    def loaders(self) -> Iterable[str]:
        """The folders of the files that import by a computed name."""
        return map(dirname, self._loading)

    def has_quoted(self, name: str, after: str = "./ ") -> bool:
        ends = [f"{before}{name}{end}".encode() for before in f"\n{after}" for end in "\n.: "]
        return name.encode() in self._strings and any(each in self._strings for each in ends)

    def has_folder(self, name: str, anywhere: bool) -> bool:
        pattern = re.compile(rb"""["'`](?:\.*/)*%s[./]?[*{$"'`]""" % re.escape(name.encode()))
        texts = self._texts if anywhere else self._loading
        return any(name.encode() in text and pattern.search(text) for text in texts.values())


_STRING = re.compile(rb"""["'`]((?:(?:python3?|node|tsx) (?:-m )?)?[\w./:-]+)(?=["'`]| -)""")
