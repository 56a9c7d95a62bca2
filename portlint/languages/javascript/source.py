"""From a file's bytes to a syntax tree that can be trusted."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node, Parser

from portlint.ir import spans
from portlint.ir.outline import SourceError
from portlint.languages.javascript.components import scripts_of
from portlint.languages.javascript.repairs import proposed_edits
from portlint.model.suffixes import COMPONENT_SUFFIXES

_GRAMMARS = {
    **dict.fromkeys(("ts", "mts", "cts"), ("typescript",)),
    "tsx": ("tsx",),
    **dict.fromkeys(("vue", "svelte", "astro"), ("typescript", "tsx")),
}
_PLAIN = ("javascript", "tsx")
"""Grammars for JavaScript. `tsx` is the fallback, since some `.js` files hold type annotations."""

_TYPE_SYNTAX = frozenset(
    {
        "ambient_declaration",
        "implements_clause",
        "interface_declaration",
        "type_alias_declaration",
        "type_annotation",
        "type_arguments",
        "type_parameters",
    }
)
_CONFLICT_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)


class SyntaxTree:
    """A parsed file. tree-sitter recovers from errors in silence, so this looks for them."""

    def __init__(self, path: str, data: bytes) -> None:
        self.data = _normalised(data)
        self.lines = self.data.split(b"\n")
        self._is_ascii = self.data.isascii()
        code = scripts_of(self.data) if path.endswith(COMPONENT_SUFFIXES) else self.data
        self.root = self._parse(code, _GRAMMARS.get(path.rpartition(".")[2], _PLAIN))

    def span(self, node: Node) -> spans.Span:
        (row, offset), (end_row, end_offset) = node.start_point, node.end_point
        if not self._is_ascii:
            offset, end_offset = self._width(row, offset), self._width(end_row, end_offset)
        return spans.span(row + 1, offset + 1, end_row + 1, end_offset + 1)

    def error(self, reason: str, node: Node) -> SourceError:
        row, offset = node.start_point
        return SourceError(reason, row + 1, self._width(row, offset) + 1)

    def _width(self, row: int, offset: int) -> int:
        line = self.lines[row]
        return offset if line.isascii() else len(line[:offset].decode(errors="replace"))

    def _parse(self, code: bytes, grammars: tuple[str, ...]) -> Node:
        for grammar in grammars:
            if not (root := _parser(grammar).parse(code).root_node).has_error:
                return root
        faults = []
        for grammar in grammars:
            root = _repaired(code, grammar)
            if (fault := next(_faults(root), None)) is None:
                return root
            faults.append(fault)
        if conflict := _CONFLICT_MARKER.search(self.data):
            line = self.data.count(b"\n", 0, conflict.start()) + 1
            raise SourceError("the file holds an unresolved merge conflict", line)
        fault = faults[0]
        reason = f"expected `{fault.type}`" if fault.is_missing else "invalid syntax"
        raise self.error(f"{reason} (if the file compiles, the fault is portlint's)", fault)


def _repaired(code: bytes, grammar: str) -> Node:
    """The tree of the code, with each edit that lands where it should."""
    edits = proposed_edits(code, _is_valid)
    while True:
        buffer = bytearray(code)
        for edit in edits:
            buffer[edit.start : edit.start + len(edit.new)] = edit.new
        root = _parser(grammar).parse(buffer).root_node
        landed = [edit for edit in edits if edit.has_landed(root)]
        if len(landed) == len(edits):
            buffer[:] = code  # Nodes take their text from the buffer.
            return root
        edits = landed


def _is_valid(typescript: bytes) -> bool:
    is_plain = not _parser("typescript").parse(typescript).root_node.has_error
    return is_plain or not _repaired(typescript, "typescript").has_error


def _normalised(data: bytes) -> bytes:
    """Valid UTF-8 with `\\n` line ends. Like Node, this replaces bytes that are not valid."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SourceError("the file is UTF-16, which Node cannot run; save it as UTF-8")
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.isascii() else data.decode("utf-8-sig", "replace").encode()


@cache
def _parser(grammar: str) -> Parser:
    if grammar == "javascript":
        import tree_sitter_javascript

        return Parser(Language(tree_sitter_javascript.language()))
    import tree_sitter_typescript

    return Parser(Language(getattr(tree_sitter_typescript, f"language_{grammar}")()))


def _faults(root: Node) -> Iterator[Node]:
    """The errors, in order, that may have hidden code."""
    pending = [(root, False)] if root.has_error else []
    while pending:
        node, in_type = pending.pop()
        if node.is_error or node.is_missing:
            if not _is_harmless(node, in_type):
                yield node
            continue
        in_type |= node.type in _TYPE_SYNTAX
        faulty = [(child, in_type) for child in reversed(node.children) if child.has_error]
        if not faulty and not in_type:
            yield node  # The missing token is a hidden one, so no child shows the error.
        pending += faulty


def _is_harmless(fault: Node, in_type: bool) -> bool:
    """Whether the error is confined to a type. An unclosed or multi-line one may hide code."""
    if fault.is_missing:
        return in_type and fault.type not in ("}", ")", "]", ">")
    is_short = fault.start_point[0] == fault.end_point[0]
    return in_type and is_short and not re.search(rb"[(=]", fault.text or b"")
