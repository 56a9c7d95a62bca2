"""Finds the tests of variables that lead to a read or a write."""

from collections.abc import Iterator
from functools import cache

from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Code, Place
from portlint.analysis.values.atoms import ExternalRef, is_none
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.model.records import Condition, Finding, Site
from portlint.model.secrecy import looks_secret
from portlint.model.switches import may_mean_false

_ENVIRONMENTS = ("os.environ", "node:process.env", "environ.Env()")


def required_if(resolver: Resolver, finding: Finding, read: Place) -> tuple[str, ...]:
    """Empty unless the read is at a module's top level, and only such tests stand before it."""
    code, node = read
    if code.scope_of[node] != TOP or code.unit.branch:
        return ()
    needed: list[str] = []
    for test, truth, first, end in code.graph.branches:
        if first <= node < end:
            names = _tested_in(resolver, code, test)
            if not names or finding.value in names:
                return ()
            needed += names if truth else ()
    return tuple(sorted(set(needed)))


class Conditions:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._nodes = cache(_nodes_by_site)

    def at(self, site: Site) -> Iterator[Condition]:
        """Tests of any other form are left out, so these are needed but may not be enough."""
        program = self._resolver.program
        unit = program.unit_at(site)
        if unit is None or program.unit(unit).only_imports:
            return
        code = program.code(unit)
        for test, truth, first, end in code.graph.branches:
            if first <= self._nodes(code).get(site, -1) < end:
                yield from _conditions_in(self._resolver, code, test, truth)


def _nodes_by_site(code: Code) -> dict[Site, NodeId]:
    return {code.origin(n).site: n for n, node in enumerate(code.nodes) if node.span}


def _conditions_in(
    resolver: Resolver, code: Code, test: NodeId, truth: bool
) -> Iterator[Condition]:
    node, equals = code.nodes[test], None
    if type(node) is ir.Operation and node.operator == "not":
        yield from _conditions_in(resolver, code, node.operands[0], not truth)
        return
    if type(node) is ir.Operation and node.operator in ("==", "!="):
        equals = getattr(code.nodes[node.operands[1]], "value", None)
        if type(code.nodes[node.operands[1]]) is not ir.Constant or type(equals) is not str:
            return
        test, truth = node.operands[0], truth == (node.operator == "==")
    elif type(node) is ir.Operation and node.operator == "in":
        names = _tested_in(resolver, code, test)
        yield from (Condition(name, None, False, truth) for name in names if len(names) == 1)
        return
    options = [each for each in resolver.values(code, test, ()) if not is_none(each)]
    texts = [each for each in options if type(each) is Text]
    defaults = [each.literal for each in texts if each.literal is not None]
    read = [piece for each in texts if each.literal is None for piece in each.pieces]
    if texts != options or len(defaults) > 1 or [piece.kind for piece in read] != ["env"]:
        return
    name, default = read[0].text, next(iter(defaults), None)
    if equals is None:
        if not may_mean_false(default or ""):
            yield Condition(name, None, bool(default), truth)
    elif not looks_secret(name, equals):
        yield Condition(name, equals, default == equals, truth)


def _tested_in(resolver: Resolver, code: Code, test: NodeId) -> list[str]:
    """The variables that are all set if the test holds. Empty if it asks anything else."""
    node = code.nodes[test]
    if type(node) is ir.Operation and node.operator == "and":
        parts = [_tested_in(resolver, code, each) for each in node.operands]
        return [name for part in parts for name in part] if all(parts) else []
    if type(node) is ir.Operation and node.operator == "in":
        keys, holders = (resolver.values(code, each, ()) for each in node.operands)
        is_asked = any(type(each) is ExternalRef and each.name in _ENVIRONMENTS for each in holders)
        return [key.literal for key in keys if is_asked and type(key) is Text and key.literal]
    texts = [each for each in resolver.values(code, test, ()) if type(each) is Text and each.filled]
    is_bare = len(texts) == 1 and [piece.kind for piece in texts[0].filled] == ["env"]
    return [texts[0].filled[0].text] if is_bare else []
