"""Finds the calls that are made as a module loads, or as a component renders.

A server that renders the page makes those calls too. An effect or a handler is a function inside
the component, and only the browser runs it.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from tree_sitter import Node

from portlint.ir.outline import Imported
from portlint.languages.javascript.browser.pages import RUN_LATER, exported_by
from portlint.languages.javascript.lower.scopes import declared_by
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import text
from portlint.model.records import Site

_CALLS = {"call_expression", "new_expression"}
_RENDERING_CALLBACK = re.compile(r"(?:React\.)?use(?:Memo|State|Suspense\w+)\b")
"""The hooks that call the function which they are given while the component renders."""
_COMPONENT = re.compile(r"[A-Z]\w*|use[A-Z]\w*|default")


class Rendering:
    def __init__(
        self,
        imports: Mapping[str, Sequence[Imported]],
        read: Callable[[str], bytes],
        source: Callable[[str], SyntaxTree],
    ) -> None:
        """`imports` holds the imports of each file that a server loads to render a page."""
        self._imports = imports
        self._read = read
        self._source = source

    def calls(self, site: Site) -> bool:
        """Whether the site is in such a call, or in a helper that one leads to.

        Helpers are matched by name alone, so a namesake in another file counts too.
        """
        if site.file not in self._imports:
            return False
        source = self._source(site.file)
        before = source.lines[site.line - 1].decode(errors="replace")[: site.column - 1]
        point = (site.line - 1, len(before.encode()))
        pending = [_ancestors(source.root.descendant_for_point_range(point, point))]
        seen = set[str]()
        for around in pending:
            if not any(each.type in _CALLS for each in around):
                continue
            hooks = (index for index, each in enumerate(around) if _is_rendering_hook(each))
            depth = sum(each.type in RUN_LATER for each in around[next(hooks, 0) :])
            statement = around[-1]
            is_export = statement.type == "export_statement"
            names = {*(exported_by(statement) if is_export else declared_by(statement))}
            components = set(filter(_COMPONENT.fullmatch, names))
            if depth == 0 or (depth == 1 and components):
                return True
            for helper in names - components - seen:
                seen.add(helper)
                pending += self._calls_of(helper)
        return False

    def _calls_of(self, helper: str) -> Iterator[list[Node]]:
        """The ancestors of each call of the helper, under its own name or an import's alias."""
        for path, imports in self._imports.items():
            if helper.encode() in self._read(path):
                source = self._source(path)
                names = {helper, *(each.local for each in imports if each.member == helper)}
                for name in re.finditer("|".join(map(re.escape, names)).encode(), source.data):
                    node = source.root.descendant_for_byte_range(*name.span())
                    if node and text(node) in names and _is_called(node):
                        yield _ancestors(node)


def _ancestors(node: Node | None) -> list[Node]:
    """From the node itself out to its top-level statement."""
    around = []
    while node and node.parent:
        around.append(node)
        node = node.parent
    return around


def _is_rendering_hook(node: Node) -> bool:
    return node.type in _CALLS and _RENDERING_CALLBACK.match(text(node)) is not None


def _is_called(name: Node) -> bool:
    """As in `name()`, `name.get()` or `useMemo(name)`."""
    outer = [each for each in _ancestors(name)[1:] if each.type != "member_expression"]
    return bool(outer) and (outer[0].type in _CALLS or any(map(_is_rendering_hook, outer)))
