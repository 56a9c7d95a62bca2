"""Finds the nodes behind a finding: the calls that led to a read, and the read itself."""

from functools import cache
from itertools import pairwise

from portlint.analysis.flow.query import Point
from portlint.analysis.flow.resolver import EnteredCall, Resolver
from portlint.analysis.index.program import Code, Place
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.model.records import Finding, Site

_READING = (ir.Call, ir.Item, ir.Attribute)


class Reads:
    def __init__(self, resolver: Resolver) -> None:
        self._program = resolver.program
        self._nodes = cache(_nodes_by_site)

    def route_of(self, finding: Finding) -> list[Place]:
        """Outermost first. Empty for a variable that is declared, as a field is, and not read."""
        sites = (finding.site, *(step.site for step in finding.trace))
        first, *rest = map(self._place_of, sites)
        return [first, *filter(None, rest)] if first else []

    def start_of(self, route: list[Place]) -> Point:
        """The read, inside those of the calls that lead straight to it."""
        stack: list[EnteredCall] = []
        for (code, call), (inner, node) in pairwise(route):
            function = inner.graph.scopes[inner.scope_of[node]].definition
            if function is None or type(code.nodes[call]) is not ir.Call:
                stack.clear()
            else:
                stack.append(EnteredCall(code, call, (inner, function)))
        return Point(*route[-1], stack=tuple(stack))

    def _place_of(self, site: Site) -> Place | None:
        unit = self._program.unit_at(site)
        if unit is None or self._program.unit(unit).only_imports:
            return None
        code = self._program.code(unit)
        node = self._nodes(code).get(site)
        return None if node is None else (code, node)


def _nodes_by_site(code: Code) -> dict[Site, NodeId]:
    reading = (number for number, node in enumerate(code.nodes) if type(node) in _READING)
    return {code.origin(number).site: number for number in reading}
