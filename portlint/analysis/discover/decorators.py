"""Tells whether one of the project's own decorators only passes calls on.

A decorated name keeps its bare definition, so its callers are taken to call that. This is right
only if the decorator calls the function with the arguments that it was called with itself.
"""

from enum import Enum, auto

from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.flow.calls import calls_to
from portlint.analysis.index.program import Code
from portlint.analysis.values.atoms import Function
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives, arguments_of


class Decoration(Enum):
    PASSES_CALLS_ON = auto()
    CHANGES_ARGUMENTS = auto()
    HANDS_IT_ON = auto()
    """It gives the function to a library or a registry, from which anything may call it."""


def decoration_by(evaluator: Evaluator, decorator: Function) -> Decoration:
    first = int(decorator.receiver is not None)
    parameters = scope_of(decorator).parameters[first:]
    if not parameters:
        return Decoration.HANDS_IT_ON
    resolver, code = evaluator.aliasing.flows().resolver, decorator.frame.code
    calls = calls_to(resolver, (code, parameters[0]), inside=decorator.place)
    if calls.escapes or calls.possible or any(each is not code for each, _ in calls.certain):
        return Decoration.HANDS_IT_ON
    if any(_adds_text(evaluator, decorator, code, call) for _, call in calls.certain):
        return Decoration.CHANGES_ARGUMENTS
    return Decoration.PASSES_CALLS_ON


def _adds_text(evaluator: Evaluator, decorator: Function, code: Code, call: NodeId) -> bool:
    """Whether the call passes a text of its own, or what the decorator's maker was given."""
    pending = arguments_of(code.nodes[call])
    for argument in pending:
        for origin in alternatives(code.nodes, argument):
            node = code.nodes[origin]
            if isinstance(node, (ir.Spread, ir.Changed)):
                pending += {node.value, getattr(node, "base", node.value)}.difference(pending)
            elif type(node) is ir.Parameter:
                if code.scope_of[origin] == code.scope_of[decorator.node]:
                    return True
            elif Text in map(type, evaluator.evaluate(origin, evaluator.top(code))):
                return True
    return False
