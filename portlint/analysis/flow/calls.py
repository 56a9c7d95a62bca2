"""Where a function is called, by whichever way the caller has come to hold it."""

from typing import NamedTuple

from portlint.analysis.flow.paths import Passing
from portlint.analysis.flow.query import ALIASED, Flow, FlowStep, Outcome, Point
from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Place
from portlint.analysis.limits import Limits

_LEAD_TO_A_CALL = ("__call__", "__func__", "__get__", "__wrapped__", "apply", "bind", "call")
"""All the attributes of a function by which it can be run."""


class Callers(NamedTuple):
    certain: tuple[Place, ...]
    possible: tuple[Place, ...]
    """Those of a method of that name on an object that is not known."""
    escapes: tuple[Place, ...]
    """The uses past which it may be called unseen."""


def calls_to(resolver: Resolver, callee: Place, *, inside: Place | None = None) -> Callers:
    """Of the function or class that a node holds, but not once `inside` has returned it."""
    flow = Flow(resolver, Point(*callee, variable=ALIASED), units=Limits.flow_units)
    certain, possible, escapes = dict[Place, None](), dict[Place, None](), dict[Place, None]()
    for step in flow:
        use, point = step
        place = (point.code, use.user)
        if use.kind == "called" and not point.path:
            (certain if point.is_certain else possible)[place] = None
        elif use.kind == "returned" and place == inside:
            continue
        elif (outcome := flow.follow(step)) is Outcome.OVER_BUDGET or (
            outcome is Outcome.STOPPED and _may_call(resolver, step)
        ):
            escapes[place] = None
    return Callers(tuple(certain), tuple(possible), tuple(escapes))


def _may_call(resolver: Resolver, step: FlowStep) -> bool:
    use, point = step
    if not point.is_certain or use.kind in ("compared", "searched", "key", "text"):
        return False
    if use.kind == "receiver" and not point.path:
        return use.name in _LEAD_TO_A_CALL
    if use.kind != "argument":
        return True
    targets = resolver.targets(point.code, use.user, point.stack)
    passings = (resolver.passing(point.code, each) for each in targets if isinstance(each, str))
    return any(each is not Passing.NOTHING for each in passings)
