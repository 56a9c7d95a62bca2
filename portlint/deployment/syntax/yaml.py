"""YAML as a tree of text with positions. Nothing is constructed, so any tag is harmless."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from portlint.deployment.document import Document, ParseError
from portlint.model.records import Site

MOST_NODES = 200_000
"""In one file, with its aliases written out."""
DEEPEST = 100
_NOWHERE = Site("", 1, 1, 1, 1)


class Node(NamedTuple):
    """A scalar, list or mapping. What is absent, or of another shape, is empty."""

    site: Site = _NOWHERE
    text: str = ""
    items: tuple["Node", ...] = ()
    pairs: Mapping[str, "Node"] = {}
    key: Site = _NOWHERE
    """Where a mapping names it."""
    tag: str | None = None
    size: int = 1

    def get(self, *keys: str) -> "Node":
        node = self
        for key in keys:
            node = node.pairs.get(key, ABSENT)
        return node

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes", "on")

    @property
    def listed(self) -> tuple["Node", ...]:
        """For what may be written as a list or as its one item."""
        return (self,) if self.text or self.pairs else self.items


ABSENT = Node()


def merged(base: Node, over: Node) -> Node:
    """Mappings merge by key and lists join, as in a compose override."""
    if over.tag == "!reset":
        return ABSENT
    if over.tag == "!override" or over.text or base is ABSENT:
        return over
    pairs = {key: merged(base.get(key), value) for key, value in over.pairs.items()}
    node = over if over.items or over.pairs else base
    return node._replace(items=base.items + over.items, pairs={**base.pairs, **pairs})


def parse(document: Document, text: str | None = None) -> list[Node]:
    """Each YAML document in the file, or in a text that is laid out like it. Raises ParseError."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return list(_Builder(document.path, yaml.parse(text or document.text, loader)).documents())
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        reason = re.sub(r"(['\"]).{13,}\1", "text", f"{error.problem}")
        raise ParseError(_site(document.path, mark, mark), f"not valid YAML: {reason}") from None
    except yaml.reader.ReaderError as error:
        site = document.site(error.position, error.position)
        raise ParseError(site, f"not valid YAML: {error.reason}") from None


def plain(path: str, text: str) -> Any:
    """The first document as dicts, lists and strings. Raises ValueError."""

    def value(node: Node) -> Any:
        pairs = {key: value(each) for key, each in node.pairs.items()}
        return pairs or list(map(value, node.items)) or node.text

    try:
        return value(next(iter(parse(Document(path, text))), ABSENT))
    except ParseError as error:
        raise ValueError(error.reason) from None


class _Builder:
    def __init__(self, path: str, events: Iterator[Any]) -> None:
        self._path = path
        self._events = events
        self._anchors: dict[str, Node] = {}
        self._count = 0

    def documents(self) -> Iterator[Node]:
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent":
                yield self._node(next(self._events), 0)

    def _node(self, event: Any, depth: int) -> Node:
        kind, before = type(event).__name__, self._count
        site = _site(self._path, event.start_mark, event.end_mark)
        if kind == "AliasEvent" and event.anchor not in self._anchors:
            raise ParseError(site, "not valid YAML: an alias has no anchor above it")
        self._count += self._anchors[event.anchor].size if kind == "AliasEvent" else 1
        if self._count > MOST_NODES:
            raise ParseError(site, f"with its aliases it has more than {MOST_NODES:,} nodes")
        if depth > DEEPEST:
            raise ParseError(site, f"it is nested more than {DEEPEST} deep")
        if kind == "AliasEvent":
            return self._anchors[event.anchor]
        if kind == "ScalarEvent":
            is_null = not event.style and event.value in ("~", "null", "Null", "NULL")
            node = Node(site, "" if is_null else event.value, tag=event.tag)
        else:
            children = []
            while not type(inner := next(self._events)).__name__.endswith("EndEvent"):
                children.append(self._node(inner, depth + 1))
            end = children[-1].site if children and children[-1].site > site else site
            site = site._replace(end_line=end.end_line, end_column=end.end_column)
            node = Node(site, tag=event.tag, size=self._count - before)
            is_list = kind == "SequenceStartEvent"
            node = node._replace(items=tuple(children)) if is_list else _mapping(node, children)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node


def _mapping(node: Node, children: list[Node]) -> Node:
    inherited: dict[str, Node] = {}
    own: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.text == "<<":
            for source in value.listed:
                inherited = {**source.pairs, **inherited}
        else:  # A template repeats a key in each branch of an `if`.
            value = value._replace(key=key.site)
            own[key.text] = merged(own[key.text], value) if key.text in own else value
    return node._replace(pairs=inherited | own)


def _site(path: str, start: Any, end: Any) -> Site:
    return Site(path, start.line + 1, start.column + 1, end.line + 1, end.column + 1)
