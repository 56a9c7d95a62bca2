"""What the code cannot do without in its image: programs, files and modules."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from posixpath import dirname, join, normpath

from portlint.analysis.index.program import File
from portlint.ir import nodes as ir
from portlint.ir.graph import Conditionality
from portlint.model.deployment import Need
from portlint.model.records import Finding, Site
from portlint.reach.conditions import Conditions, doubt_at
from portlint.reach.modules import Modules

_CATCHES_ABSENCE = re.compile(
    r"\b(?:(?:Base)?Exception|(?:OS|IO|Import|(?:File|Module)NotFound|\w*NotInstalled)Error)\b"
)


class Needs:
    def __init__(self, modules: Modules, conditions: Conditions) -> None:
        self._modules, self._conditions = modules, conditions
        self._tries = cache(self._tries_in)

    def survives_absence(self, finding: Finding) -> bool:
        """Whether the error for a missing program or file is caught, and the code goes on."""
        sites = (finding.site, *(each.site for each in finding.trace))
        answers = [answer for site in sites for answer in self._tries_around(site)]
        if answers:
            return any(answers)
        return self._conditions.doubt_about(finding) == Conditionality.CAUGHT

    def _tries_around(self, site: Site) -> list[bool]:
        """For each `try` of Python's, whether it catches that something is missing."""
        return [catches for lines, catches in self._tries(site.file) if site.line in lines]

    def is_tested_first(self, finding: Finding) -> bool:
        """A file that is read in a branch has often been looked for."""
        place = self._modules.node_at(finding.site)
        return place is None or doubt_at(*place) != Conditionality.NONE

    def _tries_in(self, path: str) -> list[tuple[range, bool]]:
        try:
            nodes = ast.walk(ast.parse(self._modules.content(path))) if path[-3:] == ".py" else ()
        except (SyntaxError, ValueError):
            return []
        return [
            (
                range(node.lineno, (node.body[-1].end_lineno or 0) + 1),
                any(map(_goes_on_without, node.handlers)),
            )
            for node in nodes
            if isinstance(node, ast.Try)
        ]

    def imports(self, left_out: Collection[str]) -> Iterator[Need]:
        """Those of the files that are left out, and JavaScript's of any JSON file."""
        for path in left_out:
            for importer in self._modules.program.imports.files_importing(path):
                loaded = partial(importer.language.loaded_files, importer.path)
                for index, unit in enumerate(importer.units):
                    names = {each.module for each in unit.imports if path in loaded(each)}
                    yield from self._sure_imports(importer, index, names, path)
        for importer in self._modules.files.values():
            for index, unit in enumerate(importer.units if importer.path[-3:] != ".py" else ()):
                for name in {each.module for each in unit.imports}:
                    if name.startswith(".") and name.endswith(".json"):
                        path = normpath(join(dirname(importer.path), name))
                        yield from self._sure_imports(importer, index, {name}, path)

    def _sure_imports(self, file: File, index: int, names: set[str], path: str) -> Iterator[Need]:
        """A unit's imports of these modules that stand under no condition."""
        unit = file.units[index]
        if names and unit.only_imports and unit.first_line == unit.last_line:
            line, width = unit.first_line, len(self._modules.line(file.path, unit.first_line))
            yield Need("imports", path, Site(file.path, line, 1, line, width + 1))
        elif names:
            code = self._modules.program.code((file.path, index))
            for number, node in enumerate(code.nodes):
                if type(node) is ir.Import and node.module in names and not doubt_at(code, number):
                    site = code.origin(number).site
                    if not any(self._tries_around(site)):
                        yield Need("imports", path, site)


def _goes_on_without(handler: ast.ExceptHandler) -> bool:
    is_caught = handler.type is None or _CATCHES_ABSENCE.search(ast.unparse(handler.type))
    return bool(is_caught) and not isinstance(handler.body[-1], ast.Raise)
