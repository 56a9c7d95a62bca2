"""Decides the final cause of an unknown, which depends on whether its function has callers."""

import re
from collections.abc import Iterator

from portlint.analysis.discover.effects import Effect, Effects, Stop, Why
from portlint.analysis.index.program import Code, Program
from portlint.ir.nodes import Call, NodeId
from portlint.model.records import Cause


class Causes:
    def __init__(self, program: Program, effects: Effects) -> None:
        self._program = program
        self._effects = effects
        self._called = {callee for _, callee in effects.calls}

    def of(self, effect: Effect) -> Cause | None:
        if effect.reason is None:
            return None
        kind, stop = effect.reason
        code = self._program.code(stop.unit)
        site = code.origin(stop.node).site
        if kind == Why.LOST:
            return Cause("lost", site)
        if kind == Why.PARAMETER and self._is_public(code, code.scope_of[stop.node], effect):
            kind = Why.INPUT
        elif at := min(self._lost_callers(effect), default=None):
            return Cause("lost", self._program.code(at.unit).origin(at.node).site)
        return Cause("input" if kind == Why.INPUT else "unknown", site)

    def _lost_callers(self, effect: Effect) -> Iterator[Stop]:
        """The uses past which the effect's wrapper may be called unseen.

        For a host or a path, only a use that had a text like one in sight counts.
        """
        resembles = getattr(effect.answer, "resembles", "")
        for wrapper in effect.waits_for:
            for stop, texts in self._effects.escaped.get(wrapper, {}).items():
                if not resembles or any(re.search(resembles, text) for text in texts):
                    yield stop

    def _is_public(self, code: Code, scope_id: int, effect: Effect) -> bool:
        """Whether the function is there for others to call: a view, a command, a library's."""
        scope, waits_for = code.graph.scopes[scope_id], effect.waits_for
        if not waits_for or scope.definition is None:  # Its callers were not looked for.
            return False
        if (code, scope.definition) in self._effects.escaped:
            return _is_served(code, scope.definition)
        if not (waits_for.isdisjoint(self._called) and waits_for.isdisjoint(self._effects.escaped)):
            return False
        # A method with a common name, such as `get`, may have callers that were not found.
        is_found = scope.role == "function" or code.file.language.is_distinctive(scope.name)
        return scope.name == code.file.language.initialiser or (
            is_found and scope.name[:1].isalpha()
        )


def _is_served(code: Code, definition: NodeId) -> bool:
    """Whether a decorator gives it to a framework. With `@x.register`, the project may call it."""
    users = map(code.nodes.__getitem__, code.graph.users[definition])
    decorators = [user.callee for user in users if type(user) is Call and user.decorating]
    named = (code.nodes[getattr(code.nodes[each], "callee", each)] for each in decorators)
    return bool(decorators) and all(getattr(each, "name", "") != "register" for each in named)
