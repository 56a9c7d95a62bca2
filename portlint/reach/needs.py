"""What the code cannot do without in its image: programs, files and modules."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cache
from posixpath import dirname, join, normpath

from portlint.ir import nodes as ir
from portlint.ir.graph import Conditionality
from portlint.model.deployment import Need
from portlint.model.records import Finding, Site
from portlint.reach.conditions import Conditions, doubt_at
from portlint.reach.modules import Modules

_CATCHES_ABSENCE = re.compile(
    r"\b(?:(?:Base)?Exception|(?:OS|IO|FileNotFound|\w*NotInstalled)Error)\b"
)


class Needs:
    def __init__(self, modules: Modules, conditions: Conditions) -> None:
        self._modules, self._conditions = modules, conditions
        self._guarded_lines = cache(self._guarded_lines_of)

    def survives_absence(self, finding: Finding) -> bool:
        """Whether the error for a missing program or file is caught, and the code goes on."""
        sites = (finding.site, *(each.site for each in finding.trace))
        if any(site.line in lines for site in sites for lines in self._guarded_lines(site.file)):
            return True
        return self._conditions.doubt_about(finding) == Conditionality.CAUGHT

    def is_tested_first(self, finding: Finding) -> bool:
        """A file that is read in a branch has often been looked for."""
        place = self._modules.node_at(finding.site)
        return place is None or doubt_at(*place) != Conditionality.NONE

    def _guarded_lines_of(self, path: str) -> list[range]:
        try:
            nodes = ast.walk(ast.parse(self._modules.content(path))) if path[-3:] == ".py" else ()
        except (SyntaxError, ValueError):
            return []
        return [
            range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
            for node in nodes
            if isinstance(node, ast.Try) and any(map(_goes_on_without, node.handlers))
        ]

    def json_imports(self) -> Iterator[Need]:
        """JavaScript loads a JSON file as it does a module."""
        for path, file in self._modules.files.items():
            for unit in file.units if not path.endswith(".py") else ():
                for name in (each.module for each in unit.imports):
                    is_plain = unit.first_line == unit.last_line
                    if is_plain and name.startswith(".") and name.endswith(".json"):
                        value = normpath(join(dirname(path), name))
                        yield Need("imports", value, self._line(path, unit.first_line))

    def _line(self, path: str, number: int) -> Site:
        return Site(path, number, 1, number, len(self._modules.line(path, number)) + 1)

    def imports(self, left_out: Collection[str]) -> Iterator[Need]:
        """The imports of those files that stand under no condition."""
        modules = self._modules
        for path in left_out:
            for importer in modules.program.imports.files_importing(path):
                loaded = importer.language.loaded_files
                for index, unit in enumerate(importer.units):
                    names = {e.module for e in unit.imports if path in loaded(importer.path, e)}
                    if names and unit.only_imports and unit.first_line == unit.last_line:
                        yield Need("imports", path, self._line(importer.path, unit.first_line))
                    elif names:
                        code = modules.program.code((importer.path, index))
                        for number, node in enumerate(code.nodes):
                            is_it = type(node) is ir.Import and node.module in names
                            if is_it and not doubt_at(code, number):
                                yield Need("imports", path, code.origin(number).site)


def _goes_on_without(handler: ast.ExceptHandler) -> bool:
    is_caught = handler.type is None or _CATCHES_ABSENCE.search(ast.unparse(handler.type))
    return bool(is_caught) and not isinstance(handler.body[-1], ast.Raise)
