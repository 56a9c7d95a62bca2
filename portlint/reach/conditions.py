"""Tells a read that every run comes to from one that only some branch does."""

import re

from portlint.analysis.index.program import Code
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.model.records import Site
from portlint.reach.modules import Modules

_MOST_USERS = 20
"""A name that more units mention is too common to say who calls what."""
_MAIN_GUARD = re.compile(rb"__name__|require\.main|import\.meta")


def is_sure_to_run(modules: Modules, site: Site) -> bool:
    """Whether calls that are under no condition lead to it, from a module's top or a handler."""
    start = modules.node_at(site)
    pending, seen = [start] if start else [], {start}
    for code, node in pending:
        if not _is_guarded(modules, code, node):
            users = _users(modules, code, code.scope_of[node])
            if users is None:
                return True
            pending += (each for each in users if each not in seen)
            seen.update(users)
    return False


def _users(modules: Modules, code: Code, scope_id: int) -> list[tuple[Code, NodeId]] | None:
    """The calls of a function or class. None where it runs with no call that could be seen."""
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
        return None
    spellings = [words.attribute(name)] if is_method else [name, words.attribute(name)]
    mentions = [(word, each) for word in spellings for each in program.mentions(word)]
    if len(mentions) > _MOST_USERS:
        return []
    places = [
        (user, node)
        for word, each in mentions
        for user in [program.code(each)]
        for node in user.graph.mentions.get(word, ())
    ]
    calls = [
        (user, call)
        for user, node in places
        for call in user.graph.users[node]
        if getattr(user.nodes[call], "callee", None) == node
    ]
    return calls if places or is_method else None


def _is_guarded(modules: Modules, code: Code, start: NodeId) -> bool:
    """Only a call records its condition, so any other node is judged by what takes its value."""
    line = code.origin(start).site.line
    pending = [start]
    for node_id in pending:
        node = code.nodes[node_id]
        if isinstance(node, ir.Call | ir.Guarded):
            guard = node.guard
            while guard is not None and isinstance(condition := code.nodes[guard], ir.Guard):
                test = code.origin(condition.test).site.line
                if test <= line and not _MAIN_GUARD.search(modules.line(code.file.path, test)):
                    return True
                guard = condition.outer
        elif node_id == start or not isinstance(node, ir.Local):
            pending += (each for each in code.graph.users[node_id] if each not in pending)
    return False
