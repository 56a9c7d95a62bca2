"""Cuts a module into units."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from portlint.ir import words
from portlint.ir.frontend import Sought, extent_of
from portlint.ir.outline import COMPUTED, EVERYTHING, Lines, Note, Outline, Unit
from portlint.languages.python import limits
from portlint.languages.python.conventions import ROLES
from portlint.languages.python.outline.survey import UnitSurvey, last_name
from portlint.languages.python.source import fingerprint

LONG_IF_LINES = 200
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NOT_THE_DEFINITION = {"overload", "setter", "deleter"}


def outline_module(
    tree: ast.Module, lines: list[str], sought: Sought, notes: list[Note]
) -> Outline:
    cutter = _Cutter(lines, sought)
    cutter.block(tree.body, None)
    return _indexed(cutter.units, cutter.surveys, notes)


class _Cutter:
    def __init__(self, lines: list[str], sought: Sought) -> None:
        self._lines = lines
        self._sought = sought
        self.units: list[Unit] = []
        self.surveys: list[UnitSurvey] = []

    def block(self, body: list[ast.stmt], branch: Lines | None) -> None:
        for statements in _sharing_lines(body, self._lines):
            first, unit = statements[0], Unit(*self._lines_of(statements), branch=branch)
            if isinstance(first, ast.ClassDef):
                self._class(unit, first)
            elif all(map(_only_imports, statements)):
                if not all(map(_does_nothing, statements)):
                    self._statement(unit._replace(only_imports=True), statements)
            elif isinstance(first, ast.If) and self._is_worth_cutting(unit, first):
                branches = [each for each in (first.body, first.orelse) if each]
                self._statement(unit._replace(gaps=[*map(self._lines_of, branches)]), [first.test])
                for each in branches:
                    self.block(each, self._lines_of(each))
            else:
                self._statement(unit, statements)

    def _is_worth_cutting(self, unit: Unit, node: ast.If) -> bool:
        """Generated code may put a whole module in one `if`, of which few names are ever needed."""
        if unit.branch or unit.last_line - unit.first_line < LONG_IF_LINES:
            return False
        if "\\" in map(str.strip, self._lines[unit.first_line : unit.last_line]):
            return False  # A statement would take its indent from the line above it.
        starts = (each[0] for each in (node.body, node.orelse) if each)
        return all(
            each.col_offset and self._lines[each.lineno - 1][: each.col_offset].isspace()
            for each in starts
        )

    def _class(self, unit: Unit, node: ast.ClassDef) -> None:
        owner = len(self.units)
        methods = [member for member in node.body if isinstance(member, _FUNCTIONS)]
        node.body = [member for member in node.body if not isinstance(member, _FUNCTIONS)]
        named, gaps = {}, [self._lines_of([method]) for method in methods]
        fields = sorted(self._add(unit._replace(gaps=gaps), [node]).assigned - {node.name})
        for method, lines in zip(methods, gaps, strict=True):
            if not _NOT_THE_DEFINITION.intersection(map(last_name, method.decorator_list)):
                named[method.name] = len(self.units)
            self._add(Unit(*lines, owner=owner), [method])
        decorator_names = (
            (each.name, last_name(d)) for each in methods for d in each.decorator_list
        )
        properties = [
            name
            for name, decorator_name in decorator_names
            if ROLES.get(decorator_name) == "property"
        ]
        self.units[owner] = self.units[owner]._replace(
            binds=[node.name], is_class=True, methods=named, fields=fields, properties=properties
        )

    def _statement(self, unit: Unit, nodes: Sequence[ast.AST]) -> None:
        survey = self._add(unit, nodes)
        binds = survey.assigned | survey.mutated
        self.units[-1] = self.units[-1]._replace(binds=sorted(binds))

    def _add(self, unit: Unit, nodes: Sequence[ast.AST]) -> UnitSurvey:
        survey = UnitSurvey(nodes, self._sought, is_method=unit.owner is not None)
        limits.check_unit(nodes, survey.size, unit.first_line)
        digest = fingerprint(self._lines, extent_of(unit))
        self.units.append(
            unit._replace(imports=survey.imports or (), size=survey.size, fingerprint=digest)
        )
        self.surveys.append(survey)
        return survey

    def _lines_of(self, statements: Sequence[ast.stmt]) -> Lines:
        return _first_line(statements[0], self._lines), _last_line(statements[-1], self._lines)


def _indexed(units: list[Unit], surveys: list[UnitSurvey], notes: list[Note]) -> Outline:
    """Builds the outline, adding the words and rebinds that depend on all of the module's names."""
    imported: dict[str, set[str]] = defaultdict(set)
    for unit in units:
        for local, module, member, _ in unit.imports:
            imported[local].add(f"{module}.{member}" if member else module)
    module_names = {name for unit in units for name in unit.binds}.union(imported)
    has_star = EVERYTHING in imported
    mentions: dict[str, list[int]] = defaultdict(list)
    imported_names: dict[str, list[int]] = defaultdict(list)
    for index, (unit, survey) in enumerate(zip(units, surveys, strict=True)):
        rebinds = survey.declared_global | (survey.mutated_later & module_names)
        if COMPUTED in survey.mutated_later and "__getattr__" not in unit.binds:
            # Not for a module's `__getattr__`, which only caches its results.
            rebinds.add(COMPUTED)
        if rebinds or survey.stores:
            units[index] = unit._replace(rebinds=sorted(rebinds), stores=sorted(survey.stores))
        if unit.only_imports:
            continue
        bare = zip(survey.names.intersection(imported))
        for chains, suffix in ((bare, ""), (survey.chains, ""), (survey.called_chains, "()")):
            for chain in chains:
                root = chain[0]
                if root in module_names or has_star:
                    survey.words.update(map(words.member, chain, chain[1:]))
                    for target in imported.get(root, ()):
                        imported_names[".".join((target, *chain[1:])) + suffix].append(index)
        looked_into = (survey.words & module_names) - survey.escaping
        survey.words.update(map(words.only_looked_into, looked_into))
        for word in survey.words:
            mentions[word].append(index)
    return Outline(units, dict(mentions), dict(imported_names), notes)


def _sharing_lines(body: list[ast.stmt], lines: list[str]) -> Iterator[list[ast.stmt]]:
    group: list[ast.stmt] = []
    for statement in body:
        if group and _last_line(group[-1], lines) < statement.lineno:
            yield group
            group = []
        group.append(statement)
    if group:
        yield group


def _first_line(statement: ast.stmt, lines: list[str]) -> int:
    decorators = getattr(statement, "decorator_list", None)
    if not decorators:
        return statement.lineno
    line: int = decorators[0].lineno
    while line > 1 and not lines[line - 1].lstrip().startswith("@"):
        line -= 1
    return line


def _last_line(statement: ast.stmt, lines: list[str]) -> int:
    """The statement's last line, including any line that a trailing backslash joins to it."""
    line, end = statement.end_lineno or statement.lineno, statement.end_col_offset
    while lines[line - 1].endswith("\\") and b"#" not in lines[line - 1].encode()[end:]:
        line, end = line + 1, 0
    return line


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _only_imports(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and last_name(statement.test) == "TYPE_CHECKING":
        return all(map(_only_imports, statement.body + statement.orelse))
    if isinstance(statement, ast.Try):
        handled = [inner for handler in statement.handlers for inner in handler.body]
        return all(
            map(_only_imports, statement.body + handled + statement.orelse + statement.finalbody)
        )
    return isinstance(statement, (ast.Import, ast.ImportFrom)) or _does_nothing(statement)
