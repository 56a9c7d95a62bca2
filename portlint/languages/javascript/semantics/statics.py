"""What a method puts in a static field, given the arguments that it is called with."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.values.atoms import Arguments, Function, Scalar, Values, join
from portlint.ir import nodes as ir
from portlint.ir import words

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.values.frames import Frame


def assigned(evaluator: Evaluator, arguments: Arguments) -> Values | None:
    """See `conventions.ASSIGNED`."""
    match [each() for each in arguments.positional]:
        case [[Function() as method], [Scalar(int(node))]]:
            frames = list(_calls_of(evaluator, method)) or [method.frame]
            return join([evaluator.evaluate(node, frame) for frame in frames])
    return None


def _calls_of(evaluator: Evaluator, method: Function) -> Iterator[Frame]:
    """A frame for each call. Where it is handed on instead, one that knows no arguments."""
    word = words.attribute(scope_of(method).name)
    for code in map(evaluator.program.code, evaluator.program.mentions(word)):
        for read in code.graph.mentions.get(word, ()):
            caller = evaluator.frame_for(code.scope_of[read], evaluator.top(code))
            for callee in evaluator.evaluate(read, caller):
                if isinstance(callee, Function) and callee.place == method.place:
                    for user in code.graph.users[read]:
                        node = code.nodes[user]
                        if isinstance(node, ir.Call) and node.callee == read:
                            given = evaluator.calls.invocation(node, user, caller).arguments
                            yield evaluator.calls.enter(callee, given, caller)
                        else:
                            yield method.frame
