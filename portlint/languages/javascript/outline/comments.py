"""Finds `// portlint:` comments and the statements that they apply to."""

import re

from tree_sitter import Node

from portlint.ir.outline import Note
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import text

_ANYWHERE = re.compile(rb"portlint\s*:", re.IGNORECASE)
_DIRECTIVE = re.compile(r"(?://|^/\*)\s*portlint\s*:(.*?)(?:\*/)?$", re.IGNORECASE)
_STATEMENTS = ("_statement", "_declaration", "_definition", "switch_case")
_BLOCKS = ("statement_block", "class_body", "switch_body")


def notes_in(source: SyntaxTree) -> list[Note]:
    """A comment applies to the statement that it is on or directly above."""
    holders = (
        source.root.descendant_for_byte_range(match.start(), match.start() + 1)
        for match in _ANYWHERE.finditer(source.data)
    )
    return [
        Note(source.span(comment), directive[1].strip(), *_covered_lines(source, comment))
        for comment in dict.fromkeys(holders)
        if comment and comment.type == "comment" and (directive := _DIRECTIVE.search(text(comment)))
    ]


def _covered_lines(source: SyntaxTree, comment: Node) -> tuple[int, int]:
    own_row = comment.start_point[0]
    for row in range(own_row, len(source.lines)):
        line = source.lines[row]
        indent = len(line) - len(line.lstrip())
        node = source.root.descendant_for_point_range((row, indent), (row, indent + 1))
        if node is None or not line.strip():
            break  # A blank line separates the comment from whatever follows.
        if node.type != "comment":
            while node.parent and not node.type.endswith(_STATEMENTS):
                node = node.parent
            return node.start_point[0] + 1, _last_row(node, row) + 1
    return own_row + 1, own_row + 1


def _last_row(statement: Node, row: int) -> int:
    """The last row that a comment covers. It stops where a multi-line block opens."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type not in _BLOCKS:
            pending += reversed(node.named_children)
        elif row <= node.start_point[0] < node.end_point[0]:
            return node.start_point[0]
    return statement.end_point[0]
