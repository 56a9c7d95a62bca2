"""Answers a flow's questions (see `flow.resolver`) with an evaluator that sees no aliased store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import FIRST_PARTY
from portlint.analysis.flow.paths import Passing
from portlint.analysis.flow.resolver import CallStack, FunctionTarget, Owner, RecordTarget, Target
from portlint.analysis.flow.uses import NodeUse, uses_of
from portlint.analysis.index.program import Code, Place
from portlint.analysis.values.atoms import (
    Atom,
    Class,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Module,
    Partial,
    Super,
    Unknown,
    Values,
    is_none,
)
from portlint.analysis.values.frames import Frame
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Resolution:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self._uses = cache(lambda code, node: list(uses_of(code, node)))
        self._frames = self.program.dependencies.cached(
            lambda stack: frames_along(evaluator, stack)
        )

    def uses_of(self, code: Code, node: NodeId) -> list[NodeUse]:
        return self._uses(code, node)

    def values(self, code: Code, node: NodeId, stack: CallStack) -> Values:
        evaluator = self.evaluator
        frames = [each for each in self._frames(stack) if each.code is code] if stack else []
        return evaluator.evaluate(node, frames[0] if frames else evaluator.top(code))

    def targets(self, code: Code, call: NodeId, stack: CallStack) -> list[Target]:
        callee = getattr(code.nodes[call], "callee", call)
        callees = self.values(code, callee, stack)
        found = [target for atom in callees for target in self._targets(atom, 0)]
        if type(method := code.nodes[callee]) is ir.Attribute and "" in found:
            # A built-in value's method, or else any of the project's that is so named.
            found = [each for each in found if each != ""]
            holders = self.values(code, method.base, stack)
            may_be_own = any(isinstance(each, (Unknown, *FIRST_PARTY)) for each in holders)
            is_sought = may_be_own and code.file.language.is_distinctive(method.name)
            found += (is_sought and self._methods_named(method.name)) or [f".{method.name}"]
        return (
            list(dict.fromkeys(found))
            if len(found) > 1 and RecordTarget not in map(type, found)
            else found
        )

    def _methods_named(self, name: str) -> list[Target]:
        methods = map(self.evaluator.objects.method_of_unit, self.program.methods_named(name))
        return [FunctionTarget(each.place, int(_is_method(each))) for each in methods if each]

    def _targets(self, callee: Atom, bound: int) -> Iterator[Target]:
        evaluator = self.evaluator
        if type(callee) is Function:
            yield FunctionTarget(callee.place, bound + (callee.receiver is not None))
        elif type(callee) is Partial:
            for each in callee.callee:
                yield from self._targets(each, bound + len(callee.arguments.positional))
        elif type(callee) is ExternalRef:
            yield evaluator.models.standard(callee.name)
        elif type(callee) is Class:
            instance = evaluator.objects.any_instance(callee, ())
            methods = evaluator.objects.method(
                instance, callee.frame.code.file.language.initialiser
            )
            fields = evaluator.objects.fields.record_fields(callee)
            if fields and Function not in map(type, methods):
                yield RecordTarget(callee.place, tuple(fields))
            elif methods:
                yield from (target for each in methods for target in self._targets(each, bound))
            else:
                yield from evaluator.objects.outside_ancestors(callee) or [""]
        elif methods := evaluator.calls.special_methods(callee, "call"):
            yield from (target for each in methods for target in self._targets(each, bound))
        elif not is_none(callee):
            yield ""

    def is_owner(self, values: Values, owner: Owner) -> bool | None:
        verdicts = {self._is_owner(atom, owner) for atom in values}
        return True if True in verdicts else None if None in verdicts else False

    def _is_owner(self, atom: Atom, owner: Owner) -> bool | None:
        atom = atom.receiver if type(atom) is Super else atom
        if isinstance(atom, (Unknown, ExternalRef)):
            return None  # A library may hand the project's own object back.
        if isinstance(owner, str):
            return type(atom) is Module and atom.path == owner
        cls = atom.cls if type(atom) is Instance else atom
        if type(cls) is not Class:
            return False
        is_heir = owner in self.ancestors(cls.place)
        return is_heir or (not cls.exact and cls.place in self.ancestors(owner))

    def class_of(self, code: Code, node: NodeId) -> Place | None:
        if node in code.class_members:
            return code, code.class_members[node]
        scope_id = code.scope_of[node]
        while scope_id != TOP:
            scope = code.graph.scopes[scope_id]
            if scope.owner is not None:
                return code, scope.owner
            scope_id = scope.parent
        cls = self.evaluator.objects.class_of_unit(code)
        return cls and cls.place

    def ancestors(self, cls: Place) -> Sequence[Place]:
        evaluator, (code, node) = self.evaluator, cls
        found = Class(evaluator.frame_for(code.scope_of[node], evaluator.top(code)), node)
        return [each.place for each in evaluator.objects.first_party(found)]

    def is_standard(self, code: Code, name: str) -> bool:
        package = _package_of(name)
        return bool(package) and self.evaluator.language_of(code.file).is_standard(package)

    def passing(self, code: Code, name: str) -> Passing | None:
        models, language = self.evaluator.models, self.evaluator.language_of(code.file)
        if (known := language.passing(name)) or not name or name.startswith("."):
            return known
        if models.never_calls_back(name):
            return Passing.ITSELF
        # Unsound: a library in the catalogue is taken not to change the containers it is given.
        is_catalogued = models.knows(_package_of(name)) and not self.is_standard(code, name)
        return Passing.NOTHING if is_catalogued else None


def frames_along(evaluator: Evaluator, stack: CallStack, start: Frame | None = None) -> list[Frame]:
    """The frames of the innermost function, given these calls' arguments.

    `start` is a frame in which the outermost call may stand.
    """
    frames = [start] if start else []
    for code, node_id, function in stack:
        node = code.nodes[node_id]
        assert type(node) is ir.Call
        outer = next((each for each in frames if each.code is code), evaluator.top(code))
        caller = evaluator.frame_for(code.scope_of[node_id], outer)
        call = evaluator.calls.invocation(node, node_id, caller)
        entered = _entered(evaluator, evaluator.evaluate(node.callee, caller), call)
        frames = [each for callee, each in entered if callee.place == function]
        for frame in frames:
            # The frame is reused, so it must not draw on the first question's budget.
            frame.budget = None
    return frames


def _entered(
    evaluator: Evaluator, callees: Values, call: Invocation
) -> Iterator[tuple[Function, Frame]]:
    for callee in callees:
        if type(callee) is Function:
            yield callee, evaluator.calls.enter(callee, call.arguments, call.frame)
        elif type(callee) is Partial:
            arguments = callee.arguments.followed_by(call.arguments)
            yield from _entered(evaluator, callee.callee, call._replace(arguments=arguments))
        elif type(callee) is Class:
            instance = evaluator.calls.construct(callee, call)
            instance.construction.budget = None
            name = callee.frame.code.file.language.initialiser
            yield from _entered(evaluator, evaluator.objects.method(instance, name), call)


def _is_method(function: Function) -> bool:
    code = function.frame.code
    return code.graph.scopes[getattr(code.nodes[function.node], "scope", TOP)].role != "function"


def _package_of(name: str) -> str:
    return name.partition(".")[0].removesuffix("()")
