"""Finds the wrappers whose call sites are all known, so that their own lines need no finding."""

from collections import defaultdict

from portlint.analysis.discover.effects import Effects
from portlint.analysis.index.program import Place


def followed(effects: Effects) -> set[Place]:
    """The wrappers that have callers, all of them seen.

    Wrappers that only call each other count as having no caller.
    """
    callees: dict[Place | None, set[Place]] = defaultdict(set)
    for caller, callee in effects.calls:
        if caller != callee:
            callees[caller if caller in effects.wrappers else None].add(callee)
    with_callers = set().union(*callees.values())
    pending = [caller for caller in callees if caller not in with_callers]
    called: set[Place] = set()
    while pending:
        fresh = callees.get(pending.pop(), set()) - called
        called |= fresh
        pending += fresh
    return called - effects.escaped.keys()
