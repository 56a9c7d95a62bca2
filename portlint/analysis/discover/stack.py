"""The chain of wrapper calls being examined, which decides where a finding is reported."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from portlint.analysis.hooks import Found
from portlint.analysis.values.frames import NO_SCOPE, Frame
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling
from portlint.model.records import Finding, Site, Step
from portlint.model.secrecy import redact_default

if TYPE_CHECKING:
    from portlint.analysis.values.frames import Place, Via

_MOST_ORIGINS = 2
_PASSING = ("passes it to", "passed to")
_LOOKING_UP = ("looks it up in", "looked up in")


class Activation:
    """A unit's top level, or a function entered by one call, while its nodes are examined."""

    def __init__(self, frame: Frame, level: int, entry: Frame | None = None) -> None:
        self.code = frame.code
        self.root = frame
        self.level = level
        self.entry = entry
        """The frame that marks the values which the call passed."""
        self.warm: set[NodeId] = set()
        self.node: NodeId = 0
        """The one being examined."""
        self._frames: dict[int, Frame] = {}
        enclosing: Frame | None = frame
        while enclosing:
            self._frames[enclosing.scope] = enclosing
            enclosing = enclosing.parent

    def frame_of(self, node: NodeId) -> Frame:
        return self._frame_for(self.code.scope_of[node])

    def _frame_for(self, scope_id: int) -> Frame:
        """A function defined inside is examined where it stands, with its parameters open."""
        if scope_id not in self._frames:
            scope = self.code.graph.scopes[scope_id]
            assert scope.definition is not None
            frame = self._frames[scope_id] = Frame(
                self.code, scope_id, self._frame_for(scope.parent)
            )
            frame.open_in, frame.level = (self.code, scope.definition), self.level
        return self._frames[scope_id]

    @property
    def function(self) -> Place | None:
        """The one that holds the node being examined."""
        definition = self.code.graph.scopes[self.code.scope_of[self.node]].definition
        return None if definition is None else (self.code, definition)

    @property
    def is_a_call(self) -> bool:
        """False for a method examined only because a subclass inherits it."""
        entry = self.entry
        return entry is not None and (entry.scope != NO_SCOPE or entry.arguments is not None)

    @property
    def step(self) -> Step:
        """The node being examined, as a line of a trace."""
        if self.node not in self.code.steps:
            self.code.steps[self.node] = _step(self)
        return self.code.steps[self.node]

    @property
    def site(self) -> Site:
        return self.code.origin(self.node).site


def place_finding(
    found: Found, via: Via, stack: list[Activation], beyond: tuple[Step, ...]
) -> Finding:
    """Reports it at the outermost call that passed in something that it depends on.

    `beyond` is the rest of its trace, if it comes from a wrapper's summary.
    """
    passed = next((each for each in stack if each.entry in via and each.is_a_call), None)
    entries = [each.entry for each in stack if each.entry]
    # A subclass's initialiser may be the one that gives its parent the value.
    handed_up = (f for f in via if f.site and f.construction and f.construction in entries)
    if passed:
        site, route = stack[passed.level - 1].site, stack[passed.level :]
    elif (initialiser := next(handed_up, None)) and initialiser.site:
        site, route = initialiser.site.site, stack[-1:]
    elif found.at and beyond:
        sites = [step.site for step in beyond]
        site, route = found.at, []
        beyond = beyond[sites.index(site) + 1 :] if site in sites else beyond[-1:]
    else:
        site = found.at or stack[-1].site
        route = stack[-1:] if site[:2] != stack[-1].site[:2] and not found.because else []
    steps = (*_origins(found, site, route), *(each.step for each in route), *beyond)
    default = found.default and redact_default(found.value, found.default)
    details = (found.required, default, found.injected, found.shape)
    return Finding(site, found.kind, found.rule, found.value, steps, *details, None, found.contact)


def _origins(found: Found, site: Site, route: list[Activation]) -> Iterator[Step]:
    """Where the literal parts were written, unless the report shows those lines anyway."""
    shown = [site, *(each.site for each in route)]
    pieces = (p for source in found.because if isinstance(source, Text) for p in source.pieces)
    for piece in [p for p in pieces if p.origin and p.text.strip("/_.-:")][:_MOST_ORIGINS]:
        assert piece.origin
        origin = piece.origin.site
        if not any(origin.file == s.file and s.line <= origin.line <= s.end_line for s in shown):
            shown.append(origin)
            # Quote only what the value shows anyway: the rest of a URL may be a password.
            part = piece.text.strip("/")
            yield Step(origin, f"{f'`{part}`' if part in found.value else 'it'} comes from here")


def _step(activation: Activation) -> Step:
    code = activation.code
    node = code.nodes[activation.node]
    function = code.graph.scopes[code.scope_of[activation.node]].name
    if isinstance(node, ir.Class):
        return Step(activation.site, f"`{node.name}` reads it")
    if isinstance(node, (ir.Call, ir.Item)):
        target = spelling(code.nodes, node.callee if isinstance(node, ir.Call) else node.base)
        active, passive = _PASSING if isinstance(node, ir.Call) else _LOOKING_UP
        note = f"`{function}` {active}" if function else f"it is {passive}"
        return Step(activation.site, f"{note} `{target}`")
    return Step(activation.site, f"`{function}` uses it" if function else "it is used here")
