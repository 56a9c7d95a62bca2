"""Finds the code that the deployed service never runs.

A name or a package.json script puts a file under suspicion, and with it what it imports. Every
other file is the service's. So is whatever the service imports, names in a string, or may load by
convention. What is still under suspicion after that is for development.
"""

import re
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
from portlint.reach.strings import Strings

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
            if conventions.SERVICE_SCRIPT.match(name) and not conventions.BUILD_SCRIPT.match(name):
                found.update(finder.in_command(split(script)))
        return (found & self._modules.files.keys()) - set(self._starts.dev)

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
        is_possible = bool(self._modules.files[path].mentioning("__name__"))
        self._modules.seek(b"__main__")
        return is_possible and b"__main__" in self._modules.content(path)

    @cached_property
    def _suspects(self) -> set[str]:
        files, scripts = self._modules.files, self._finder.manifests.scripts
        builds = (text for name, text in scripts.items() if conventions.BUILD_SCRIPT.match(name))
        run = (
            p for text in builds for word in _RUNS.findall(text) for p in self._finder.file(word)
        )
        found = {path for path in run if not conventions.ENTRY_POINT.search(path)}
        found.update(filter(self._is_tooling, files), self._starts.dev)
        return (found & files.keys()) - self._named_entries

    def _is_tooling(self, path: str) -> bool:
        if path == "tasks.py":  # Celery's, unless it is Invoke's
            units = self._modules.files[path].units
            return any(each.module == "invoke" for unit in units for each in unit.imports)
        return bool(conventions.TOOLING_FILE.search(path) or self._tooling_folder(path))

    def _tooling_folder(self, path: str) -> str | None:
        """A `scripts` among routes, or inside a package, is a part of that like any other."""
        if match := conventions.TOOLING_FOLDER.search(path):
            above = path[: match.start()]
            is_packaged = "scripts" in match[0] and f"{above}/__init__.py" in self._modules.files
            if not (is_packaged or conventions.ROUTES.search(f"{above}/")):
                return path[: match.end() - 1]
        return None

    @cached_property
    def _files(self) -> set[str]:
        modules, declared = self._modules, set(self._starts.dev)
        if not self._suspects or not (self.entries or declared):
            return set()  # With no sign of a service elsewhere, the scripts may be it.
        doubted = modules.closure(self._suspects) - self.entries
        doubted -= {p for p in doubted - self._suspects if conventions.LOADED_BY_NAME.search(p)}
        service, fresh = set[str](), modules.files.keys() - doubted
        read = [*conventions.PLATFORM_FILES]
        while fresh:
            fresh = modules.closure(fresh) - service
            service |= fresh
            doubted -= fresh
            strings = Strings(
                {path: modules.content(path) for path in (*read, *fresh)}, modules.seek
            )
            names = {name for path in service for name in splitext(path)[0].split("/")}
            loaded = (p for p in doubted - declared if self._may_load(p, strings, service, names))
            fresh, read = set(loaded), []
        return doubted

    def _may_load(self, path: str, strings: Strings, service: set[str], names: set[str]) -> bool:
        """Whether the service may run a file without importing it. `names` are its own files'."""
        stem = "/".join(splitext(path)[0].removesuffix("/__init__").split("/")[-2:])
        spellings = {stem, stem.replace("/", "."), basename(path)} - {"__init__.py"}
        if any(map(strings.has, spellings)):
            return True
        if path not in self._suspects:
            is_below = any(is_within(path, folder or "/") for folder in strings.loading_folders)
            return is_below or strings.loads_folder(basename(dirname(path)))
        folder = self._tooling_folder(path)
        if folder is None or f"{folder}/__init__.py" in service:
            return folder is not None
        return basename(folder) not in names and strings.loads_folder(basename(folder))

    @cached_property
    def _functions(self) -> set[UnitId]:
        """The plain functions of the service's files that only development code names."""
        if not self._files:
            return set()
        modules = self._modules
        service = [file for path, file in modules.files.items() if path not in self._files]
        imports = ((file, each) for file in service for unit in file.units for each in unit.imports)
        imported = {each.member for f, each in imports if f.language.resolve(f.path, each.module)}
        strings = Strings({file.path: modules.content(file.path) for file in service}, modules.seek)
        users = {
            (file.path, index): self._users(unit.binds[0]) - {(file.path, index)}
            for file in service
            if file.path.endswith(".py") and file.path not in self.entries
            for index, unit in enumerate(file.units)
            if len(unit.binds) == 1 and not unit.is_class and unit.binds[0] not in imported
        }
        found: set[UnitId] = set()
        while fresh := {
            unit
            for unit in users.keys() - found
            if users[unit]
            and all(user in found or user[0] in self._files for user in users[unit])
            and self._is_only_called(unit, strings)
        }:
            found |= fresh
        return found

    def _users(self, name: str) -> set[UnitId]:
        mentions = self._modules.program.mentions
        return {*mentions(name), *mentions(words.attribute(name))}

    def _is_only_called(self, unit_id: UnitId, strings: Strings) -> bool:
        """A decorator may register a function, and a string may name it."""
        unit = self._modules.program.code(unit_id).unit
        is_plain = self._modules.line(unit_id[0], unit.first_line).startswith((b"def ", b"async "))
        return is_plain and not strings.has(unit.binds[0])
