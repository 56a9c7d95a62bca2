"""The project's files as a graph of imports."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from functools import cache, cached_property
from posixpath import dirname, join

from portlint.analysis.index.program import Code, Program
from portlint.ir.nodes import NodeId
from portlint.ir.outline import Imported
from portlint.model.records import Site
from portlint.reach.conventions import READS_ENV_FILE
from portlint.reach.texts import Texts

TextsOf = Callable[[str, Collection[str]], Texts]
"""Gives a way to search these files. The name tells them from others in the cache."""


class Modules:
    def __init__(self, program: Program, read: Callable[[str], bytes], texts: TextsOf) -> None:
        self.texts_of = texts
        self.program = program
        self.files = program.files
        self.read = read
        self._imports: dict[str, set[str]] = {}
        self.with_packages = cache(self._with_packages)
        self._lines: dict[str, list[bytes]] = {}

    def content(self, path: str) -> bytes:
        try:
            return self.read(path)
        except OSError:
            return b""

    @cached_property
    def reads_an_env_file(self) -> bool:
        return bool(self.matching(READS_ENV_FILE))

    @cached_property
    def texts(self) -> Texts:
        return self.texts_of("sources", self.files)

    def matching(self, pattern: re.Pattern[bytes]) -> Set[str]:
        """The source files whose text has a match."""
        return self.texts.search(pattern.pattern, lambda text: bool(pattern.search(text))).keys()

    def line(self, path: str, number: int) -> bytes:
        if path not in self._lines:
            self._lines[path] = self.content(path).removeprefix(b"\xef\xbb\xbf").splitlines()
        return b"".join(self._lines[path][number - 1 : number])

    def loaded_by(self, importer: str, imported: Imported) -> Iterator[str]:
        """The files that an import runs, in order: a Python module's packages come first."""
        for path in self.files[importer].language.loaded_files(importer, imported):
            yield from self.with_packages(path)

    def _with_packages(self, path: str) -> list[str]:
        paths, folder = [path], path
        while path.endswith(".py") and (folder := dirname(folder)).strip("./"):
            paths.insert(0, join(folder, "__init__.py"))
        return [each for each in paths if each in self.files]

    def imports(self, path: str) -> set[str]:
        """Wherever in the file they stand."""
        if path not in self._imports:
            statements = {each for unit in self.files[path].units for each in unit.imports}
            loaded = {found for each in statements for found in self.loaded_by(path, each)}
            self._imports[path] = loaded.union(self.with_packages(path))
        return self._imports[path]

    def closure(self, roots: Iterable[str]) -> set[str]:
        reached = {each for each in roots if each in self.files}
        pending = list(reached)
        while pending:
            fresh = self.imports(pending.pop()) - reached
            reached |= fresh
            pending += fresh
        return reached

    def node_at(self, site: Site) -> tuple[Code, NodeId] | None:
        """The smallest node that holds a site."""
        unit = self.program.unit_at(site)
        if unit is None or self.program.unit(unit).only_imports:
            return None
        code = self.program.code(unit)
        places = ((code.origin(node).site, node) for node in range(len(code.nodes)))
        holding = [(at, node) for at, node in places if at[1:3] <= site[1:3] and site[3:] <= at[3:]]
        best = max(
            holding, key=lambda e: (*e[0][1:3], -e[0].end_line, -e[0].end_column), default=None
        )
        return best and (code, best[1])
