"""Notes where a tracked value goes out of sight: into a library, or into an unknown object."""

from collections.abc import Iterator
from functools import cache, partial

from portlint.analysis.discover.entries import Entry
from portlint.analysis.discover.events import Events
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.recorder import Recorder
from portlint.analysis.discover.tracking import Tracking, argument_nodes, within
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.index.program import Place
from portlint.analysis.values.atoms import (
    Arguments,
    Atom,
    Class,
    Function,
    Instance,
    Invocation,
    Outside,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir

_CALLABLE = (Function, Class, Instance)


class Escapes:
    def __init__(
        self,
        evaluator: Evaluator,
        hooks: HookTable,
        events: Events,
        facts: Facts,
        recorder: Recorder,
        tracking: Tracking,
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._events = events
        self._facts = facts
        self._recorder = recorder
        self._tracking = tracking

    def note(self, entry: Entry, may_call: bool = True) -> None:
        """The node in hand, a call or a store, gives its operands to code that cannot be seen."""
        evaluator, node = self._evaluator, entry.code.nodes[entry.node]
        frame = entry.frame_of(entry.node)
        given = argument_nodes(node) if type(node) is ir.Call else [getattr(node, "value", 0)]
        returned, wrappers = cache(partial(self._returned, entry)), set[Place]()
        for operand in (each for each in given if self._tracking.is_tracked(each, entry)):
            values = evaluator.evaluate(operand, frame)
            for atom in within(values):
                things = [atom, *self._given_by(atom)] if may_call else [atom]
                for thing in (each for each in things if type(each) is Outside):
                    listeners = self._hooks.under("escape", thing.name)
                    if listeners and thing.name not in returned():
                        event = self._events.escape(operand, frame, entry.node, thing not in values)
                        self._recorder.fire(entry, listeners, event)
                if may_call and type(atom) in _CALLABLE and atom[:2] not in returned():
                    wrappers.update(each.place for each in self._wrappers_in(atom))
        # They may be called from anywhere, perhaps with the texts that went with them.
        beside = within(evaluator.each(given, frame)) if wrappers else ()
        texts = {each.pattern for each in beside if type(each) is Text}
        for wrapper in wrappers:
            self._facts.effects.escape(wrapper, entry.stop, texts)

    def _given_by(self, atom: Atom) -> Iterator[Atom]:
        """Whoever has a function has what it returns."""
        if type(atom) is Function and self._facts.carriers[atom.place]:
            call = Invocation(Arguments(), atom.frame, 0)
            yield from within(self._evaluator.calls.apply((atom,), call))

    def _returned(self, entry: Entry) -> set[object]:
        """What is in the call's result, as in a copy or a field's default, is still in sight."""
        evaluator, frame = self._evaluator, entry.frame_of(entry.node)
        if type(node := entry.code.nodes[entry.node]) is not ir.Call or node.decorating:
            return set()
        result = evaluator.evaluate(entry.node, frame)
        held = within(evaluator.language(frame).field_default(evaluator, result))
        return {a.name if type(a) is Outside else a[:2] for a in held if type(a) is not Text}

    def _wrappers_in(self, atom: Atom) -> Iterator[Function | Class]:
        """An object's other methods have names by which their calls are found."""
        objects, members = self._evaluator.objects, list[str]()
        if isinstance(atom, (Function, Class)):
            yield atom
        if not isinstance(atom, (Class, Instance)):
            return
        cls = atom if isinstance(atom, Class) else atom.cls
        if isinstance(atom, Class):
            members.append(self._evaluator.language(cls.frame).initialiser)
        for ancestor in objects.first_party(cls):
            members += self._facts.carriers[ancestor.place]
        for name in members:
            yield from (m for m in objects.class_member(cls, name) or () if type(m) is Function)
