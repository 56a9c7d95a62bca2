"""Finds the variables that are read before an env file is loaded.

An entry point is stepped through in the order in which it would run: its imports, its own
statements, and the functions that those call by name. That stops at the first load.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from portlint.analysis.index.program import Code, UnitId
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives
from portlint.ir.outline import Imported
from portlint.model.deployment import EarlyRead
from portlint.model.records import Site, Step
from portlint.reach.conventions import ENV_FILE_LOADERS, ENV_FILE_MODULES, READS_ENV_FILE
from portlint.reach.modules import Modules

_LOADER_WORDS = {name.rpartition(".")[2] for name in ENV_FILE_LOADERS} - {"config"}
_LOADER_PACKAGES = ENV_FILE_MODULES | {name.partition(".")[0] for name in ENV_FILE_LOADERS}
_DEEPEST = 60
_CALLS_FOLLOWED = 3

_Route = tuple[Step, ...]


class _Loaded(Exception):
    def __init__(self, site: Site, is_plain: bool) -> None:
        self.site = site
        self.is_plain = is_plain
        """It has no argument or condition that a read beside it could be for."""


class EnvFiles:
    def __init__(self, modules: Modules, reads: set[Site]) -> None:
        self._modules = modules
        self._reads = reads
        self._seen: set[object] = set()
        self._met: list[tuple[Site, _Route]] = []

    @property
    def may_be_loaded(self) -> bool:
        return any(READS_ENV_FILE.search(self._modules.content(p)) for p in self._modules.files)

    def early_reads(self, entries: Iterable[str]) -> list[EarlyRead]:
        found: dict[Site, EarlyRead] = {}
        for entry in sorted({*entries, *self._unimported_loaders}) if self._loaders else ():
            self._seen, self._met = set(), []
            try:
                self._run_file(entry, ())
            except _Loaded as load:
                last = Step(load.site, "the env file is loaded here")
                for site, route in self._met:
                    if load.is_plain or site.file != load.site.file:
                        found.setdefault(site, EarlyRead(site, (*route, last)))
        return sorted(found.values())

    @cached_property
    def _loaders(self) -> set[UnitId]:
        """The units that may load one."""
        mentions = self._modules.program.mentions
        found = {unit for word in _LOADER_WORDS for unit in mentions(words.attribute(word))}
        for path, file in self._modules.files.items():
            for index, unit in enumerate(file.units):
                for each in unit.imports:
                    if each.module in _LOADER_PACKAGES and each.module != "environ":
                        users = file.outline.mentions.get(each.local, [index])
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
            owners = {(p, program.unit((p, i)).owner or i) for p, i in fresh}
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
        line = self._modules.line(path, unit.first_line) if unit.imports else b""
        if unit.only_imports and not line.lstrip().startswith(b"if"):  # `if TYPE_CHECKING`
            for imported in unit.imports:
                self._import(
                    imported, Site(path, unit.first_line, 1, unit.first_line, len(line) + 1), route
                )
        elif unit.owner is None and not unit.only_imports:
            if unit_id in self._relevant or (unit.imports and not line.startswith((b"def ", b"@"))):
                self._run_scope(self._modules.program.code(unit_id), TOP, route)

    def _import(self, imported: Imported, site: Site, route: _Route) -> None:
        if imported.module in ENV_FILE_MODULES:
            raise _Loaded(site, True)
        for path in self._modules.loaded_by(site.file, imported):
            self._run_file(path, (*route, Step(site, f"`{path}` is imported here")))

    def _run_scope(self, code: Code, scope: int, route: _Route) -> None:
        if (code.id, scope) in self._seen or len(route) >= _DEEPEST:
            return
        self._seen.add((code.id, scope))
        for *_, site, node_id in sorted(self._events(code, scope)):
            node = code.nodes[node_id] if node_id >= 0 else None
            if node is None:
                self._met.append((site, route))
            elif isinstance(node, ir.Import):
                self._import(Imported("", node.module, node.member, node.module), site, route)
            elif isinstance(node, ir.Call):
                name = self._name(code, node.callee)
                if name.replace(".default.", ".") in ENV_FILE_LOADERS:
                    is_given = node.arguments or any(
                        k in ("dotenv_path", None) for k, _ in node.keywords
                    )
                    raise _Loaded(site, not is_given and node.guard is None)
                for callee, inner in self._functions(code, node.callee):
                    step = Step(site, f"`{name.rpartition('.')[2]}` is called here")
                    self._run_scope(callee, inner, (*route, step))

    def _events(self, code: Code, scope: int) -> Iterator[tuple[bool, int, int, Site, NodeId]]:
        """In the order in which they end, but JavaScript's `import` statements first."""
        for site in self._places.get((code.id, scope), ()):
            yield True, site.end_line, site.end_column, site, -1
        for node_id, node in enumerate(code.nodes):
            if (
                code.scope_of[node_id] == scope
                and isinstance(node, ir.Import | ir.Call)
                and node.span
            ):
                site = code.origin(node_id).site
                is_hoisted = False
                if isinstance(node, ir.Import) and code.file.outline.eager:
                    line = self._modules.line(site.file, site.line).lstrip()
                    if (
                        line.startswith(b"import type")
                        or b"import(" in line
                        and b"await" not in line
                    ):
                        continue
                    is_hoisted = b"require(" not in line and b"import(" not in line
                    if (
                        is_hoisted
                        and node.span
                        and not line.startswith((b"import", b"export", b"}"))
                    ):
                        continue
                yield not is_hoisted, site.end_line, site.end_column, site, node_id

    def _name(self, code: Code, node_id: NodeId, depth: int = 0) -> str:
        """The dotted name of a callee, through imports and plain assignments."""
        node = code.nodes[[*alternatives(code.nodes, node_id), node_id][0]]
        if depth > _CALLS_FOLLOWED * 3:
            return ""
        if isinstance(node, ir.Attribute):
            return f"{self._name(code, node.base, depth + 1)}.{node.name}"
        if isinstance(node, ir.Call):
            return f"{self._name(code, node.callee, depth + 1)}()"
        if isinstance(node, ir.Import):
            return ".".join(filter(None, (node.module, node.member)))
        if isinstance(node, ir.Global):
            for index in code.file.binders.get(node.name, ()):
                for each in code.file.units[index].imports:
                    if each.local == node.name:
                        return ".".join(filter(None, (each.module, each.member)))
                if not code.file.units[index].only_imports:
                    binder = self._modules.program.code((code.file.path, index))
                    if (value := binder.graph.exports.get(node.name)) is not None:
                        return self._name(binder, value, depth + 1) or node.name
            return node.name
        return code.graph.scopes[node.scope].name if isinstance(node, ir.Function) else ""

    def _functions(self, code: Code, callee: NodeId) -> Iterator[tuple[Code, int]]:
        """The function that a name stands for, in this file or one that it imports."""
        program, name = self._modules.program, self._name(code, callee).rpartition(".")[2]
        for path in (
            sorted({code.file.path, *self._modules.imports(code.file.path)}) if name else ()
        ):
            file = self._modules.files[path]
            is_own = path == code.file.path
            if not is_own and not self._is_from(code, callee, path):
                continue
            indices = [0] if file.outline.eager else file.binders.get(name, [])
            for index in indices:
                index = file.units[index].methods.get(file.language.initialiser, index)
                if (path, index) in self._relevant and not file.units[index].only_imports:
                    target = program.code((path, index))
                    wanted = name if file.units[index].owner is None else file.language.initialiser
                    for number, scope in enumerate(target.graph.scopes):
                        if number != TOP and scope.parent == TOP and scope.name == wanted:
                            yield target, number

    def _is_from(self, code: Code, callee: NodeId, path: str) -> bool:
        dotted = self._name(code, callee)
        imports = (each for unit in code.file.units for each in unit.imports)
        named = (each for each in imports if dotted.startswith(f"{each.module}."))
        return any(path in self._modules.loaded_by(code.file.path, each) for each in named)
