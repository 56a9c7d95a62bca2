"""Finds the calls, imports and references of a Python file that is to be edited."""

import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import ClassScope, MetadataWrapper, Scope, ScopeProvider

from portlint.ir import spans
from portlint.ir.outline import SourceError
from portlint.languages.editing import (
    UNKNOWN,
    CallSite,
    ImportedName,
    ImportStatement,
    Source,
    Unsafe,
    Wrapper,
    holds,
)
from portlint.languages.python.lower.positions import Positions
from portlint.model.records import Site

_HOLD_STATEMENTS = (
    *(cst.BaseCompoundStatement, cst.IndentedBlock, cst.Else, cst.Finally, cst.MatchCase),
    *(cst.ExceptHandler, cst.ExceptStarHandler),
)
_SYNONYMS = {"datetime.UTC": "datetime.timezone.utc"}


class PythonSource(Source):
    def __init__(self, path: str, data: bytes) -> None:
        try:
            head = (line.decode(errors="replace").encode() for line in data.splitlines(True))
            super().__init__(path, data, tokenize.detect_encoding(head.__next__)[0])
            self._module = cst.parse_module("\n".join(self.lines) + "\n")
        except (SyntaxError, cst.ParserSyntaxError, cst.CSTValidationError) as error:
            raise SourceError(str(error)) from None
        self._positions = Positions(self._module, self.lines, [*range(1, len(self.lines) + 1)])
        self._statements = dict(self._imports_in(self._module.body, 0))
        self.imports = list(self._statements.values())

    def call_at(self, site: Site) -> CallSite:
        near = list(self._nodes_near(self._module, site))
        calls = (each for each in near if isinstance(each, cst.Call) and self._site(each) == site)
        if (call := next(calls, None)) is None:
            raise Unsafe("it is not a plain call")
        shown = (n for n in near if isinstance(n, cst.FormattedStringExpression) and n.equal)
        if any(holds(self._site(each.expression), site) for each in shown):
            raise Unsafe("an f-string prints the call's own text")
        return self._call(call, ())

    def wrappers(self) -> Iterator[Wrapper]:
        for function in self._module.body:
            if not isinstance(function, cst.FunctionDef):
                continue
            name, signature = function.name.value, function.params
            match _simple_statements(function.body.body)[function.get_docstring() is not None :]:
                case [cst.Return(value=cst.Call() as call)] if not (
                    function.decorators
                    or function.asynchronous
                    or signature.posonly_params
                    or name.startswith("_")
                    or len(self._scopes[function].assignments[name]) > 1
                ):
                    defaults = {
                        each.name.value: self._value(each.default, ()) if each.default else None
                        for each in (*signature.params, *signature.kwonly_params)
                    }
                    positional = [each.name.value for each in signature.params]
                    with suppress(Unsafe):
                        yield Wrapper(name, positional, defaults, self._call(call, [*defaults]))

    def has_name(self, name: str) -> bool:
        return any(each.assignments[name] or each.accesses[name] for each in self._all_scopes)

    def is_rebound(self, name: str) -> bool:
        return sum(len(each.assignments[name]) for each in self._all_scopes) > 1

    def references(self, name: ImportedName) -> list[Site]:
        node = next(node for node, each in self._statements.items() if name in each.names)
        return [
            self._site(access.node)
            for assignment in self._scopes[node].assignments
            if assignment.name.partition(".")[0] == name.local
            for access in assignment.references
        ]

    @property
    def header_end(self) -> int:
        if self._module.get_docstring() is not None:
            return self._site(self._module.body[0]).end_line
        # Comments directly above the first statement belong to it, unless Python reads them.
        above = self.lines[: len(self._module.header)]
        is_header = re.compile(
            r"\s*$|#!|#.*coding[:=]|# (?:ruff|mypy|flake8|pylint|pyright):"
        ).match
        end = max((n for n, line in enumerate(above, 1) if is_header(line)), default=0)
        return max((n for n, line in enumerate(above[:end], 1) if line.strip()), default=0)

    def _call(self, call: cst.Call, parameters: Sequence[str]) -> CallSite:
        if (name := self._qualified(call.func)) is None:
            raise Unsafe("the function is not called by the name that an import gave it")
        if any(each.star for each in call.args):
            raise Unsafe("its arguments are unpacked")
        arguments = tuple(
            (each.keyword.value if each.keyword else None, self._value(each.value, parameters))
            for each in call.args
        )
        return CallSite(self._site(call), self._site(call.func), name, arguments)

    def _value(self, node: cst.BaseExpression, parameters: Sequence[str]) -> str:
        if isinstance(node, cst.Name) and node.value in parameters:
            return f"${node.value}"
        if isinstance(node, cst.Name) and node.value in ("None", "True", "False"):
            return node.value
        if isinstance(node, (cst.Integer, cst.Float, cst.SimpleString)):
            return repr(node.evaluated_value)
        name = self._qualified(node) or UNKNOWN
        return _SYNONYMS.get(name, name)

    def _qualified(self, node: cst.BaseExpression) -> str | None:
        """The full name of a dotted name whose first part only absolute imports bind."""
        if isinstance(node, cst.Attribute):
            holder = self._qualified(node.value)
            return holder and f"{holder}.{node.attr.value}"
        if not isinstance(node, cst.Name):
            return None
        scope = self._scopes[node]
        assignments = scope[node.value]
        if isinstance(scope, ClassScope):  # Its body runs once, so a later field hides nothing.
            assignments = {
                a for use in scope.accesses[node] if use.node is node for a in use.referents
            }
        binders = (getattr(each, "node", node) for each in assignments)
        statements = [self._statements.get(each) for each in binders]
        if not all(each and not each.module.startswith(".") for each in statements):
            return None
        targets = {n.target for s in statements if s for n in s.names if n.local == node.value}
        return targets.pop() if len(targets) == 1 else None

    def _imports_in(
        self, body: Sequence[cst.CSTNode], block: int | None
    ) -> Iterator[tuple[cst.CSTNode, ImportStatement]]:
        """Those that are alone on their lines. Only the module's own statements have a block."""
        for statement in body:
            match statement:
                case cst.SimpleStatementLine(body=[cst.Import() | cst.ImportFrom() as node]):
                    yield node, self._import(node, block)
                    continue
                case _ if isinstance(statement, _HOLD_STATEMENTS):
                    yield from self._imports_in(statement.children, None)
            block = None if block is None else block + 1

    def _import(self, node: cst.Import | cst.ImportFrom, block: int | None) -> ImportStatement:
        aliases = () if isinstance(node.names, cst.ImportStar) else node.names
        is_from = isinstance(node, cst.ImportFrom)
        if isinstance(node, cst.ImportFrom):
            module = "." * len(node.relative) + (get_full_name_for_node(node.module or "") or "")
        else:
            module = aliases[0].evaluated_name
        names = []
        for each in aliases:
            name, alias = each.evaluated_name, each.evaluated_alias
            local = alias or name.partition(".")[0]
            holder = module if module.endswith(".") else f"{module}."
            target = holder + name if is_from else name if alias else local
            start, end = self._site(each.name), self._site((each.asname or each).name)
            names.append(ImportedName(local, target, Site(*start[:3], *end[3:])))
        return ImportStatement(self._site(node), module, tuple(names), is_from, block)

    def _nodes_near(self, node: cst.CSTNode, site: Site) -> Iterator[cst.CSTNode]:
        """Skips the statements that do not hold the site. A decorator lies outside its own."""
        for child in node.children:
            is_plain = isinstance(child, cst.BaseStatement) and not getattr(child, "decorators", ())
            if not is_plain or holds(self._site(child), site):
                yield child
                yield from self._nodes_near(child, site)

    def _site(self, node: cst.CSTNode) -> Site:
        return spans.site(self.path, self._positions.of(node))

    @cached_property
    def _scopes(self) -> dict[cst.CSTNode, Scope]:
        found = MetadataWrapper(self._module, unsafe_skip_copy=True).resolve(ScopeProvider)
        return {node: scope for node, scope in found.items() if scope}

    @cached_property
    def _all_scopes(self) -> set[Scope]:
        return set(self._scopes.values())


def _simple_statements(body: Sequence[cst.CSTNode]) -> list[cst.CSTNode]:
    lines = (each.body if isinstance(each, cst.SimpleStatementLine) else [each] for each in body)
    return [statement for line in lines for statement in line]
