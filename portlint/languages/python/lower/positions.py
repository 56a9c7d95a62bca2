"""Finds the positions of libcst's nodes, at a sixth of `PositionProvider`'s cost.

This regenerates the code through libcst's private `CodegenState`, noting the token at which each
node starts and ends. A test compares the result with `PositionProvider`'s.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import libcst as cst
from libcst._nodes.expression import _BaseParenthesizedNode
from libcst._nodes.internal import CodegenState

from portlint.ir.spans import NOWHERE, Span, span


class _Recorder(CodegenState):
    """Records each node's tokens. It is its own context manager, as a generator is far slower."""

    # These run for every node and token, so use built-ins: `id` serves as a cheap no-op.
    before_codegen = after_codegen = id  # type: ignore[assignment]

    def __init__(self, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.add_token = self.tokens.append  # type: ignore[method-assign, assignment]
        self.extents: dict[int, tuple[int, int]] = {}
        self._open: list[tuple[int, int]] = []

    def record_syntactic_position(
        self, node: cst.CSTNode, *, start_node: Any = None, end_node: Any = None
    ) -> Any:
        self._open.append((id(node), len(self.tokens)))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        node, start = self._open.pop()
        self.extents[node] = (start, len(self.tokens))


def _parenthesize(node: Any, state: CodegenState) -> Any:
    """Replaces libcst's generator, which runs for every expression and doubles the time."""
    if node.lpar or type(state) is not _Recorder:
        return _with_parentheses(node, state)
    return state.record_syntactic_position(node)


_with_parentheses = _BaseParenthesizedNode._parenthesize
_BaseParenthesizedNode._parenthesize = _parenthesize  # type: ignore[method-assign, assignment]


class Positions:
    def __init__(self, module: cst.Module, lines: list[str], numbers: list[int]) -> None:
        recorder = _Recorder(module)
        module._codegen(recorder)
        self._extents = recorder.extents
        self._numbers = numbers
        self._line_starts = [0, *accumulate(len(line) + 1 for line in lines)][: len(lines)]
        tokens, text = recorder.tokens, "\n".join(lines) + "\n"
        if "".join(tokens) == text:
            self._starts = [0, *accumulate(map(len, tokens))]
            self._ends = self._starts
        else:
            self._starts, self._ends = _realigned(tokens, text)

    def of(self, node: cst.CSTNode) -> Span:
        """The node's span, without its parentheses."""
        extent = self._extents.get(id(node))
        if extent is None:
            return NOWHERE
        start, end = self._starts[extent[0]], self._ends[extent[1]]
        line_starts = self._line_starts
        first = bisect_right(line_starts, start) - 1
        last = bisect_right(line_starts, end, first) - 1
        return span(
            self._numbers[first],
            start - line_starts[first] + 1,
            self._numbers[last],
            end - line_starts[last] + 1,
        )


def _realigned(tokens: list[str], text: str) -> tuple[list[int], list[int]]:
    """libcst drops some blanks (`except E :`), so look for each token in the real text."""
    starts, ends = [], [0]
    for token in tokens:
        core = token.strip(" \t\f\n\\")
        found = text.find(core, ends[-1]) if core else -1
        starts.append(ends[-1] if found < 0 else found)
        ends.append(ends[-1] if found < 0 else found + len(core))
    return [*starts, ends[-1]], ends
