"""Tells a read that every run comes to from one that only some branch does.

The IR keeps only the conditions that a caller can decide, so branches are told by the indents.
"""

import re

from portlint.analysis.index.program import Code
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.model.records import Site
from portlint.reach.modules import Modules

_MOST_USERS = 20
"""A name that more units mention is too common to say who calls what."""
_BRANCH = re.compile(rb"\s*\}? *(?:if|elif|else|case|except|catch|for|while)\b")
_CHOICE = re.compile(rb"\S.*(?: if .* else | \? .* : )")
_MAIN_GUARD = re.compile(rb"__name__|require\.main|import\.meta")

_Place = tuple[Code, NodeId]


def is_sure_to_run(modules: Modules, site: Site) -> bool:
    """Whether calls that are under no condition lead to it, from a module's top or a handler."""
    start = modules.node_at(site)
    pending, seen = [start] if start else [], {start}
    for code, node in pending:
        if not is_in_branch(modules, code, node):
            calls = _calls(modules, code, code.scope_of[node])
            if calls is None:
                return True
            pending += (each for each in calls if each not in seen)
            seen.update(calls)
    return False


def _calls(modules: Modules, code: Code, scope_id: int) -> list[_Place] | None:
    """Those of a function or class. None where it runs with no call that could be seen."""
    program, scope, unit = modules.program, code.graph.scopes[scope_id], code.unit
    if scope_id == TOP and not unit.is_class:
        return None
    name, is_method = scope.name, scope.role != "function" and scope_id != TOP
    if scope_id == TOP:
        name = unit.binds[0]
    elif name == code.file.language.initialiser:
        owner = code.file.units[unit.owner].binds[0] if unit.owner is not None else ""
        name, is_method = owner or getattr(code.nodes[scope.owner or 0], "name", ""), False
    elif not name and scope.definition is not None:
        return [(code, scope.definition)]
    elif not is_method and modules.line(code.file.path, unit.first_line).startswith(b"@"):
        return [] if modules.is_imported_late(code.file.path) else None
    spellings = [words.attribute(name)] if is_method else [name, words.attribute(name)]
    mentions = [(word, each) for word in spellings for each in program.mentions(word)]
    if len(mentions) > _MOST_USERS:
        return []
    users = [(program.lowered(each), word) for word, each in mentions]
    calls = [
        (user, call)
        for user, word in users
        for node in user.graph.mentions.get(word, ())
        for call in user.graph.users[node]
        if getattr(user.nodes[call], "callee", None) == node
    ]
    return calls if mentions or is_method else None


def is_in_branch(modules: Modules, code: Code, node: NodeId) -> bool:
    """Under an `if`, a loop or the like, or after a `return` that may have been taken."""
    site, definition = code.origin(node).site, code.graph.scopes[code.scope_of[node]].definition
    first = code.unit.first_line if definition is None else code.origin(definition).site.line + 1
    line = modules.line(site.file, site.line)
    if _CHOICE.search(line) or (_BRANCH.match(line) and b") " in line[: site.column]):
        return True
    depth = _indent(line)
    for number in range(site.line - 1, first - 1, -1):
        line = modules.line(site.file, number)
        start = line.lstrip()
        if definition is not None and start.startswith(b"return"):
            return True
        is_closer = start.startswith((b")", b"]"))  # The end of a header that spans lines.
        if start and not start.startswith((b"#", b"//")) and _indent(line) < depth:
            if _BRANCH.match(line) and not _MAIN_GUARD.search(line):
                return True
            depth = _indent(line) + is_closer
    return False


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
