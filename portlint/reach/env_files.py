"""Finds the variables that are read before an env file is loaded.

An entry point is stepped through in the order in which it would run: its imports, its own
statements, and the functions that those call. That stops at the first load.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from portlint.analysis.flow.resolver import FunctionTarget, Resolver
from portlint.analysis.index.program import Code, UnitId
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling
from portlint.ir.outline import Imported, Unit
from portlint.model.deployment import EarlyRead
from portlint.model.records import Site, Step
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES
from portlint.reach.conditions import doubt_at
from portlint.reach.conventions import (
    ENV_FILE_LOADERS,
    ENV_FILE_MODULES,
    TOOLING_FILE,
    TOOLING_FOLDER,
)
from portlint.reach.modules import Modules

_LOADER_WORDS = {name.rpartition(".")[2] for name in ENV_FILE_LOADERS} - {"config"}
_LOADER_PACKAGES = ENV_FILE_MODULES | {
    name.partition(".")[0] for name in ENV_FILE_LOADERS if name.endswith(("dotenv", "config"))
}
_LOADS = re.compile(rb"\brequire\(|\bawait import\(")
_DEEPEST = 60
_CALLS_FOLLOWED = 3

_Route = tuple[Step, ...]


class _Loaded(Exception):
    def __init__(self, site: Site, is_plain: bool) -> None:
        self.site = site
        self.is_plain = is_plain
        """It has no argument or condition that a read beside it could be for."""


class EnvFiles:
    def __init__(self, modules: Modules, resolver: Resolver, reads: set[Site]) -> None:
        self._resolver = resolver
        self._modules = modules
        self._reads = reads
        self._seen: set[object] = set()
        self._met: list[tuple[Site, _Route]] = []

    def early_reads(self, entries: Iterable[str]) -> list[EarlyRead]:
        found: dict[Site, EarlyRead] = {}
        loading, never_load = {path for path, _ in self._loaders}, set[object]()
        for entry in sorted({*entries, *self._unimported_loaders}) if loading else ():
            if loading.isdisjoint(self._modules.closure([entry])):
                continue
            # Entry points share most of their imports, and most never come to a load.
            if not self._first_load(entry, set(never_load)):
                never_load = self._seen
            elif load := self._first_load(entry, set()):
                last = Step(load.site, "the env file is loaded here")
                for site, route in self._used_by(entry):
                    if load.is_plain or site.file != load.site.file:
                        found.setdefault(site, EarlyRead(site, (*route, last)))
        return sorted(found.values())

    def _used_by(self, entry: str) -> list[tuple[Site, _Route]]:
        """The reads that were met, less those whose value a tool's own process has no use for.

        A bundler's configuration often imports one helper from a module of the application. The
        application's constants in that module are read again when the application runs.
        """
        is_tool = ".config." in entry or TOOLING_FILE.search(entry) or TOOLING_FOLDER.search(entry)
        if not (self._met and is_tool and entry.endswith(JAVASCRIPT_SUFFIXES)):
            return self._met
        from portlint.languages.javascript.unused import unused_declarations

        contents = {path: self._modules.content(path) for path in self._modules.closure([entry])}
        unused = unused_declarations(entry, contents)
        return [
            (site, route)
            for site, route in self._met
            if not any(u.file == site.file and u[1:3] <= site[1:3] < u[3:] for u in unused)
        ]

    def _first_load(self, entry: str, passed_over: set[object]) -> _Loaded | None:
        self._seen, self._met = passed_over, []
        try:
            self._run_file(entry, ())
        except _Loaded as load:
            return load
        return None

    @cached_property
    def _loaders(self) -> set[UnitId]:
        """The units that may load one."""
        mentions = self._modules.program.mentions
        found = {unit for word in _LOADER_WORDS for unit in mentions(words.attribute(word))}
        for path, file in self._modules.files.items():
            for index, unit in enumerate(file.units):
                for each in unit.imports:
                    is_loader = each.member in (None, "default", "config", *_LOADER_WORDS)
                    if each.module in _LOADER_PACKAGES and is_loader:
                        users = file.mentioning(each.local) or [index]
                        found.update((path, user) for user in users)
        return found

    @property
    def _unimported_loaders(self) -> set[str]:
        imported = {p for path in self._modules.files for p in self._modules.imports(path) - {path}}
        return {path for path, _ in self._loaders} - imported

    @cached_property
    def _places(self) -> dict[tuple[UnitId, int], list[Site]]:
        """The reads in each scope."""
        places = defaultdict(list)
        for site in self._reads:
            if found := self._modules.node_at(site):
                code, node = found
                places[code.id, code.scope_of[node]].append(site)
        return places

    @cached_property
    def _relevant(self) -> set[UnitId]:
        """The units that read or load, or lead to one that does. No other need be lowered."""
        program = self._modules.program
        found = fresh = {*self._loaders, *(unit for unit, _ in self._places)}
        for _ in range(_CALLS_FOLLOWED):
            owners = {(p, i if (o := program.unit((p, i)).owner) is None else o) for p, i in fresh}
            names = {name for unit in owners for name in program.unit(unit).binds}
            spellings = (*names, *map(words.attribute, names))
            fresh = {unit for word in spellings for unit in program.mentions(word)} - found
            found = found | fresh
        return found

    def _run_file(self, path: str, route: _Route) -> None:
        for each in self._modules.with_packages(path):
            if each not in self._seen and len(route) < _DEEPEST:
                self._seen.add(each)
                for index in range(len(self._modules.files[each].units)):
                    self._run_unit((each, index), route)

    def _run_unit(self, unit_id: UnitId, route: _Route) -> None:
        path, unit = unit_id[0], self._modules.program.unit(unit_id)
        if unit.only_imports:
            line = self._modules.line(path, unit.first_line)
            site = Site(path, unit.first_line, 1, unit.first_line, len(line) + 1)
            for imported in () if b"TYPE_CHECKING" in line else unit.imports:
                self._import(imported, site, route)
        elif unit.owner is None and self._may_matter(unit_id, unit):
            self._run_scope(self._modules.program.code(unit_id), TOP, route)

    def _may_matter(self, unit_id: UnitId, unit: Unit) -> bool:
        """A definition does little as it is made: its body waits for a call."""
        if not (unit_id in self._relevant or unit.imports):
            return False
        line = self._modules.line(unit_id[0], unit.first_line)
        is_definition = unit.fingerprint and line.startswith((b"def ", b"async ", b"class ", b"@"))
        return not is_definition or (unit_id, TOP) in self._places or unit_id in self._loaders

    def _import(self, imported: Imported, site: Site, route: _Route) -> None:
        if imported.module in ENV_FILE_MODULES:
            raise _Loaded(site, True)
        for path in self._modules.loaded_by(site.file, imported):
            self._run_file(path, (*route, Step(site, f"`{path}` is imported here")))

    def _run_scope(self, code: Code, scope: int, route: _Route) -> None:
        if (code.id, scope) in self._seen or len(route) >= _DEEPEST:
            return
        self._seen.add((code.id, scope))
        events = sorted(self._events(code, scope), key=lambda each: (not each[0], each[1][3:]))
        for _, site, node_id in events:
            if node_id is None:
                self._met.append((site, route))
            elif isinstance(node := code.nodes[node_id], ir.Import):
                self._import(Imported("", node.module, node.member, node.module), site, route)
            elif isinstance(node, ir.Call):
                self._call(code, node_id, node, route)

    def _events(self, code: Code, scope: int) -> Iterator[tuple[bool, Site, NodeId | None]]:
        """Reads, imports and calls, and whether each is hoisted, as JavaScript's `import` is."""
        yield from ((False, site, None) for site in self._places.get((code.id, scope), ()))
        for node_id, node in enumerate(code.nodes):
            if code.scope_of[node_id] == scope and isinstance(node, ir.Import | ir.Call):
                site = code.origin(node_id).site
                line = self._modules.line(site.file, site.line)
                if isinstance(node, ir.Call) or not code.file.outline.eager or _LOADS.search(line):
                    yield False, site, node_id
                elif any(each.loads == node.module for each in code.unit.imports):
                    yield True, site, node_id

    def _call(self, code: Code, node_id: NodeId, call: ir.Call, route: _Route) -> None:
        site = code.origin(node_id).site
        for target in self._resolver.targets(code, node_id, ()):
            if isinstance(target, str) and _as_imported(target) in ENV_FILE_LOADERS:
                has_path = call.arguments or any(key != "override" for key, _ in call.keywords)
                raise _Loaded(site, not has_path and not doubt_at(code, node_id))
            if type(target) is FunctionTarget and target.function[0].id in self._relevant:
                callee, definition = target.function
                scope = getattr(callee.nodes[definition], "scope", TOP)
                name = spelling(code.nodes, call.callee).rpartition(".")[2]
                self._run_scope(callee, scope, (*route, Step(site, f"`{name}` is called here")))


def _as_imported(name: str) -> str:
    """`npm:dotenv.default.config` is `dotenv.config`."""
    return name.rpartition(":")[2].replace(".default.", ".")
