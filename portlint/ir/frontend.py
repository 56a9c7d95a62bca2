"""What the engine asks of a language's parser."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import Graph
from portlint.ir.outline import Note, Outline, Unit


class Extent(NamedTuple):
    """The lines of one unit."""

    first_line: int
    last_line: int
    gaps: Sequence[tuple[int, int]]
    """Stretches inside it that are units of their own."""
    is_method: bool


class Sought(NamedTuple):
    """What an outline lists only when a hook asks for it (see `words`)."""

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


def extent_of(outline: Outline, index: int) -> Extent:
    unit = outline.units[index]
    gaps = []
    for later in islice(outline.units, index + 1, None):
        if later.owner != index:
            break
        gaps.append((later.first_line, later.last_line))
    return Extent(unit.first_line, unit.last_line, gaps, unit.owner is not None)


def already_lowered(units: Sequence[Unit], graphs: Sequence[Graph], notes: list[Note]) -> Parsed:
    """The outline of a file that was lowered whole, read off its graphs."""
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
