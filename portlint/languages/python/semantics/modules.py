"""Finds the first-party file that an import names, without running anything."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from posixpath import basename, commonpath, dirname, join, normpath

_INIT = "__init__.py"
_SOURCE_FOLDERS = ("", "src", "lib")


class ModuleResolver:
    """A module is known by its file's path, or for a namespace package by its folder's."""

    def __init__(
        self, paths: Iterable[str], folder_name: str, is_library: Callable[[str], bool]
    ) -> None:
        self._files = set(paths)
        self._folder_name = folder_name
        self._is_library = is_library
        self._folders = {""}
        self._roots: dict[str, list[str]] = defaultdict(list)
        """For each top-level module name, the folders that would provide it if on `sys.path`."""
        for path in sorted(self._files):
            if path.endswith(".py") and basename(path) != _INIT:
                self._register(path.removesuffix(".py"))
            while (path := dirname(path)) not in self._folders:
                self._folders.add(path)
                self._register(path)
        self._resolve_from = cache(self._resolve)
        self._roots_for = cache(self._ranked_roots)
        self._under = cache(lambda root, dotted: self._at(join(root, *dotted.split("."))))
        self.submodule = cache(self._submodule)

    def _register(self, stem: str) -> None:
        self._roots[basename(stem)].append(dirname(stem))

    def resolve(self, importer: str, module: str) -> str | None:
        found = self._resolve_from(importer.rpartition("/")[0], module)
        imports_itself = found == importer and "." not in module and basename(importer) != _INIT
        return None if imports_itself else found

    def _resolve(self, folder: str, module: str) -> str | None:
        if level := len(module) - len(module.lstrip(".")):
            names = module[level:].split(".")
            return self._at(normpath(join(folder, *[".."] * (level - 1), *names)))
        top, _, rest = module.partition(".")
        if top in sys.stdlib_module_names:
            return None
        for root in self._roots_for(folder, top, bool(rest)) if top in self._roots else ():
            if (found := self._under(root, module)) is not None:
                return found
        if top == self._folder_name and (_INIT in self._files or rest):
            return self._under("", rest)
        return None

    def _ranked_roots(self, folder: str, top: str, is_dotted: bool) -> list[str]:
        """Guesses which folders are on `sys.path`: the importer's own first, then the nearest."""
        ranked = []
        for root in self._roots.get(top, ()):
            is_above = root in _SOURCE_FOLDERS or f"{folder}/".startswith(f"{root}/")
            is_package = join(root, top, _INIT) in self._files
            in_package = join(root, _INIT) in self._files
            # A module that shares a library's name is far more often a client of that library,
            # unless it lies in a source folder, where it hides the library.
            hides = root in _SOURCE_FOLDERS and join(root, f"{top}.py") in self._files
            if self._is_library(top) and (in_package or not (is_package or hides)):
                continue
            if in_package and f"{folder}/".startswith(join(root, top, "")) and not is_dotted:
                continue  # `import onnx`, inside `app/onnx/`
            if is_above or not in_package:
                is_likely, shared = is_above or is_package, len(root and commonpath([root, folder]))
                if root.startswith(".."):
                    # `../log` is a plain folder, and must not hide the package `../log/src/log`.
                    is_likely = is_package or join(root, f"{top}.py") in self._files
                    shared = -1 - root.count("/")
                ranked.append((not is_likely, in_package, -shared, not is_above, root))
        return [root for *_, root in sorted(ranked)]

    def _at(self, stem: str) -> str | None:
        stem = "" if stem == "." else stem
        for path in (join(stem, _INIT), stem + ".py"):
            if path in self._files:
                return path
        return (stem or ".") if stem in self._folders else None

    def _submodule(self, module: str, name: str) -> str | None:
        if module in self._files and basename(module) != _INIT:
            return None
        if module in self._files:
            return self._at(normpath(join(dirname(module), name)))
        # Each workspace package may hold a part of one namespace package.
        top = basename(module)
        parts = (join(root, top) for root in self._roots.get(top, ()) if root.startswith(".."))
        return next(
            filter(None, (self._at(normpath(join(p, name))) for p in (module, *parts))), None
        )

    def name_of(self, path: str) -> str:
        stem = dirname(path) if basename(path) == _INIT else path.removesuffix(".py")
        return basename(stem) or self._folder_name

    def dotted_name(self, path: str) -> str:
        names = [self.name_of(path)]
        folder = dirname(dirname(path) if basename(path) == _INIT else path)
        while folder and join(folder, _INIT) in self._files:
            names.append(basename(folder))
            folder = dirname(folder)
        return ".".join(reversed(names))
