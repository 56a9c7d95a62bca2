"""Tells a read that every run comes to from one that only some branch does."""

from collections.abc import Iterator, Sequence
from functools import cache

from portlint.analysis.flow.calls import calls_to
from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Code, Place
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP, Conditionality
from portlint.ir.nodes import NodeId
from portlint.model.records import Finding
from portlint.reach.modules import Modules

_Cause = Place | str
"""What makes code run: a call or an import, or the loading of the file with this path."""


class Conditions:
    def __init__(self, modules: Modules, resolver: Resolver, entries: Sequence[str]) -> None:
        self._modules = modules
        self._resolver = resolver
        self._entries = entries
        self._callers = cache(self._causes_of_scope)

    def doubt_about(self, finding: Finding) -> Conditionality:
        """`NONE` if a failure of the read is sure to stop the program's start or a handler."""
        steps = filter(None, (self._modules.node_at(step.site) for step in finding.trace))
        inside = max((doubt_at(*place) for place in steps), default=Conditionality.NONE)
        # Inside a wrapper, the call's own arguments have already chosen the branch.
        if inside > Conditionality.ARGUMENTS:
            return inside
        start = self._modules.node_at(finding.site)
        return self._doubt_from(start) if start else Conditionality.BRANCH

    def _doubt_from(self, start: Place) -> Conditionality:
        """Walks back through calls and imports, looking for a way in with no doubt on it."""
        pending: list[_Cause] = [start]
        seen, doubts = set(pending), set[Conditionality]()
        for cause in pending:
            if isinstance(cause, str):
                earlier = [] if cause in self._entries else list(self._imports_of(cause))
                if not earlier:
                    return Conditionality.NONE
            elif doubt := doubt_at(*cause):
                doubts.add(doubt)
                continue
            elif not (earlier := self._callers(cause[0], cause[0].scope_of[cause[1]])):
                doubts.add(Conditionality.BRANCH)
            pending += (each for each in earlier if each not in seen)
            seen.update(earlier)
        if not doubts and any(isinstance(each, str) for each in seen):
            return (
                Conditionality.NONE
            )  # The files only import each other, so a framework loads them.
        return max(min(doubts, default=Conditionality.BRANCH), Conditionality.BRANCH)

    def _imports_of(self, path: str) -> Iterator[_Cause]:
        modules = self._modules
        for importer in modules.program.imports.files_importing(path):
            for index, unit in enumerate(importer.units if importer.path != path else ()):
                loading = [e for e in unit.imports if path in modules.loaded_by(importer.path, e)]
                # Imports that take several lines may stand in a `try`.
                if loading and unit.only_imports and unit.first_line == unit.last_line:
                    yield importer.path
                elif loading:
                    code = modules.program.code((importer.path, index))
                    yield from _nodes_importing(code, {each.module for each in loading})

    def _causes_of_scope(self, code: Code, scope_id: int) -> list[_Cause]:
        """Empty if nothing in sight is sure to run it."""
        scope, path = code.graph.scopes[scope_id], code.file.path
        if scope.definition is None:
            classes = (i for i, node in enumerate(code.nodes) if type(node) is ir.Class)
            # A field of a settings class is read when the class is called.
            return self._calls(code, max(classes)) if code.unit.is_class else [path]
        if not scope.name:
            return [(code, scope.definition)]
        if scope.name == code.file.language.initialiser:
            cls = self._resolver.class_of(code, scope.result or scope.definition)
            return self._calls(*cls) if cls else []
        if scope.role != "function":
            return self._sure_calls((code, scope.definition))
        is_a_handler = code.is_decorated(scope.definition)
        return self._calls(code, scope.definition) or ([path] if is_a_handler else [])

    def _calls(self, code: Code, definition: NodeId) -> list[_Cause]:
        """What nothing in the project names is there for a framework to call."""
        name, mentions = _name_of(code, definition), self._modules.program.mentions
        if not (mentions(name) or mentions(words.attribute(name))):
            return [code.file.path]
        return self._sure_calls((code, definition))

    def _sure_calls(self, callee: Place) -> list[_Cause]:
        """Those that can call nothing else, unlike `BACKENDS[name]()`."""
        calls = calls_to(self._resolver, callee).certain
        return [call for call in calls if len(self._resolver.values(*_callee_of(call), ())) == 1]


def doubt_at(code: Code, node: NodeId) -> Conditionality:
    is_in_long_branch = code.unit.branch is not None and code.scope_of[node] == TOP
    return max(
        Conditionality(code.graph.conditionalities[node]),
        Conditionality.BRANCH if is_in_long_branch else Conditionality.NONE,
    )


def _callee_of(call: Place) -> Place:
    code, node = call
    return code, getattr(code.nodes[node], "callee", node)


def _name_of(code: Code, definition: NodeId) -> str:
    node = code.nodes[definition]
    return (
        code.graph.scopes[node.scope].name
        if type(node) is ir.Function
        else getattr(node, "name", "")
    )


def _nodes_importing(code: Code, modules: set[str]) -> Iterator[Place]:
    for node_id, node in enumerate(code.nodes):
        if type(node) is ir.Import and node.module in modules:
            yield code, node_id
