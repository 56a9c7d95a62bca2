"""Works out the name by which one Python file can import another.

That depends on `sys.path`, which nothing declares. So it is read off the imports that already
work: if `from app import db` finds `src/app/db.py`, then `src` is a *root* for that file.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join

from portlint.commands.fix.imports import block_for
from portlint.commands.fix.language import Language
from portlint.languages.editing import Source
from portlint.languages.javascript.manifests import upwards
from portlint.languages.python.semantics.modules import ModuleResolver

Roots = Iterator[tuple[str, str]]
"""Each root, and a top-level name that is known to be found in it."""

SCRIPT = re.compile(r"\A#!|^if __name__ *==", re.MULTILINE)


def stem_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


class SearchPath:
    def __init__(self, files: Language, resolver: ModuleResolver) -> None:
        self._files, self._resolve = files, resolver.resolve

    def name_for(self, source: Source, line: int, target: str) -> str | None:
        """For an import above a line. None unless something shows that it would work."""
        stem, own_root = stem_of(target), dirname(self._top_package(target) or target)
        for root, known in self._roots_of(source, line):
            names = stem.removeprefix(join(root, "")).split("/")
            is_beside = root == dirname(source.path) and names[0] != "src"
            is_found = root == own_root or names[0] == known or is_beside
            is_valid = all(map(str.isidentifier, names)) and names[0] not in sys.stdlib_module_names
            if stem.startswith(join(root, "")) and is_found and is_valid:
                return _in_style(source, join(root, names[0]), names)
        return None

    def _roots_of(self, source: Source, line: int) -> Roots:
        """The strongest evidence comes first, and the costly search of other files last."""
        path, folder = source.path, dirname(source.path)
        if "sys.path" in source.text:  # Only the imports that the new one will join can tell.
            block = block_for(source, line, lambda each: self._resolve(path, each.module))
            yield from self._roots(path, (each.module for each in block))
            return
        own = [*self._roots(path, (s.module for s in source.imports if s.block is not None))]
        yield from own
        package = self._top_package(path)
        if SCRIPT.search(source.text) and not (package and path.endswith("__main__.py")):
            # A script's root is its own folder, unless it may also be loaded as `folder.script`.
            if not package and all(root == folder for root, _ in (*own, *self._named_from(path))):
                yield folder, ""
            return
        if package or not folder:
            yield dirname(package), basename(package)
        for sibling in (each for each in self._files.paths if dirname(each) == folder):
            yield from self._roots(sibling, (i.loads for i in self._files.imported_by(sibling)))
        yield from self._named_from(path)

    def _named_from(self, path: str) -> Roots:
        """The roots from which the file's importers name it."""
        for other in self._files.mentioning(basename(stem_of(path))):
            for each in self._files.imported_by(other):
                names = (each.loads, f"{each.loads}.{each.member}")
                yield from self._roots(other, (n for n in names if self._resolve(other, n) == path))

    def _roots(self, importer: str, modules: Iterable[str]) -> Roots:
        for module in modules:
            found = "/" + stem_of(self._resolve(importer, module) or "")
            if module.startswith(".") and (package := self._top_package(importer)):
                yield dirname(package), basename(package)
            elif found.endswith(ending := "/" + module.replace(".", "/")):
                yield found.removesuffix(ending)[1:], module.partition(".")[0]

    def _top_package(self, path: str) -> str:
        packages = [f for f in upwards(dirname(path)) if f"{f}/__init__.py" in self._files.paths]
        return packages[-1] if packages else ""


def _in_style(source: Source, package: str, names: list[str]) -> str:
    """Relative, if that is how the file imports all that it has from the package."""
    tops = {each.module.partition(".")[0] for each in source.imports}
    if "" not in tops or names[0] in tops or not source.path.startswith(f"{package}/"):
        return ".".join(names)
    own, rest = source.path.removeprefix(f"{package}/").split("/")[:-1], names[1:]
    while own and rest[1:] and own[0] == rest[0]:
        own, rest = own[1:], rest[1:]
    return "." * (len(own) + 1) + ".".join(rest)
