"""Finds the first-party file that an import names, as Node and TypeScript would."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import dirname, join, normpath, splitext
from typing import Any, NamedTuple

from portlint.languages.javascript.manifests import ManifestReader, strings, upwards
from portlint.model.packages import NPM_DEPENDENCIES, folder_in

BUILT_IN = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty url
    util v8 vm worker_threads zlib""".split()  # noqa: SIM905
)

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_FRAMEWORK_ALIASES = {
    "@sveltejs/kit": {"$lib": "src/lib", "$lib/*": "src/lib/*"},
    "nuxt": {"~/*": ["app/*", "*"], "@/*": ["app/*", "*"], "~~/*": "*", "@@/*": "*"},
}
"""Frameworks put these aliases in a generated tsconfig.json, which is not in the repository."""
_LONGEST_EXTENDS = 8
_DEEPEST_WORKSPACE = 3
_BUILT = re.compile(
    r"[^/]+/(?:(?:esm?|[cm]js|commonjs|node|src)/)?(.+?)(?:\.(?:esm?|cjs))?\.[cm]?js"
)
"""A build's output, such as `dist/esm/a/b.mjs`. Its source is `a/b` in some folder."""
_NOT_FOR_A_SERVER = ("browser", "react-native", "types")


class _Aliases(NamedTuple):
    """What a tsconfig.json says about names that are not relative."""

    base: str | None = None
    paths: Mapping[str, Any] = {}
    paths_folder: str = ""
    """The folder of the file that gave `paths`."""


