"""Finds the files that the deployed service never runs.

A name or a package.json script makes a file a suspect, and with it what it imports. Every other
file is the service's. So is whatever the service imports, mentions in a file of any type, or may
load by convention or by a computed name. Only the suspects that are left are for development.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from posixpath import dirname

from portlint.deployment.entries import Entries
from portlint.deployment.syntax.words import split
from portlint.model.deployment import Starts, is_within
from portlint.model.records import Site
from portlint.reach import conventions
from portlint.reach.mentions import Mentions
from portlint.reach.modules import Modules

_RUNS = re.compile(r"\b(?:node|tsx|ts-node|bun|python3?)(?: +-\S+)* +([\w./-]+)")

UnscannedTexts = Callable[[], Mapping[str, bytes]]
"""Reads the project's other files. It raises OSError if one of them cannot be had."""


class Development:
    def __init__(self, modules: Modules, starts: Starts, unscanned: UnscannedTexts) -> None:
        self._modules = modules
        self._starts = starts
        self._unscanned = unscanned
        self._finder = Entries(list(modules.files), modules.read)

    def holds(self, site: Site) -> bool:
        # The first test reads no text, and settles nearly every file.
        return site.file in self._candidates and site.file in self._files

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
            return self._imports(path, "invoke")
        return bool(conventions.TOOLING_FILE.search(path) or self._tooling_folder(path))

    def _is_build_script(self, path: str) -> bool:
        """Comments and manuals often name this file. An image that lacks it cannot run it."""
        is_left_out = path in self._starts.left_out
        return path == "setup.py" and is_left_out and self._imports(path, "setuptools")

    def _imports(self, path: str, module: str) -> bool:
        units = self._modules.files[path].units
        return any(each.module == module for unit in units for each in unit.imports)

    def _tooling_folder(self, path: str) -> str | None:
        """A `scripts` among routes, or inside a package, is a part of that like any other."""
        if match := conventions.TOOLING_FOLDER.search(path):
            above = path[: match.start()]
            is_packaged = "scripts" in match[0] and f"{above}/__init__.py" in self._modules.files
            if not (is_packaged or conventions.ROUTES.search(f"{above}/")):
                return path[: match.end() - 1]
        return None

    @cached_property
    def _candidates(self) -> set[str]:
        """The suspects and what they import, less what any other file imports."""
        modules = self._modules
        if not self._suspects or not (self.entries or self._starts.dev):
            return set()  # With no sign of a service elsewhere, the scripts may be it.
        found = modules.closure(self._suspects) - self.entries
        found -= {p for p in found - self._suspects if conventions.LOADED_BY_NAME.search(p)}
        return found - modules.closure(modules.files.keys() - found)

    @cached_property
    def _files(self) -> set[str]:
        modules, candidates = self._modules, set(self._candidates)
        declared = {*self._starts.dev, *filter(self._is_build_script, candidates)}
        try:
            others = self._unscanned().keys() - modules.files.keys()
        except OSError:
            return candidates & declared  # The unread file may name any of the others.
        mentions = Mentions([modules.texts, modules.texts_of("others", others)])
        mentions.add(sorted(others), modules.content)
        loading = modules.matching(conventions.LOADER)
        loaders, fresh = set[str](), modules.files.keys() - candidates
        while fresh:
            mentions.add(fresh, modules.content)
            loaders.update(map(dirname, fresh & loading))
            run = (
                p for p in candidates - declared if self._may_run(p, mentions, loaders, candidates)
            )
            fresh = modules.closure(run) & candidates
            candidates -= fresh
        return candidates

    def _may_run(self, path: str, mentions: Mentions, loaders: set[str], left: set[str]) -> bool:
        """Whether the service may run a file without importing it.

        `loaders` are the folders of its files that import by a computed name, and `left` the
        files that are not yet known to be its own.
        """
        if mentions.names_file(path):
            return True
        folder = dirname(path)
        if path not in self._suspects:
            is_below = any(folder == each or is_within(path, each or "/") for each in loaders)
            return is_below or mentions.names_folder(folder)
        if tooling := self._tooling_folder(path):
            is_imported = f"{tooling}/__init__.py" in self._modules.files.keys() - left
            return is_imported or any(map(mentions.names_folder, {tooling, folder}))
        return path.endswith(".py") and mentions.names_folder(folder)
