"""Follows tracked values through a unit, and out of it through the names that it binds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import TypeGuard

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.discover.effects import stop_at
from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.discover.relevance import (
    Relevance,
    method_key,
)
from portlint.analysis.evaluate.calls import scope_of
from portlint.analysis.evaluate.contents import members, with_members
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.flow.uses import calls_of, is_called
from portlint.analysis.index.imports import usual_names
from portlint.analysis.index.program import Code, File, Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Lazy,
    Metadata,
    Module,
    Partial,
    Table,
    Unknown,
    Values,
    join,
)
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP, Graph
from portlint.ir.nodes import NodeId
from portlint.ir.operands import arguments_of, operands
from portlint.ir.outline import COMPUTED

_CARRY_ANYTHING = (
    ir.Local, ir.Either, ir.Guarded, ir.Fallback, ir.Loop, ir.Spread, ir.Sequence, ir.Mapping,
    ir.Annotation,
)  # fmt: skip
_CONTAINERS = {Collection, Table}
_HOLDERS = {*_CONTAINERS, Partial, Function, Instance, ExternalRef, Metadata}
_RESULT = ""
"""Among a function's `tracked_members`, this stands for its result."""


class Tracking:
    def __init__(
        self, evaluator: Evaluator, hooks: HookTable, facts: Facts, relevance: Relevance
    ) -> None:
        self._evaluator = evaluator
        self._hooks = hooks
        self._facts = facts
        self._relevance = relevance
        self._members_left = 0
        self._verdicts: dict[tuple[int, int], tuple[bool, Lazy]] = {}
        """Whether each member of a container is tracked. The member is kept so that its id stays.
        """

    def forget_verdicts(self) -> None:
        """Each examination must read the facts itself, to be repeated when they grow."""
        self._verdicts.clear()

    def is_tracked(self, node: NodeId, context: CallContext) -> bool:
        if node in context.tracked:
            return True
        return context.level > 0 and node in self._facts.tracked_nodes[context.code.id]

    def is_live(self, node: NodeId, context: CallContext) -> bool:
        """Whether the node may be tracked. Inside a wrapper any may be, through what was passed."""
        return context.level > 0 or node in context.tracked

    def any_tracked(self, values: Values, depth: int = 0) -> bool:
        """Values with too many members to search count as tracked."""
        self._members_left = Limits.members
        return any(self._is_tracked(atom, depth) for atom in values)

    def tracked_in(self, values: Values) -> list[Atom] | None:
        """These values, and their members that lead to a tracked one. None if too many."""
        found, self._members_left = [], Limits.members
        for atom in with_members(values, lambda member: self._is_member_tracked(member, 1)):
            found.append(atom)
            if self._members_left < 0:
                return None
        return found

    def tracked_in_unit(self, function: Function) -> Values:
        """Every tracked value in a function's unit, for a result that is too large to search."""
        code = function.place[0]
        nodes = sorted(self._facts.tracked_nodes[code.id])
        return self._evaluator.each(nodes, self._evaluator.top(code))

    def tracked_in_result(self, function: Function) -> Iterable[Atom]:
        """What its own unit sees it return, where no call has used up any of the bounds."""
        result, own = scope_of(function).result, CallContext(self._evaluator.top(function.place[0]))
        values = () if result is None else self._evaluator.evaluate(result, own.frame_of(result))
        held = self.tracked_in(values)
        return self.tracked_in_unit(function) if held is None else held

    def origins_of(self, node: NodeId, context: CallContext) -> Values:
        """The tracked values that a node's was made from, here and in the callers."""
        found, calls = [], (stop.node for stop in reversed(context.route))
        for each in context.chain():
            nodes = each.code.nodes
            reached = [node] if each is context else list(operands(nodes[next(calls)]))
            for node_id in reached:
                reached += each.tracked.intersection(operands(nodes[node_id])).difference(reached)
                if node_id in each.tracked:
                    found.append(self._evaluator.evaluate(node_id, each.frame_of(node_id)))
        return join(found)

    def is_too_deep(self, context: CallContext) -> bool:
        """Whether this list or mapping nests a tracked value deeper than `Limits.nesting`."""
        frame, evaluate = context.frame_of(context.node), self._evaluator.evaluate
        parts = context.tracked.intersection(operands(context.code.nodes[context.node]))
        held = [evaluate(member, frame) for member in sorted(parts)]
        return any(not self.any_tracked(each, 1) and self.any_tracked(each) for each in held)

    def is_lost(self, call: NodeId, context: CallContext) -> bool:
        """Whether a call's result is used, is not seen to be tracked, and may be anything."""
        if self.is_tracked(call, context) or _is_discarded(context.code.graph, call):
            return False
        return Unknown in map(type, self._evaluator.evaluate(call, context.frame_of(call)))

    def is_result_lost(self, context: CallContext) -> bool:
        """Whether a tracked argument comes back, and a bound kept the caller from seeing that."""
        result = context.code.graph.scopes[context.frame.scope].result
        if not context.caller or result not in context.tracked:
            return False
        return self.is_lost(context.route[-1].node, context.caller) and self.any_tracked(
            self._evaluator.evaluate(result, context.frame)
        )

    def _is_tracked(self, atom: Atom, depth: int) -> bool:
        if isinstance(atom, ExternalRef) and (
            self._hooks.leads_to(atom.name) or atom.name in self._relevance.always_tracked
        ):
            return True
        if isinstance(atom, ExternalRef) and self.wrappers_behind(atom):
            return True
        if isinstance(atom, Function) and (
            self._facts.open_sites[atom.place] or self._facts.tracked_members[atom.place]
        ):
            return True
        # An `eager` (JavaScript) file has no words for its members, so it counts as tracked.
        if isinstance(atom, Module):
            file = self._evaluator.program.files.get(atom.path)
            return file is not None and file.outline.eager
        if isinstance(atom, (Class, Instance)) and (
            self._has_tracked_lineage(atom) or self.was_made_by_tracked_call(atom)
        ):
            return True
        if depth >= Limits.nesting or type(atom) not in _HOLDERS:
            return False
        return any(self._is_member_tracked(member, depth + 1) for member in members(atom))

    def _is_member_tracked(self, member: Lazy, depth: int) -> bool:
        key, self._members_left = (id(member), depth), self._members_left - 1
        if self._members_left < 0:
            return True
        if key not in self._verdicts:
            verdict = any(self._is_tracked(atom, depth) for atom in member())
            self._verdicts[key] = (verdict, member)
        return self._verdicts[key][0]

    def wrappers_behind(self, result: ExternalRef) -> tuple[Function, ...]:
        """The wrappers that a library was given to make this, as in `traced = trace(read)`."""
        call = result.invocation
        if not call or call.node not in self._facts.given_a_wrapper[call.frame.code.id]:
            return ()
        given = (atom for argument in call.arguments.positional for atom in argument())
        return tuple(filter(self.is_wrapper, given))

    def is_wrapper(self, atom: Atom) -> TypeGuard[Function]:
        return type(atom) is Function and bool(self._facts.open_sites[atom.place])

    def was_made_by_tracked_call(self, atom: Class | Instance) -> bool:
        made = atom.construction if isinstance(atom, Instance) else None
        return bool(
            made and made.node and made.node in self._facts.tracked_nodes[made.frame.code.id]
        )

    def _is_watched_everywhere(self, values: Values) -> bool:
        """Whether a rule must hear of its every escape, as for the environment."""
        held = self.tracked_in(values)
        things = (atom for atom in held or () if type(atom) is ExternalRef)
        return held is None or any(self._hooks.under("escape", thing.name) for thing in things)

    def _has_tracked_lineage(self, atom: Class | Instance) -> bool:
        is_class = isinstance(atom, Class)
        for ancestor in self._evaluator.objects.lineage(
            atom if isinstance(atom, Class) else atom.cls
        ):
            if isinstance(ancestor, ExternalRef):
                if self._hooks.leads_to(ancestor.name + ("" if is_class else "()")):
                    return True
                continue
            if self._facts.tracked_members[ancestor.place] or (
                is_class and self._is_tracked_definition(ancestor.place)
            ):
                return True
        return False

    # Within a unit

    def spread(self, context: CallContext) -> None:
        """Finds the nodes that hold tracked values. Each node that uses one becomes a site to
        examine.
        """
        code, tracked, touched = context.code, context.tracked, context.touched
        pending = sorted(touched.union(context.sources) - tracked, reverse=True)
        self.forget_verdicts()
        while pending:
            node_id = pending.pop()
            if node_id in tracked:
                continue
            touched.add(node_id)
            node = code.nodes[node_id]
            if (
                type(node) is ir.Attribute
                and self._facts.wrapping_methods[method_key(code, node_id)]
            ):
                context.sites.update(calls_of(code, node_id))
            if self._holds_tracked(node, node_id, context):
                tracked.add(node_id)
                pending += code.graph.users[node_id]
        context.sites |= touched

    def _holds_tracked(self, node: ir.Node, node_id: NodeId, context: CallContext) -> bool:
        tracked, evaluate = context.tracked, self._evaluator.evaluate
        if isinstance(node, _CARRY_ANYTHING):
            return True
        if isinstance(node, (ir.Binding, ir.Changed)):
            if (node.value if isinstance(node, ir.Binding) else node.base) in tracked:
                return True
        elif (
            isinstance(node, ir.Template)
            or (isinstance(node, ir.Call) and _is_discarded(context.code.graph, node_id))
            or (isinstance(node, ir.Operation) and node.operator not in ("and", "|", "+"))
        ):
            return False
        frame = context.frame_of(node_id)
        if isinstance(node, ir.Attribute) and node.base in tracked:
            # `table.get(key)` may give a tracked member, and a copy of `os.environ` reads the
            # original.
            is_method = next(calls_of(context.code, node_id), None) is not None
            if is_method and not _CONTAINERS.isdisjoint(map(type, evaluate(node.base, frame))):
                return True
        if isinstance(node, ir.Call) and tracked.isdisjoint(arguments_of(node)):
            # Most wrappers return nothing of interest, and finding that out afresh is costly.
            callees = evaluate(node.callee, frame)
            if all(
                isinstance(c, Function) and not self._facts.tracked_members[c.place]
                for c in callees
            ):
                return False
        values = evaluate(node_id, frame)
        if isinstance(node, ir.Call) and Instance in map(type, values):
            given = self._evaluator.each(sorted(tracked.intersection(arguments_of(node))), frame)
            getattr_methods = (
                self._evaluator.calls.special_methods(v, "missing attribute") for v in values
            )
            is_given_wrapper_or_object = any(
                self.is_wrapper(each) or type(each) in (Class, Instance) for each in given
            )
            if (
                is_given_wrapper_or_object
                or self._is_watched_everywhere(given)
                or (given and any(getattr_methods))
            ):
                return True
        return self.any_tracked(values)

    def sources_in(self, code: Code) -> set[NodeId]:
        """Where tracked values may begin in a unit."""
        kinds = (ir.Function, ir.Class)
        defined = (node for node in code.graph.landmarks if type(code.nodes[node]) in kinds)
        return {
            *self._relevance.sources(code),
            *self._called_by_name(code),
            *(n for n in defined if self._is_tracked_definition((code, n))),
        }

    def _called_by_name(self, code: Code) -> Iterator[NodeId]:
        """No word says which member `getattr(self, name)` is, so it may be a wrapper."""
        if code.id[1] in code.file.outline.mentions.get(words.CALLS_COMPUTED_MEMBER, ()):
            language = self._evaluator.language_of(code.file)
            named = (n for n in range(len(code.nodes)) if language.computed_member(code, n))
            yield from (node for node in named if is_called(code, node))

    def _is_tracked_definition(self, place: Place) -> bool:
        """Whether it is a wrapper, has a tracked member or result, or constructs by a wrapper."""
        facts = self._facts
        return bool(
            facts.open_sites[place] or facts.tracked_members[place] or facts.constructors[place]
        )

    # Out of a unit

    def publish(self, context: CallContext) -> None:
        code, tracked = context.code, context.tracked
        if not tracked:
            return
        for node_id in tracked:
            self._facts.tracked_nodes.add(code.id, node_id)
        if code.unit.owner is None:
            rebound = ((name, n) for name, nodes in code.graph.rebinds.items() for n in nodes)
            for name, value in (*code.graph.exports.items(), *rebound):
                if value in tracked and name == COMPUTED:
                    for each in code.file.binders:
                        self._relevance.mark_name(code.file, each)
                elif value in tracked:
                    self._relevance.mark_name(code.file, name)
                    # A module's member may be read through any variable that holds the module.
                    if not self._make_relevant_if_distinctive(name, code.file):
                        self._relevance.mark_in_holders(code.file, name)
        for node_id in code.graph.landmarks:
            node = code.nodes[node_id]
            if isinstance(node, ir.Class):
                self._publish_class(Class(context.frame_of(node_id), node_id), node, context)
            elif isinstance(node, ir.Function):
                self._publish_function(node_id, node, context)

    def _publish_class(self, cls: Class, node: ir.Class, context: CallContext) -> None:
        code, tracked = cls.frame.code, context.tracked
        for name, member in node.members:
            is_held = member in tracked or self._has_tracked_default(member, cls, context)
            if is_held and name != code.file.language.initialiser:
                self._publish_member(cls, name)
        if cls.node in tracked:
            inherited = {code.file.language.initialiser}
            for ancestor in self._evaluator.objects.lineage(cls):
                if isinstance(ancestor, ExternalRef):
                    inherited |= self._hooks.children(ancestor.name + "()")
                else:
                    inherited.update(self._facts.tracked_members[ancestor.place])
            self._escape_through_mixins(cls)
            # `self[key]` calls a method without naming it.
            is_operand = not inherited.isdisjoint(
                self._evaluator.language(cls.frame).operators.values()
            )
            receivers = ("cls", "self") if is_operand else ("cls",)
            self._relevance.mark_in_class(
                code, *receivers, *map(words.own_attribute, sorted(inherited))
            )

    def _escape_through_mixins(self, cls: Class) -> None:
        """With several bases, one's `self.get()` may call another's wrapper. That counts as an
        escape.
        """
        objects = self._evaluator.objects
        line = objects.first_party(cls)[1:] if len(node_of(cls).bases) > 1 else []
        for owner, mixin in permutations(line, 2):
            for name in self._facts.tracked_members[owner.place]:
                is_read = any(objects.methods(mixin, reading=name))
                if is_read and objects.class_member(mixin, name) is None:
                    for method in objects.own_member(owner, name) or ():
                        if type(method) is Function:
                            self._facts.effects.escape(method.place, stop_at(*cls.place), ())

    def _has_tracked_default(self, member: NodeId, cls: Class, context: CallContext) -> bool:
        """As in `env: dict = field(default_factory=os.environ.copy)`."""
        evaluator = self._evaluator
        if getattr(context.code.nodes[member], "value", None) not in context.touched:
            return False
        declared = evaluator.evaluate(member, cls.frame)
        return self.any_tracked(evaluator.language(cls.frame).field_default(evaluator, declared))

    def _publish_function(self, node_id: NodeId, node: ir.Function, context: CallContext) -> None:
        code, evaluator, facts = context.code, self._evaluator, self._facts
        scope = code.graph.scopes[node.scope]
        if scope.result in context.tracked:
            facts.tracked_members.add((code, node_id), _RESULT)
        stored = [name for name, value in scope.stores.items() if value in context.tracked]
        if node_id not in context.tracked and not stored:
            return
        function = Function(evaluator.frame_for(scope.parent, evaluator.top(code)), node_id)
        cls = evaluator.objects.owner(evaluator.calls.blank_frame(function, None))
        if facts.open_sites[function.place] and (cls or scope.parent == TOP):
            facts.member_wrappers.add(cls.place if cls else code.file.path, function.place)
        if cls is None:
            return
        language = evaluator.language(function.frame)
        if language.is_special(scope.name) and not language.is_followed(scope.name):
            facts.effects.escape(function.place, stop_at(code, node_id), ())
        for name in stored:
            self._publish_member(cls, name)
        if node_id not in context.tracked:
            return
        if scope.name == code.file.language.initialiser:
            facts.constructors.add(cls.place, None)
            return
        self._publish_member(cls, scope.name)
        if facts.open_sites[function.place] and scope_of(function).role != "property":
            self._publish_method(cls, scope.name, function.place)

    def _publish_method(self, cls: Class, name: str, method: Place) -> None:
        """Lets calls on receivers of unknown class find the method by its name."""
        evaluator, facts, file = self._evaluator, self._facts, cls.frame.code.file
        if file.language.is_special(name):
            return
        if file.language.is_distinctive(name):
            self._publish_under(name, method)
        else:
            for holder in usual_names(node_of(cls).name):
                self._publish_under(f"{holder}.{name}", method)
                self._relevance.mark_method(holder, name)
        for interface in evaluator.objects.interfaces(cls, name):
            facts.wrapping_methods.add((interface.place, name), method)
            if not file.language.is_distinctive(name):
                facts.tracked_members.add(interface.place, name)

    def _publish_under(self, key: str, method: Place) -> None:
        self._facts.wrapping_methods.add(key, method)
        if passed := self._facts.ambiguous_calls[key]:
            self._facts.effects.escape(method, min(passed.values())[1][0], passed)

    def _publish_member(self, cls: Class, name: str) -> None:
        """A member with a common name is followed only on its own class's instances."""
        if not self._make_relevant_if_distinctive(name, cls.frame.code.file):
            self._facts.tracked_members.add(cls.place, name)
            for ancestor in self._evaluator.objects.first_party(cls)[1:]:
                # A call of the ancestor's method may run this override.
                if name in ancestor.frame.code.unit.methods:
                    self._facts.tracked_members.add(ancestor.place, name)

    def _make_relevant_if_distinctive(self, name: str, file: File) -> bool:
        """Returns whether it did."""
        if file.language.is_distinctive(name):
            self._relevance.mark_words(words.attribute(name))
        return file.language.is_distinctive(name)


def _is_discarded(graph: Graph, node: NodeId) -> bool:
    return not graph.users[node] and graph.scopes[graph.scope_of[node]].result != node
