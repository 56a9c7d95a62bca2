"""Dockerfiles and shell scripts, as tree-sitter parses them."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

from tree_sitter import Language, Node, Parser

from portlint.deployment.document import Document
from portlint.model.records import Site

Grammar = Literal["bash", "containerfile"]


class Tree:
    def __init__(self, grammar: Grammar, document: Document) -> None:
        self.document = document
        self._data = document.text.encode(errors="replace") + b"\n"
        self.root = _parser(grammar).parse(self._data).root_node

    def site(self, node: Node) -> Site:
        start, end = node.start_byte, node.start_byte + len((node.text or b"").rstrip())
        if not self._data.isascii():
            start, end = (len(self._data[:at].decode(errors="ignore")) for at in (start, end))
        return self.document.site(start, end)

    def faults(self) -> Iterator[Node]:
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node.is_error or node.is_missing:
                yield node
            elif node.has_error:
                pending += reversed(node.children)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@cache
def _parser(grammar: Grammar) -> Parser:
    if grammar == "bash":
        import tree_sitter_bash

        return Parser(Language(tree_sitter_bash.language()))
    import tree_sitter_containerfile

    return Parser(Language(tree_sitter_containerfile.language()))
