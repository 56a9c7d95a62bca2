"""Helm templates, as far as they can be read without rendering.

Each `{{ action }}` is painted over with text of its own size, so that what is left parses as YAML
with true positions. Every branch of an `if` is kept. An action that fills whole lines leaves a gap,
and where it only copies a part of values.yaml, that part is read in its place.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, join
from typing import NamedTuple

from portlint.deployment.document import Document
from portlint.deployment.syntax import yaml
from portlint.deployment.syntax.yaml import ABSENT, Node
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import is_within

_ACTION = re.compile(r"\{\{-?\s*(/\*.*?\*/|.*?)\s*-?\}\}", re.DOTALL)
_OPENS = re.compile(r"(?:if|range|with|define|block)\b")
_SILENT = re.compile(r"(?:if|else|end|range|with|define|block|fail)\b|/\*|\$\w* *:?=")
_VALUE = re.compile(r"\.Values((?:\.\w+)+)")
_INCLUDE = re.compile(r'(?:include|template) +"([^"]+)"')
_SPELLING = re.compile(r"(?<= )\.(?![\w.])|[\s\"'$]|\{\{-?|-?\}\}|\| *quote|template|include")
_DEFINITION = re.compile(r'define +"([^"]+)"(.*?)(?=define +"|\Z)', re.DOTALL)


class Chart:
    def __init__(self, workspace: Workspace, folder: str) -> None:
        self._workspace = workspace
        self.folder = folder

    @cached_property
    def name(self) -> str:
        return self._load("Chart.yaml").get("name").text

    @cached_property
    def _values(self) -> Node:
        return self._load("values.yaml")

    def _load(self, name: str) -> Node:
        if self._workspace.exists(path := join(self.folder, name)):
            with self._workspace.reporting(path):
                return next(iter(yaml.parse(self._workspace.open(path))), ABSENT)
        return ABSENT

    @cached_property
    def _definitions(self) -> dict[str, str]:
        paths = (p for p in self._workspace.of_kind("configuration") if p.endswith(".tpl"))
        texts = (self._workspace.peek(p) for p in paths if is_within(p, self.folder or "."))
        return {name: body for text in texts for name, body in _DEFINITION.findall(text)}

    def may_write_containers(self, text: str) -> bool:
        """Whether a text includes a helper that does, at any depth, or one from another chart."""
        seen, pending = set(), _INCLUDE.findall(text)
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                if "containers:" in (body := self._definitions.get(name, "containers:")):
                    return True
                pending += _INCLUDE.findall(body)
        return False

    def values_in(self, expression: str) -> list[Node]:
        """The parts of values.yaml that an expression names, itself or through a helper."""
        helpers = (self._definitions.get(name, "") for name in _INCLUDE.findall(expression))
        paths = _VALUE.findall(" ".join([expression, *helpers]))
        return [self._values.get(*path[1:].split(".")) for path in paths]


def chart_of(path: str, charts: dict[str, Chart]) -> Chart | None:
    while path:
        path, name = dirname(path), path.rpartition("/")[2]
        if name == "templates" and path in charts:
            return charts[path]
    return None


class _Gap(NamedTuple):
    line: int
    expression: str


class Template:
    """A manifest. Outside a chart it has no actions, and so no gaps."""

    def __init__(self, document: Document, chart: Chart | None) -> None:
        self.document = document
        self.chart = chart
        self._gaps: list[_Gap] = []
        self._scopes: list[str] = []
        self._text = _ACTION.sub(self._paint, document.text) if chart else document.text

    def parse(self) -> list[Node]:
        """Raises ParseError."""
        return yaml.parse(self.document, self._text)

    def _paint(self, match: re.Match[str]) -> str:
        action, text = match[1], self.document.text
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        after = text[match.end() : match.end() + 200].partition("\n")[0]
        is_alone = not _ACTION.sub("", before + after).strip() or re.search(r"\bnindent\b", action)
        if _OPENS.match(action):
            keeps_dot = action.startswith("if") and self._scopes
            self._scopes.append(self._scopes[-1] if keeps_dot else action)
        elif re.match(r"end\b", action):
            del self._scopes[-1:]
        is_silent = _SILENT.match(action)
        if action.startswith("range") or (is_alone and not is_silent):
            is_dot = re.search(r"(?:toYaml|range) +\.(?![\w.])", action)
            line = self.document.site(*match.span()).line
            self._gaps.append(
                _Gap(line, " ".join([action, *(self._scopes[-2:] if is_dot else ())]))
            )
        first, newline, rest = match[0].partition("\n")
        paint = " " if is_alone or is_silent else "x"
        return paint * len(first) + newline + re.sub(".", " ", rest)

    def written(self, node: Node) -> str:
        """A scalar with its actions, which is the same wherever the same thing is named."""
        if not self.is_templated(node):
            return node.text
        return _SPELLING.sub("", self._source(node))

    def _source(self, node: Node) -> str:
        start, end = self.document.offsets(node.site)
        return self.document.text[start:end]

    def is_templated(self, node: Node) -> bool:
        is_own = node.site.file == self.document.path and self.chart is not None
        return is_own and "{{" in self._source(node)

    def texts(self, node: Node) -> list[str]:
        """A scalar's text, or else each text that its actions draw on."""
        if self.chart is None or not self.is_templated(node):
            return [node.text] if node.text else []
        written = self._source(node).strip("\"'")
        values = self.chart.values_in(written)
        parts = [
            part for each in values for part in (each, each.get("repository"), each.get("name"))
        ]
        found = [_ACTION.sub("*", written), *(each.text for each in parts)]
        return list(filter(None, [*found, self.chart.name if ".Chart.Name" in written else ""]))

    def text(self, node: Node) -> str:
        """A scalar, with the values that it plainly names filled in, and `*` for other actions."""
        if not self.is_templated(node):
            return node.text
        return _ACTION.sub(self._value, self._source(node)).strip("\"'")

    def _value(self, action: re.Match[str]) -> str:
        is_plain = re.fullmatch(r"\$?\.Values[\w.]+(?: *\| *quote)?", action[1])
        return (is_plain and self.chart and self.chart.values_in(action[1])[0].text) or "*"

    def gaps(self, node: Node) -> Iterator[Node | None]:
        """For each gap under a key, the part of values.yaml that fills it, or None."""
        if self.chart is None or node.key.file != self.document.path:
            return
        lines, indent, last = self._text.split("\n"), node.key.column - 1, node.key.line
        inside = re.compile(rf"\s*(?:#.*)?$| {{{indent + 1}}}| {{{indent}}}- ")
        while last < len(lines) and inside.match(lines[last]):
            last += 1
        for gap in self._gaps:
            if node.key.line <= gap.line <= last:
                values = [] if _INCLUDE.search(gap.expression) else self.chart.values_in(gap[1])
                yield values[-1] if values else None

    def filled(self, node: Node) -> Node:
        """What a key holds, with the parts of values.yaml that are copied under it."""
        for value in filter(None, self.gaps(node)):
            node = yaml.merged(node, value._replace(text=""))._replace(key=node.key)
        return node
