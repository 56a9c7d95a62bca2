"""Chooses the line at which an effect is reported, and words its trace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from portlint.analysis.discover.effects import Effect, Route, Stop
from portlint.analysis.discover.hooks import Found
from portlint.analysis.index.program import Program
from portlint.analysis.limits import Limits
from portlint.ir import nodes as ir
from portlint.ir.operands import spelling
from portlint.model.records import Finding, Site, Step

_PASSING = ("passes it to", "passed to")
_LOOKING_UP = ("looks it up in", "looked up in")


def broad_calls(effects: Iterable[Effect]) -> set[Stop]:
    """The calls that lead to very many effects, such as `main()`, and so are no mere wrapper's."""
    wrapped: dict[Stop, set[object]] = defaultdict(set)
    for found, route, *_ in effects:
        if isinstance(found, Found) and found.reach and len(route) > 1:
            # A path and what lies deeper under it, as recursion gives them, count once.
            wrapped[route[0]].add((found.value.rstrip("/*"), route[-1]))
    return {stop for stop, each in wrapped.items() if len(each) > Limits.variants}


class Placing:
    def __init__(self, program: Program, broad: set[Stop]) -> None:
        self._program = program
        self._step = cache(self._worded)
        self._broad = broad

    def finding(self, effect: Effect) -> Finding:
        found = effect.answer
        assert isinstance(found, Found)
        site, rest = self._place(effect, found)
        steps = tuple(map(self._step, rest))
        trace = (*_origins(effect, found, [site, *(step.site for step in steps)]), *steps)
        details = (found.required, found.default, found.injected, found.shape, None, found.contact)
        declared = (found.type, found.choices, found.description, (), found.traits, found.port)
        return Finding(site, found.kind, found.rule, found.value, trace, *details, False, *declared)

    def _place(self, effect: Effect, found: Found) -> tuple[Site, Route]:
        """The first call that passed in a part of the value, and the route from there to the
        effect.

        An unknown that comes through a broad call is reported once, at that call, and not at each
        of its callers.
        """
        route, index = effect.route, effect.passed_at
        if index is not None:
            index = min(index, len(route) - 1)
            if found.reach and found.value.startswith("*"):
                inner = range(index + 1, len(route))
                index = max((i for i in inner if route[i] in self._broad), default=index)
            return self._step(route[index]).site, route[index + 1 :]
        if effect.handed_up_at:
            return effect.handed_up_at.site, route[-1:]
        event = self._step(route[-1]).site
        site = found.at or event
        return site, route[-1:] if site[:2] != event[:2] and effect.literals is None else ()

    def _worded(self, stop: Stop) -> Step:
        code = self._program.code(stop.unit)
        node, site = code.nodes[stop.node], code.origin(stop.node).site
        function = code.graph.scopes[code.scope_of[stop.node]].name
        if isinstance(node, ir.Class):
            return Step(site, f"`{node.name}` reads it")
        if isinstance(node, (ir.Call, ir.Item)):
            target = spelling(code.nodes, node.callee if isinstance(node, ir.Call) else node.base)
            active, passive = _PASSING if isinstance(node, ir.Call) else _LOOKING_UP
            note = f"`{function}` {active}" if function else f"it is {passive}"
            return Step(site, f"{note} `{target}`")
        return Step(site, f"`{function}` uses it" if function else "it is used here")


def _origins(effect: Effect, found: Found, shown: list[Site]) -> Iterator[Step]:
    """The lines where the value's literal parts were written, unless the report has them anyway."""
    for origin, text in effect.literals or ():
        site = origin.site
        if not any(site.file == s.file and s.line <= site.line <= s.end_line for s in shown):
            shown.append(site)
            # Quote only what the value shows anyway: the rest of a URL may be a password.
            part = text.strip("/")
            yield Step(site, f"{f'`{part}`' if part in found.value else 'it'} comes from here")
