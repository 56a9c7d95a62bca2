"""Tells a read that every run comes to from one that only some branch does."""

from portlint.analysis.index.program import Code
from portlint.ir import words
from portlint.ir.graph import TOP, Doubt
from portlint.ir.nodes import NodeId
from portlint.model.records import Finding
from portlint.reach.modules import Modules

_MOST_USERS = 20
"""A name that more units mention is too common to say who calls what."""

_Place = tuple[Code, NodeId]


def doubt_about(modules: Modules, finding: Finding) -> Doubt:
    """`NONE` if a failure of the read is sure to stop a module's top level or a handler."""
    steps = filter(None, (modules.node_at(step.site) for step in finding.trace))
    inside = max((doubt_at(*place) for place in steps), default=Doubt.NONE)
    # Inside a wrapper, the call's own arguments have already chosen the branch.
    if inside > Doubt.ARGUMENTS:
        return inside
    start = modules.node_at(finding.site)
    pending, seen = [start] if start else [], {start}
    for code, node in pending:
        if not doubt_at(code, node):
            calls = _calls(modules, code, code.scope_of[node])
            if calls is None:
                return Doubt.NONE
            pending += (each for each in calls if each not in seen)
            seen.update(calls)
    return max(Doubt.BRANCH, doubt_at(*start)) if start else Doubt.BRANCH


def doubt_at(code: Code, node: NodeId) -> Doubt:
    is_in_long_branch = code.unit.branch is not None and code.scope_of[node] == TOP
    return max(Doubt(code.graph.doubts[node]), Doubt.BRANCH if is_in_long_branch else Doubt.NONE)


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
