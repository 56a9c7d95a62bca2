"""Splits a page that a framework runs on both sides, by its top-level statements."""

import re
from typing import NamedTuple

from tree_sitter import Node

from portlint.languages.javascript.lower.scopes import declared_by
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import FUNCTIONS, has_keyword, parts, text

_LOADS_DATA = re.compile(
    r"\b(?:getInitialProps|use(?:Lazy)?(?:Fetch|AsyncData)|onServerPrefetch|serverPrefetch"
    r"|asyncData|async fetch|callOnce|use server)\b"
)
_UI_EXPORT = re.compile(
    r"(?!Server)[A-Z]\w*[a-z]\w*|(?:use|client)[A-Z]\w*|default|meta|links|handle|shouldRevalidate"
)
"""Exports that render the page. Any other, such as `loader`, is taken to run on the server."""
_WORD = re.compile(r"[\w$]+")
RUN_LATER = {*FUNCTIONS, "function_declaration", "class_body", "method_definition"}


class ServerPart(NamedTuple):
    lines: set[int]
    words: set[str]
    """Every name and module that those lines may use."""


def server_part(source: SyntaxTree, *, is_component: bool) -> ServerPart:
    """The statements that load data, and those that they refer to."""
    statements = [each for each in parts(source.root) if each.type != "import_statement"]
    declaring = {name: each for each in statements for name in declared_by(each)}
    reached = [each for each in statements if _runs_on_server(each, is_component)]
    part = ServerPart(set(), set())
    for statement in reached:
        part.lines.update(range(statement.start_point[0] + 1, statement.end_point[0] + 2))
        words = set(_WORD.findall(text(statement))) - part.words
        if module := statement.child_by_field_name("source"):
            words.add(text(module)[1:-1])
        part.words.update(words)
        reached += (declaring[word] for word in words & declaring.keys())
    return part


def _runs_on_server(statement: Node, is_component: bool) -> bool:
    if _LOADS_DATA.search(text(statement)) or _awaits(statement):
        return True
    if is_component:
        return False
    if statement.type == "export_statement":
        return not all(map(_UI_EXPORT.fullmatch, exported_by(statement)))
    is_assignment = parts(statement)[:1] and parts(statement)[0].type == "assignment_expression"
    return not (
        is_assignment or any(declared_by(statement)) or statement.type.endswith("_declaration")
    )


def exported_by(statement: Node) -> list[str]:
    if has_keyword(statement, "default"):
        return ["default"]
    if has_keyword(statement, "*"):
        return ["*"]
    clauses = (each for each in parts(statement) if each.type == "export_clause")
    listed = [text(specifier.children[-1]) for clause in clauses for specifier in parts(clause)]
    return [*listed, *declared_by(statement)]


def _awaits(statement: Node) -> bool:
    pending = [statement] if "await" in text(statement) else []
    for node in pending:
        if node.type == "await_expression":
            return True
        pending += () if node.type in RUN_LATER else node.named_children
    return False
