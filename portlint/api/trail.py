"""Every use of a value, through the whole project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from portlint.analysis.flow.paths import Key
from portlint.analysis.flow.query import Flow, FlowStep, Outcome, Point
from portlint.analysis.flow.uses import calls_of
from portlint.analysis.index.program import Code
from portlint.analysis.limits import Limits
from portlint.api.use import Use
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

Followed = Literal["followed", "unread", "stopped", "too far"]
_WORDS: dict[Outcome, Followed] = {
    Outcome.FOLLOWED: "followed",
    Outcome.UNREAD: "unread",
    Outcome.STOPPED: "stopped",
    Outcome.OVER_BUDGET: "too far",
}


class TrailStep:
    """A use of the value, or of something that holds it.

    The trail goes no further from here unless one of the methods is called.
    """

    def __init__(self, evaluator: Evaluator, flow: Flow, step: FlowStep) -> None:
        self._flow = flow
        self._step = step
        self.use = Use(evaluator, evaluator.top(step.point.code), step.use)
        path = step.point.path
        self.keys = tuple(key.name for key in path if key.kind in ("key", "field"))
        """Those under which the used thing holds the value, outermost first. Empty if unknown."""
        self.holders = tuple(key.kind for key in path)
        """How it holds the value, outermost first: by `key`, `element`, `field` or `result`."""

    def follow(self) -> Followed:
        """Goes on through the project's own names, containers, objects and functions.

        `unread` is a name that nothing reads. `stopped` is any use that the caller must judge.
        """
        return _WORDS[self._flow.follow(self._step)]

    def follow_result(self, *keys: str) -> None:
        """Goes on with what this use gives, which is the value or holds it under these keys."""
        use, point = self._step
        calls = list(calls_of(point.code, use.user)) if use.kind == "receiver" else []
        for node in calls or [use.user]:
            self._flow.add(point.at(node, tuple(Key("key", key) for key in keys)))

    def follow_attribute(self, name: str) -> Followed:
        """Goes on at each read of an attribute of this name, on any object."""
        return _WORDS[self._flow.add_attribute(name, self._step.point)]

    def follow_key(self) -> Followed:
        """Goes on at each look-up of the innermost of `keys`, in anything.

        A library that is given a record may hand it back, as a queue or an event emitter does.
        """
        return _WORDS[self._flow.add_lookups(self._step.point)]


def trail_from(evaluator: Evaluator, code: Code, node: NodeId) -> Iterator[TrailStep]:
    resolver = evaluator.aliasing.flows().resolver
    flow = Flow(resolver, Point(code, node), units=Limits.flow_units, follows_holders=True)
    return (TrailStep(evaluator, flow, step) for step in flow)
