"""Finds the first-party file that an import names, as Node and TypeScript would."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import dirname, join, normpath, splitext
from typing import Any, NamedTuple

from portlint.languages.javascript.manifests import ManifestReader, strings, upwards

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
        for name, package in self._workspaces.items():
            if f"{module}/".startswith(f"{name}/"):
                inner = "." + module.removeprefix(name)
                exports = self._json(join(package, "package.json")).get("exports")
                yield from (join(package, target) for target in _mapped(exports, inner))
                yield from (join(package, inner), join(package, "src", inner))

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
        """The folder of each package inside the project."""
        shallow = (f for f in sorted(self._folders) if f and f.count("/") < _DEEPEST_WORKSPACE)
        named = (
            (self._json(join(folder, "package.json")).get("name"), folder) for folder in shallow
        )
        declared = self._json("package.json").get("dependencies")
        return {
            name: folder
            for name, folder in named
            if isinstance(name, str) and not _is_from_a_registry(declared, name)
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
        yield from strings(patterns) if module == "." else ()
        return
    for pattern in sorted(patterns, key=lambda each: ("*" in each, -each.find("*"))):
        before, star, after = pattern.partition("*")
        if module == pattern or (star and module.startswith(before) and module.endswith(after)):
            middle = module[len(before) : len(module) - len(after)]
            yield from (target.replace("*", middle) for target in strings(patterns[pattern]))
