"""Asks a function's callers for what it is given, where no wrapper leads from them to it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.index.program import Code
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import Class, Function, Values, is_blank
from portlint.analysis.values.frames import Frame
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Callers:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._runs = cache(lambda *key: list(self._entered(*key)))

    def settling(self, code: Code, node: NodeId, depth: int = 0) -> list[Frame]:
        """The node's own frame; or, if that leaves it open, one for each call of its function."""
        frame = self._anywhere(code, node)
        if frame.scope == TOP or depth >= Limits.nesting:
            return [frame]
        is_open = any(map(is_blank, self.evaluator.evaluate(node, frame)))
        return (is_open and self._runs(frame, depth)) or [frame]

    def _anywhere(self, code: Code, node: NodeId) -> Frame:
        return self.evaluator.frame_for(code.scope_of[node], self.evaluator.top(code))

    def _entered(self, callee: Frame, depth: int) -> Iterator[Frame]:
        calls, scope = self.evaluator.calls, callee.code.graph.scopes[callee.scope]
        place = (callee.code, scope.definition or 0)
        for code, node_id, node in self._calls_named_like(callee):
            frames = [self._anywhere(code, node_id)]
            if place not in (each.place for each in self._functions(node, node_id, frames[0])):
                continue
            for given in (*node.arguments, *(value for _, value in node.keywords)):
                if len(frames) == 1 and _is_a_parameter(code, given):
                    frames = self.settling(code, given, depth + 1)
            for frame in frames:
                arguments = calls.invocation(node, node_id, frame).arguments
                functions = self._functions(node, node_id, frame)
                yield from (calls.enter(f, arguments, frame) for f in functions if f.place == place)

    def _functions(self, node: ir.Call, node_id: NodeId, frame: Frame) -> Iterator[Function]:
        calls, objects = self.evaluator.calls, self.evaluator.objects
        for callee in self.evaluator.evaluate(node.callee, frame):
            found: Values = (callee,)
            if type(callee) is Class:
                made = calls.construct(callee, calls.invocation(node, node_id, frame))
                found = objects.method(made, callee.frame.code.file.language.initialiser)
            yield from (each for each in found if type(each) is Function)

    def _calls_named_like(self, callee: Frame) -> Iterator[tuple[Code, NodeId, ir.Call]]:
        """One with no name may be called by any variable of its unit."""
        program, code = self.evaluator.program, callee.code
        file, name = code.file, code.graph.scopes[callee.scope].name
        if name == file.language.initialiser and (owner := self.evaluator.objects.owner(callee)):
            name = node_of(owner).name
        names, units = {name}, {code.id, *((file.path, i) for i in file.mentioning(name))}
        for importer, _, local in program.imports.all_importers(file, name):
            names.add(local)
            units.update((importer.path, index) for index in importer.mentioning(local))
        if file.language.is_distinctive(name):
            units.update(program.mentions(words.attribute(name)))
        program.prefetch(units)
        for caller in map(program.code, sorted(units)):
            for node_id, node in enumerate(caller.nodes):
                called = caller.nodes[node.callee] if type(node) is ir.Call else None
                if getattr(called, "name", None) in names or (
                    not name and type(called) is ir.Local
                ):
                    assert type(node) is ir.Call
                    yield caller, node_id, node


def _is_a_parameter(code: Code, node: NodeId) -> bool:
    origins = map(code.nodes.__getitem__, alternatives(code.nodes, node, to_origin=True))
    return any(type(each) is ir.Parameter and each.style != "receiver" for each in origins)
