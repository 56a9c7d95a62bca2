"""Finds the variables whose presence leads to a read that fails without its own."""

from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Code, Place
from portlint.analysis.values.atoms import ExternalRef
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.model.records import Finding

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