class ModuleResolver:
    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._files = set(paths)
        self.manifests = ManifestReader(read)
        self._aliases_in = cache(self._nearest_aliases)
        self._resolve_from = cache(self._resolve)

    def resolve(self, importer: str, module: str) -> str | None:
        return self._resolve_from(dirname(importer), module) if module else None

    def _resolve(self, folder: str, module: str) -> str | None:
        found = next(filter(None, map(self._file_at, self._candidates(folder, module))), None)
        is_bare = module.startswith(".") and not splitext(module)[1]
        return found or (self._resolve(folder, f"{module}.json") if is_bare else None)

    def _candidates(self, folder: str, module: str) -> Iterator[str]:
        if module.startswith("."):
            yield join(folder, module)
        elif module.startswith("#"):
            for above in upwards(folder):
                imports = self._json(join(above, "package.json")).get("imports")
                yield from (join(above, target) for target in _mapped(imports, module))
        if module.startswith(".") or ":" in module or module.partition("/")[0] in BUILT_IN:
            return
        base, paths, paths_folder = self._aliases_in(folder)
        yield from (
            join(paths_folder if base is None else base, each) for each in _mapped(paths, module)
        )
        if base is not None:
            yield join(base, module)
        for framework in self.manifests.tools(folder) & _FRAMEWORK_ALIASES.keys():
            targets = list(_mapped(_FRAMEWORK_ALIASES[framework], module))
            yield from (join(above, target) for above in upwards(folder) for target in targets)
        name = "/".join(module.split("/")[: 1 + module.startswith("@")])
        if (package := self._package(folder, name)) is not None:
            inner = "." + module.removeprefix(name)
            yield from (join(package, each) for each in self._exported(package, inner))

    def _package(self, folder: str, name: str) -> str | None:
        """The folder of a first-party package, which the importer may know by another name."""
        for above in upwards(folder):
            manifest = self._json(join(above, "package.json"))
            for table in filter(None, map(manifest.get, NPM_DEPENDENCIES)):
                version = table.get(name) if isinstance(table, dict) else None
                if path := folder_in(version):
                    return normpath(join(above, path))
                if alias := re.match(r"workspace:(.+)@", str(version)):
                    return self._workspaces.get(alias[1])
        return self._workspaces.get(name)

    def _exported(self, package: str, inner: str) -> Iterator[str]:
        """What the manifest names; failing that, the source that this would be built from."""
        manifest = self._json(join(package, "package.json"))
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        targets = list(_mapped(exports, inner))
        targets += strings([manifest.get("main"), manifest.get("module")]) if inner == "." else ()
        yield from (*targets, inner)
        for target in (*targets, inner, f"{inner}.js"):
            if built := _BUILT.fullmatch(normpath(target)):
                yield from (join(folder, built[1]) for folder in ("src", "source", "lib", ""))
        yield join("src", inner)

    def _file_at(self, path: str) -> str | None:
        path = normpath(path)
        if found := self._with_suffix(path):
            return found
        if path.endswith(".json"):
            return path if self.manifests.exists(path) else None
        main = self._json(normpath(join(path, "package.json"))).get("main")
        entries = [main, f"{main}/index", "index"] if isinstance(main, str) else ["index"]
        return next(
            filter(None, (self._with_suffix(normpath(join(path, e))) for e in entries)), None
        )

    def _with_suffix(self, path: str) -> str | None:
        stem, suffix = splitext(path)
        sources = (stem + each for each in _COMPILED_FROM.get(suffix, ()))
        options = (path, *sources, *(path + each for each in _SUFFIXES))
        return next(filter(self._files.__contains__, options), None)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._files for folder in upwards(dirname(path))}

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        """The folder of each package inside the project, or among the files that it shares."""
        own = self._json("package.json")
        is_root = "workspaces" in own or self.manifests.exists("pnpm-workspace.yaml")
        folders = (
            folder
            for folder in sorted(self._folders, key=lambda each: (-each.count("/"), each))
            if is_root or folder.startswith("..") or folder.count("/") < _DEEPEST_WORKSPACE
        )
        named = ((self._json(join(f, "package.json")).get("name"), f) for f in folders if f)
        declared = None if is_root else own.get("dependencies")
        return {
            name: folder
            for name, folder in named
            if isinstance(name, str)
            if folder.startswith("..") or not _is_from_a_registry(declared, name)
        }

    def _nearest_aliases(self, folder: str) -> _Aliases:
        for above in upwards(folder):
            for name in ("tsconfig.json", "jsconfig.json"):
                if self._json(join(above, name)):
                    return self._aliases(join(above, name), _Aliases(), 0)
        return _Aliases()

    def _aliases(self, path: str, aliases: _Aliases, depth: int) -> _Aliases:
        config, folder = self._json(path), dirname(path)
        # A file that only lists others, as Vite's does, leaves the aliases to them.
        listed = None if "compilerOptions" in config else config.get("references")
        parents = strings([listed, config.get("extends")])
        for parent in parents if depth < _LONGEST_EXTENDS else ():
            parent = normpath(join(folder, parent.removesuffix(".json") + ".json"))
            aliases = self._aliases(parent, aliases, depth + 1)
        options = config.get("compilerOptions")
        if isinstance(options, dict) and isinstance(options.get("baseUrl"), str):
            aliases = aliases._replace(base=join(folder, options["baseUrl"]))
        if isinstance(options, dict) and isinstance(options.get("paths"), dict):
            aliases = aliases._replace(paths=options["paths"], paths_folder=folder)
        return aliases

    def _json(self, path: str) -> Mapping[str, Any]:
        if dirname(path) not in self._folders and path.endswith("package.json"):
            return {}
        return self.manifests.table(path)


def _is_from_a_registry(dependencies: object, name: str) -> bool:
    version = dependencies.get(name) if isinstance(dependencies, dict) else None
    return isinstance(version, str) and version.lstrip("^~")[:1].isdigit()


def _mapped(patterns: object, module: str) -> Iterator[str]:
    """The targets of the patterns that match, the most exact first."""
    if not isinstance(patterns, Mapping):
        return
    for pattern in sorted(patterns, key=lambda each: ("*" in each, -each.find("*"))):
        before, star, after = pattern.partition("*")
        if module == pattern or (star and module.startswith(before) and module.endswith(after)):
            middle = module[len(before) : len(module) - len(after)]
            yield from (target.replace("*", middle) for target in _targets(patterns[pattern]))


def _targets(value: object) -> Iterator[str]:
    """Those under the conditions that a server can meet come first."""
    if isinstance(value, dict):
        for condition in sorted(value, key=_NOT_FOR_A_SERVER.__contains__):
            yield from _targets(value[condition])
    else:
        yield from strings(value)
