"""Splits a page that a framework runs on both sides, by its top-level statements."""

import re
from typing import NamedTuple

from tree_sitter import Node

from portlint.languages.javascript.lower.scopes import declared_by
from portlint.languages.javascript.source import Source
from portlint.languages.javascript.syntax import FUNCTIONS, has_keyword, parts, text
from portlint.model.records import Site

_LOADS_DATA = re.compile(
    r"\b(?:getInitialProps|use(?:Lazy)?(?:Fetch|AsyncData)|onServerPrefetch|serverPrefetch"
    r"|asyncData|async fetch|callOnce|use server)\b"
)
_DRAWS_THE_PAGE = re.compile(
    r"(?!Server)[A-Z]\w*[a-z]\w*|(?:use|client)[A-Z]\w*|default|meta|links|handle|shouldRevalidate"
)
"""Any other export, such as `loader` or `getServerSideProps`, is the server's."""
_WORD = re.compile(r"[\w$]+")
_RUN_LATER = {*FUNCTIONS, "function_declaration", "class_body", "method_definition"}
_CALLS = {"call_expression", "new_expression"}
_RENDERING_CALLBACK = re.compile(r"(?:React\.)?use(?:Memo|State|Suspense\w+)\b")
"""The hooks that call the function which they are given while the component renders."""
_COMPONENT = re.compile(r"[A-Z]\w*|use[A-Z]\w*|default")


class ServerPart(NamedTuple):
    lines: set[int]
    words: set[str]
    """Every name and module that it may use."""


def server_part(source: Source, *, is_component: bool) -> ServerPart:
    """The statements that load data, and those that they refer to."""
    statements = [each for each in parts(source.root) if each.type != "import_statement"]
    declaring = {name: each for each in statements for name in declared_by(each)}
    reached = [each for each in statements if _is_the_servers(each, is_component)]
    part = ServerPart(set(), set())
    for statement in reached:
        part.lines.update(range(statement.start_point[0] + 1, statement.end_point[0] + 2))
        words = set(_WORD.findall(text(statement))) - part.words
        if module := statement.child_by_field_name("source"):
            words.add(text(module)[1:-1])
        part.words.update(words)
        reached += (declaring[word] for word in words & declaring.keys())
    return part


def is_called_in_rendering(source: Source, site: Site) -> bool:
    """Whether the site is in a call that is made as the module loads, or as a component renders.

    A server that renders the page makes those calls too. An effect or a handler is a function
    inside the component, and only the browser runs it.
    """
    before = source.lines[site.line - 1].decode(errors="replace")[: site.column - 1]
    point = (site.line - 1, len(before.encode()))
    node, around = source.root.descendant_for_point_range(point, point), []
    while node and node.parent:
        around.append(node)
        node = node.parent
    if not any(each.type in _CALLS for each in around):
        return False
    for index, each in enumerate(around):
        if each.type in _CALLS and _RENDERING_CALLBACK.match(text(each)):
            around = around[index:]
            break
    functions = [each for each in around if each.type in _RUN_LATER]
    statement = around[-1]
    names = _exported(statement) if statement.type == "export_statement" else declared_by(statement)
    return not functions or (len(functions) == 1 and any(map(_COMPONENT.fullmatch, names)))


def _is_the_servers(statement: Node, is_component: bool) -> bool:
    if _LOADS_DATA.search(text(statement)) or _awaits(statement):
        return True
    if is_component:
        return False
    if statement.type == "export_statement":
        return not all(map(_DRAWS_THE_PAGE.fullmatch, _exported(statement)))
    is_assignment = parts(statement)[:1] and parts(statement)[0].type == "assignment_expression"
    return not (
        is_assignment or any(declared_by(statement)) or statement.type.endswith("_declaration")
    )


def _exported(statement: Node) -> list[str]:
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
        pending += () if node.type in _RUN_LATER else node.named_children
    return False
