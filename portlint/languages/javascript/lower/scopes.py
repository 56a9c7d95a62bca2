"""Which declaration each name refers to.

The builder has function scopes but no block scopes. So a variable that would clash with another of
the same name gets a unique suffix: `x` becomes `x'1`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from tree_sitter import Node

from portlint.ir.builder import Body, Builder
from portlint.languages.javascript.conventions import GLOBALS
from portlint.languages.javascript.syntax import field, names_in, parts, text

SUFFIX_MARK = "'"
_DEFINITIONS = frozenset(
    {
        "abstract_class_declaration",
        "class_declaration",
        "enum_declaration",
        "function_declaration",
        "generator_function_declaration",
        "internal_module",
        "module",
    }
)
_HOLD_STATEMENTS = ("_statement", "_clause", "statement_block", "switch_body", "_case", "_default")


class ScopedVariable(NamedTuple):
    key: str
    """The variable's name in the builder, which may have a suffix."""
    body: Body
    is_receiver: bool = False


def source_name(key: str) -> str:
    return key.partition(SUFFIX_MARK)[0]


class Scopes:
    def __init__(self, graph: Builder) -> None:
        self._graph = graph
        self._chain: list[dict[str, ScopedVariable | None]] = [{}]
        self._count = 0

    def find(self, name: str) -> ScopedVariable | None:
        for scope in reversed(self._chain):
            if name in scope:
                return scope[name]
        return None

    def block(self, names: Iterable[str] = ()) -> Self:
        """Opens a block scope. Use it as `with scopes.block():`, which closes the scope again."""
        self._chain.append({})
        self.declare(names)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._chain.pop()

    def declare(self, names: Iterable[str]) -> None:
        scope, body = self._chain[-1], self._graph.body
        for name in names:
            if scope.get(name) is None:
                hides = len(self._chain) > 1 and (name in GLOBALS or self.find(name) is not None)
                scope[name] = (
                    self.fresh(name) if hides or name in body.declared else self.reserved(name)
                )

    def fresh(self, name: str) -> ScopedVariable:
        """A new variable whose key has a unique suffix."""
        self._count += 1
        return self.reserved(f"{name}{SUFFIX_MARK}{self._count}")

    def alias(self, name: str, variable: ScopedVariable | None) -> None:
        self._chain[-1][name] = variable

    def reserved(self, key: str) -> ScopedVariable:
        """A variable of the function being lowered, with exactly this name."""
        self._graph.declare(key)
        return ScopedVariable(key, self._graph.body)


def declared_by(statement: Node) -> Iterator[str]:
    """The names that a statement declares."""
    kind = statement.type
    if kind in ("lexical_declaration", "variable_declaration", "using_declaration"):
        for declarator in parts(statement):
            yield from names_in(field(declarator, "name"))
    elif kind in _DEFINITIONS:
        yield text(field(statement, "name")).partition(".")[0]
    elif kind == "export_statement" and (inner := statement.child_by_field_name("declaration")):
        yield from declared_by(inner)
    elif kind == "expression_statement" and (inner := statement.child(0)):
        yield from declared_by(inner) if inner.type == "internal_module" else ()


def block_names(statements: Iterable[Node]) -> Iterator[str]:
    """The names that last only as long as the block of these statements."""
    for statement in statements:
        if statement.type != "variable_declaration":
            yield from declared_by(statement)


def hoisted_names(body: Node) -> Iterator[str]:
    """The names of a function's `var` declarations, however deep in its blocks."""
    pending = list(body.named_children)
    for node in pending:
        kind = node.type
        if kind == "variable_declaration":
            yield from declared_by(node)
        elif kind.endswith(_HOLD_STATEMENTS) and kind != "expression_statement":
            pending += node.named_children
            keyword = node.child_by_field_name("kind") if kind == "for_in_statement" else None
            if keyword and keyword.type == "var":
                yield from names_in(field(node, "left"))
