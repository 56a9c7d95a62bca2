"""What the engine asks of a language's parser."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import Graph
from portlint.ir.outline import Lines, Note, Outline, Unit


class Extent(NamedTuple):
    """The lines of one unit."""

    first_line: int
    last_line: int
    gaps: Sequence[Lines] = ()
    is_method: bool = False
    is_indented: bool = False
    size: int = 0


class Sought(NamedTuple):
    """The substrings and method names that hooks watch. An outline lists only these ones."""

    needles: Sequence[str] = ()
    methods: Sequence[str] = ()


class Parsed(NamedTuple):
    outline: Outline
    graphs: Sequence[Graph] = ()
    """One for each unit, when outlining had to lower the file anyway."""


class FrontEnd(Protocol):
    """A module that reads one language. Both functions raise `SourceError`."""

    def outline(self, path: str, data: bytes, sought: Sought) -> Parsed: ...

    def lower(self, path: str, data: bytes, extent: Extent) -> Graph: ...


def extent_of(unit: Unit) -> Extent:
    is_method = unit.owner is not None
    is_indented = is_method or unit.branch is not None
    return Extent(unit.first_line, unit.last_line, unit.gaps, is_method, is_indented, unit.size)


def already_lowered(units: Sequence[Unit], graphs: Sequence[Graph], notes: list[Note]) -> Parsed:
    """Builds the outline of a file that was lowered whole, from its graphs."""
    mentions: dict[str, list[int]] = defaultdict(list)
    for index, graph in enumerate(graphs):
        for word in {*graph.mentions, *_base_words(graph)}:
            mentions[word].append(index)
    described = [
        unit._replace(binds=list(graph.exports), rebinds=list(graph.rebinds))
        for unit, graph in zip(units, graphs, strict=True)
    ]
    return Parsed(Outline(described, dict(mentions), {}, notes, eager=True), graphs)


def _base_words(graph: Graph) -> Iterator[str]:
    for node in map(graph.nodes.__getitem__, graph.landmarks):
        if isinstance(node, ir.Class):
            for base in node.bases:
                yield words.base(getattr(graph.nodes[base], "name", ""))
