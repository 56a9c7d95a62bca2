"""Narrows a Node package to the files that one of its exports can load."""

import re
from collections.abc import Iterator
from posixpath import normpath

from portlint.analysis.discover.hook_table import HookTable
from portlint.api.packages import unknown_node_package
from portlint.commands.check.inspected import EVERY_PART
from portlint.commands.inspect.installed import Installed
from portlint.commands.inspect.reachable import Dependency, Narrowing, Reached
from portlint.languages.javascript.semantics.modules import BUILT_IN, ModuleResolver
from portlint.project.names import is_test

_SCRIPTS = (".js", ".cjs", ".mjs")
_CONDITIONS = ("node", "import", "require", "default")
_LOADS_BY_NAME = re.compile(rb"""(?<![\w.])(?:require|import)\(\s*(?:[\w$`]|["'][^"']*["'] *\+)""")
_NATIVE = re.compile(rb"""\.node["']\)|["'](?:bindings|node-gyp-build|[@\w/]*node-pre-gyp)["']\)""")
_PASSES_ON = (
    r"""export\s*\{{[^}}]*(?<![\w$]){0}\s*(?:,[^}}]*)?\}}\s*from\s*["'](?P<module>[^"']+)""",
    r"""exports\.{0}\s*=\s*require\(["'](?P<module>[^"']+)""",
    r"""exports(?:\.{0}\s*=\s*|, "{0}", .*return )(?P<local>[\w$]+)\.[\w$]+[;)]""",
)
"""How an index file exports the name `{0}` from another file."""


class NodeNarrowing(Narrowing):
    def __init__(self, name: str, installed: Installed, hooks: HookTable) -> None:
        super().__init__(name, installed, hooks)
        self._paths = {path for path in installed.files if path.endswith(_SCRIPTS)}
        self._modules = ModuleResolver(self._paths, self.read)

    def reached(self, part: str, *, by_name: bool) -> Reached:
        module, _, member = part.partition("#")
        entry = None if part == EVERY_PART else self._entry("." + module.removeprefix(self.name))
        whole = {path for path in self._paths if not is_test(path)}
        pending = [self._home_of(entry, member)] if entry else sorted(whole)
        found = Reached(set(), set(), set() if pending else {"it has no JavaScript"})
        required, seen = self.installed.manifest.get("dependencies") or (), set(pending)
        for path in pending:
            found.units.update(self._units_of([path]))
            loaded = set(whole) if by_name and _LOADS_BY_NAME.search(self.read(path)) else set()
            if _NATIVE.search(self.read(path)):
                found.obstacles.add("it has native code")
            for each in (i for unit in self.outline(path).units for i in unit.imports if i.loads):
                if target := self._modules.resolve(path, each.loads):
                    loaded.add(target)
                elif each.loads.partition("/")[0] not in BUILT_IN and (
                    package := unknown_node_package(f"npm:{each.loads}", self._knows)
                ):
                    used = each.loads + (f"#{each.member}" if each.member else "")
                    found.dependencies.add(Dependency(package, used, package not in required))
            pending += (fresh := (loaded & self._paths) - seen)
            seen |= fresh
        return found

    def _entry(self, subpath: str) -> str | None:
        manifest = self.installed.manifest
        exports = manifest.get("exports")
        if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
            exports = exports.get(subpath)
        elif subpath != ".":
            exports = None
        main = (manifest.get("main") or "index") if subpath == "." else subpath
        targets = (f"./{normpath(str(each))}" for each in (*_targets(exports), main))
        found = (self._modules.resolve("index.js", each) for each in targets)
        return next((each for each in found if each in self._paths), None)

    def _home_of(self, path: str, member: str) -> str:
        """The file that defines an export, past the index files that only pass it on."""
        seen = {path}
        while member not in ("", "default"):
            text = self.read(path).decode(errors="replace")
            matches = (re.search(each.format(re.escape(member)), text) for each in _PASSES_ON)
            source = next((each.groupdict() for each in matches if each), {})
            local = re.escape(source.get("local", "?"))
            binding = re.search(rf"""\b{local} = (?:\w+\()?require\(["']([^"']+)""", text)
            module = source.get("module") or (binding[1] if binding else "")
            target = self._modules.resolve(path, module)
            if target is None or target not in self._paths or target in seen:
                break
            seen.add(path := target)
        return path


def _targets(exports: object) -> Iterator[str]:
    """What Node would load under any of its conditions."""
    if isinstance(exports, str):
        yield exports
    elif isinstance(exports, dict):
        for condition in (each for each in exports if each in _CONDITIONS):
            yield from _targets(exports[condition])
    elif isinstance(exports, list):
        yield from (target for each in exports for target in _targets(each))
