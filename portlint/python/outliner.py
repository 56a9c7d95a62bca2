"""Cuts a module into units."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from portlint.ir import words
from portlint.ir.frontend import Sought
from portlint.ir.outline import EVERYTHING, Note, Outline, Unit
from portlint.python import limits
from portlint.python.survey import Survey

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NOT_THE_DEFINITION = {"overload", "setter", "deleter"}


def outline_module(
    tree: ast.Module, lines: list[str], sought: Sought, notes: list[Note]
) -> Outline:
    units: list[Unit] = []
    surveys: list[Survey] = []

    def add(unit: Unit, nodes: Sequence[ast.AST]) -> Survey:
        survey = Survey(nodes, sought, is_method=unit.owner is not None)
        limits.check_unit(nodes, survey.size, unit.first_line)
        units.append(unit._replace(imports=survey.imports))
        surveys.append(survey)
        return survey

    for statements in _sharing_lines(tree.body, lines):
        first = statements[0]
        unit = Unit(_first_line(first, lines), _last_line(statements[-1], lines))
        if isinstance(first, ast.ClassDef):
            owner = len(units)
            methods = [member for member in first.body if isinstance(member, _FUNCTIONS)]
            first.body = [member for member in first.body if not isinstance(member, _FUNCTIONS)]
            fields = sorted(add(unit, statements).assigned - {first.name})
            named = {}
            for method in methods:
                if not _NOT_THE_DEFINITION.intersection(map(_last_name, method.decorator_list)):
                    named[method.name] = len(units)
                last_line = _last_line(method, lines)
                add(Unit(_first_line(method, lines), last_line, owner=owner), [method])
            units[owner] = units[owner]._replace(
                binds=[first.name], is_class=True, methods=named, fields=fields
            )
        elif not all(map(_does_nothing, statements)):
            survey = add(
                unit._replace(only_imports=all(map(_only_imports, statements))), statements
            )
            units[-1] = units[-1]._replace(binds=sorted(survey.assigned | survey.mutated))
    return _indexed(units, surveys, notes)


def _indexed(units: list[Unit], surveys: list[Survey], notes: list[Note]) -> Outline:
    """Completes what could not be told before all of the module's names were known."""
    imported: dict[str, set[str]] = defaultdict(set)
    for unit in units:
        for local, module, member, _ in unit.imports:
            imported[local].add(f"{module}.{member}" if member else module)
    module_names = {name for unit in units for name in unit.binds}.union(imported)
    mentions: dict[str, list[int]] = defaultdict(list)
    imported_names: dict[str, list[int]] = defaultdict(list)
    for index, (unit, survey) in enumerate(zip(units, surveys, strict=True)):
        rebinds = survey.declared_global | (survey.mutated_later & module_names)
        if rebinds or survey.stores:
            units[index] = unit._replace(rebinds=sorted(rebinds), stores=sorted(survey.stores))
        if unit.only_imports:
            continue
        for chain in survey.chains:
            root = chain[0]
            if root in module_names or EVERYTHING in imported:
                survey.words.update(map(words.member, chain, chain[1:]))
            for target in imported.get(root, ()):
                imported_names[".".join((target, *chain[1:]))].append(index)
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
    """A backslash after its last token draws in the next line too."""
    line, end = statement.end_lineno or statement.lineno, statement.end_col_offset
    while lines[line - 1].endswith("\\") and b"#" not in lines[line - 1].encode()[end:]:
        line, end = line + 1, 0
    return line


def _last_name(node: ast.expr) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _only_imports(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and _last_name(statement.test) == "TYPE_CHECKING":
        return all(map(_only_imports, statement.body + statement.orelse))
    if isinstance(statement, ast.Try):
        handled = [inner for handler in statement.handlers for inner in handler.body]
        return all(
            map(_only_imports, statement.body + handled + statement.orelse + statement.finalbody)
        )
    return isinstance(statement, ast.Import | ast.ImportFrom) or _does_nothing(statement)
