"""Lists the third-party packages that the service uses, and that no hook knows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from portlint.analysis.index.program import File
from portlint.api.packages import Knows, unknown_node_package, unknown_python_package
from portlint.ir.outline import EVERYTHING, Imported, Unit
from portlint.model.records import PackageUse, Site

_IMPORT = re.compile(r".*(?:import|require|from)")
_NO_IMPORT = re.compile(r"(?!\s*(?:import\b|from\b|#|//|/?\*|[\w$]+,?\s*$)|.*\brequire\()")


def package_uses(
    files: Iterable[File], knows: Knows, read: Callable[[str], bytes]
) -> Iterator[PackageUse]:
    """Each file's first use of each part."""
    python = cache(lambda name: unknown_python_package(name, knows))
    for file in files:
        found: dict[str, tuple[str, Imported, Unit, Sequence[int]]] = {}
        is_python = not file.language.keys_are_attributes
        for unit in file.units:
            for each in (each for each in unit.imports if each.loads):
                if is_python:
                    package = python(".".join(filter(None, (each.loads, each.member))))
                else:
                    package = unknown_node_package(file.language.outside_name(each.loads), knows)
                if package and file.language.resolve(file.path, _top(each, is_python)) is None:
                    for part, users in _parts(file, each, is_python):
                        found.setdefault(part, (package, each, unit, users))
        lines = read(file.path).decode(errors="replace").splitlines() if found else []
        for part, (package, imported, unit, users) in found.items():
            site = _first_use(file, lines, imported, unit, users, part)
            yield PackageUse(site, "python" if is_python else "node", package, part)


def _top(imported: Imported, is_python: bool) -> str:
    return imported.loads.partition(".")[0] if is_python else imported.loads


def _parts(file: File, imported: Imported, is_python: bool) -> list[tuple[str, Sequence[int]]]:
    """What the file takes from an import, each with the units that name it, if they are known."""
    member = None if imported.member == EVERYTHING else imported.member
    if not is_python:
        return [(imported.loads + (f"#{member}" if member else ""), ())]
    target = f"{imported.module}.{member}" if member else imported.module
    reached = [
        (name.removesuffix("()"), units)
        for name, units in file.outline.imported_names.items()
        if f"{name.removesuffix('()')}.".startswith(f"{target}.")
    ]
    return reached or [(target if member else imported.loads, ())]


def _first_use(
    file: File, lines: list[str], imported: Imported, unit: Unit, users: Sequence[int], part: str
) -> Site:
    """Outlines have no positions, so the text of the unit is searched for the name."""
    rest = part.partition(f".{imported.member}" if imported.member else imported.module)[2]
    spelled = re.escape(imported.local + (rest if users else ""))
    used = re.compile(rf"(?<![\w.$'\"/@-]){spelled}(?![\w$'\"/-])")
    places = ([file.units[index] for index in users] or [unit]) if imported.local else []
    searches = (used, places, _NO_IMPORT), (re.compile(re.escape(imported.loads)), [unit], _IMPORT)
    for pattern, units, line_shape in searches:
        for each in units:
            for number, line in enumerate(lines[each.first_line - 1 : each.last_line]):
                if (match := pattern.search(line)) and line_shape.match(line):
                    row = each.first_line + number
                    return Site(file.path, row, match.start() + 1, row, match.end() + 1)
    return Site(file.path, unit.first_line, 1, unit.first_line, 2)
