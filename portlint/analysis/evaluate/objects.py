"""Attribute look-up on anything."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import CALLED, is_stub, is_too_long, scope_of
from portlint.analysis.evaluate.fields import Fields
from portlint.analysis.evaluate.hierarchy import Hierarchy
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Metadata,
    Module,
    Partial,
    Super,
    Table,
    Unknown,
    Values,
    derived,
    filled_in_later,
    fixed,
    is_none,
    join,
    provenance_of,
    tagged,
)
from portlint.analysis.values.frames import Construction, Frame
from portlint.analysis.values.instances import missing, seen_through
from portlint.analysis.values.marks import Open, Provenance, still_open
from portlint.analysis.values.text import Text
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.outline import COMPUTED

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.evaluate.language import Language

_AS_TEXT = "as text"
"""The key under which an instance's text is remembered among its attributes."""


class Objects(Hierarchy):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.fields = Fields(evaluator, self)
        self._computing: dict[tuple[Class | ExternalRef, ...], bool] = {}
        self._any_constructions: dict[tuple[Frame, NodeId], Construction] = {}

    def attribute(self, base: Atom, name: str, frame: Frame) -> Values:
        if isinstance(base, ExternalRef):
            return self.outside_attribute(base, name, self._evaluator.language(frame))
        if isinstance(base, Module):
            return self._evaluator.names.member(base, name, frame.code.file)
        if isinstance(base, Super):
            return self._inherited(base.receiver, name, frame, base.after) or UNKNOWN
        if isinstance(base, Instance):
            is_its_class = name == frame.code.file.language.class_attribute
            return (base.cls,) if is_its_class else self._of_instance(base, name)
        if isinstance(base, Class):
            return self._looked_up(base, name, frame) or UNKNOWN
        if is_none(base):
            return ()
        known = self._evaluator.language(frame).attribute(self._evaluator, base, name)
        return derived(base) if known is None else known

    def text_of(self, instance: Instance) -> list[Text]:
        values = self._of_instance(instance, _AS_TEXT)
        return [atom if isinstance(atom, Text) else Text.unknown(instance.via) for atom in values]

    def _of_instance(self, instance: Instance, name: str) -> Values:
        owner = instance.storing if instance.storing.names else instance.construction
        key = (Instance(*instance[:-1]) if instance.via else instance, name)
        values = owner.attributes.get(key)
        if values is None:
            values = self._evaluator.memo.memoize(
                owner.attributes, key, self._read, self._read_cut_short, key, owner
            )
        if not instance.via:
            return values or UNKNOWN
        return join([seen_through(instance, name, atom) for atom in values]) or missing(
            instance, name
        )

    def _read(self, instance: Instance, name: str) -> Values:
        if name == _AS_TEXT:
            language = self._evaluator.language(instance.cls.frame)
            return tuple(language.instance_text(self._evaluator, instance) or ())
        if name == COMPUTED:
            return self.fields.read(instance, name) or ()
        if name.endswith(CALLED):
            call = Invocation(Arguments(), instance.construction.frame, 0)
            return self._evaluator.calls.looked_up_and_called(instance, name[: -len(CALLED)], call)
        found = self._looked_up(instance, name, instance.construction.frame)
        found = self._evaluator.aliasing.in_attribute(instance, name, found)
        return found or self._computed(instance, name)

    def _read_cut_short(self, is_cycle: bool, instance: Instance, name: str) -> Values:
        """In a cycle, as in `self.x = self.x or …`, the attribute has the class's own value."""
        return (is_cycle and self.class_member(instance.cls, name)) or UNKNOWN

    def _looked_up(self, base: Instance | Class, name: str, frame: Frame) -> Values:
        found = join([self._exact(each, name, frame) for each in self._variants(base, name)])
        if found:
            is_being_stored = type(base) is Instance and name in base.storing.names
            return found if is_being_stored else filled_in_later(found)
        return self._evaluator.language(frame).attribute(self._evaluator, base, name) or ()

    def outside_attribute(self, base: ExternalRef, name: str, language: Language) -> Values:
        for field, value in reversed(base.fields):
            if field == name:
                return self._evaluator.aliasing.in_attribute(base, name, value())
        known = language.attribute(self._evaluator, base, name)
        if known is not None:
            return known
        if is_too_long(base):
            return derived(base)
        attribute = ExternalRef(f"{base.name}.{name}", base, via=still_open(base.via))
        return self._evaluator.models.attribute(attribute) or (attribute,)

    def _variants(self, base: Instance | Class, name: str) -> list[Instance | Class]:
        """The object, and the same as each subclass that may give the name another meaning."""
        cls = base.cls if isinstance(base, Instance) else base
        heirs = [] if cls.exact else self.subclasses(cls, name)
        if isinstance(base, Class):
            return [base, *heirs]
        return [base, *(base._replace(cls=heir._replace(exact=False)) for heir in heirs)]

    def _exact(self, base: Instance | Class, name: str, frame: Frame) -> Values:
        if isinstance(base, Class):
            members = self._evaluator.language(frame).enumerated(self._evaluator, base)
            if members and name in members:
                return (members[name],)
            inherited = self._inherited(base, name, frame)
            return inherited or self._with_later_stores(self.first_party(base), name, ())
        if assigned := dict(base.fields).get(name):
            values = assigned()
        elif self._is_property(base.cls, name):
            return self._inherited(base, name, frame)
        else:
            stored = self.fields.read(base, name)
            values = self._inherited(base, name, frame) if stored is None else stored
        if Function in map(type, values):
            return values
        tables = [value() for field, value in base.fields if field == COMPUTED]
        if COMPUTED not in base.storing.names and self._sets_computed(base.cls):
            tables.append(self._of_instance(Instance(base.cls, base.construction), COMPUTED))
        return join([values, containers.computed(join(tables), name)]) if any(tables) else values

    def _sets_computed(self, cls: Class) -> bool:
        line = tuple(self.lineage(cls))
        if line not in self._computing:
            storers = (self.methods(each, storing=COMPUTED) for each in self.first_party(cls))
            self._computing[line] = any(map(any, storers))
        return self._computing[line]

    def _is_property(self, cls: Class, name: str) -> bool:
        for ancestor in self.first_party(cls):
            if name in ancestor.frame.code.unit.methods and self.is_unit(ancestor):
                return name in ancestor.frame.code.unit.properties
        return False

    def class_member(self, cls: Class, name: str, after: Class | None = None) -> Values | None:
        line = self.first_party(cls, after)
        for index, ancestor in enumerate(line):
            if (values := self.own_member(ancestor, name)) is not None:
                return self._with_later_stores(line[: index + 1], name, values)
        return None

    def _with_later_stores(self, classes: list[Class], name: str, values: Values) -> Values:
        """Adds what is assigned to these classes after their bodies have run."""
        aliasing = self._evaluator.aliasing
        if Function in map(type, values):
            return values
        values = join([values, *(aliasing.set_by_class_methods(each, name) for each in classes)])
        for each in classes:
            values = aliasing.in_attribute(Class(*each[:2]), name, values)
        return values

    def method(self, receiver: Instance | Class, name: str, after: Class | None = None) -> Values:
        """The class's member, bound; or an outside ancestor's, if a rule knows it."""
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        members = self.class_member(cls, name, after)
        if members is not None:
            return tuple(_bound(member, receiver) for member in members)
        language = self._evaluator.language(cls.frame)
        if name == language.operators.get("missing attribute"):  # A rule's is only for `getattr`.
            return ()
        suffix = {language.initialiser: "", language.operators.get("call"): "()"}.get(name)
        if suffix is None:
            suffix = f"().{name}" if isinstance(receiver, Instance) else f".{name}"
        models = self._evaluator.models
        return tuple(
            ExternalRef(dotted, ExternalRef(ancestor + "()"))
            if models.standard(dotted) == dotted or not suffix.strip("()")
            else Partial((ExternalRef(models.standard(dotted)),), Arguments((fixed(receiver),)))
            for ancestor in self.outside_ancestors(cls)
            if models.knows(dotted := ancestor + suffix)
        )

    def _inherited(
        self, receiver: Instance | Class, name: str, frame: Frame, after: Class | None = None
    ) -> Values:
        return join(
            [self._got(each, receiver, frame) for each in self.method(receiver, name, after)]
        )

    def _got(self, member: Atom, receiver: Instance | Class, frame: Frame) -> Values:
        """Runs properties and descriptors."""
        calls = self._evaluator.calls
        if isinstance(member, Function) and member.receiver and scope_of(member).role == "property":
            call = Invocation(Arguments(), frame, 0)
            return () if is_stub(member) else calls.apply((member,), call)
        if isinstance(member, Instance) and isinstance(receiver, Instance):
            arguments = Arguments((fixed(receiver), fixed(receiver.cls)))
            return calls.special(member, "descriptor", frame, 0, arguments) or (member,)
        return (member,)

    def is_computed(self, instance: Instance, name: str) -> bool:
        """Whether reading this attribute calls the class's `__getattr__`."""
        return not self._exact(instance, name, instance.cls.frame)

    def _computed(self, instance: Instance, name: str) -> Values:
        calls, arguments = self._evaluator.calls, Arguments((fixed(Text.of(name)),))
        frame = instance.construction.frame
        return calls.special(instance, "missing attribute", frame, 0, arguments) or ()

    def declared(self, values: Values, annotation: NodeId | None, frame: Frame) -> Values:
        """Gives unknown values the type that their annotation declares."""
        if annotation is None or Unknown not in map(type, values):
            return values
        container = getattr(frame.code.nodes[annotation], "container", None)
        declared = self._evaluator.evaluate(annotation if container is None else container, frame)
        types = [each for each in declared if not is_none(each) and type(each) is not Metadata]
        return join(
            [
                self._instance_of(kind, atom, frame) if type(atom) is Unknown else (atom,)
                for atom in values
                for kind in types or UNKNOWN
            ]
        )

    def _instance_of(self, kind: Atom, placeholder: Unknown, frame: Frame) -> Values:
        if isinstance(kind, ExternalRef):
            name = self._evaluator.models.standard(kind.name)
            return (self._evaluator.language(frame).instance_of(name, placeholder),)
        if isinstance(kind, (Collection, Table)):
            return tagged((kind,), still_open(placeholder.via))
        if not isinstance(kind, Class):
            return (placeholder,)
        if members := self._evaluator.language(frame).enumerated(self._evaluator, kind):
            return tuple(member._replace(via=placeholder.via) for member in members.values())
        return (self.any_instance(kind._replace(exact=False), placeholder.via),)

    def any_instance(self, cls: Class, via: Provenance) -> Instance:
        """An instance whose constructor's arguments are unknown, with this provenance."""
        key = (cls.frame, cls.node)
        if key not in self._any_constructions:
            self._any_constructions[key] = Construction(cls.frame, is_any=True)
        return Instance(cls._replace(via=()), self._any_constructions[key], via=via)

    def generalised(self, values: Values) -> Values:
        """Replaces instances of very many subclasses by any instance of their common base."""
        instances = [atom for atom in values if type(atom) is Instance]
        if len({each.cls.place for each in instances}) <= Limits.variants:
            return values
        families: dict[Class, list[Instance]] = defaultdict(list)
        for each in instances:
            families[Class(*self.first_party(each.cls)[-1][:2], exact=False)].append(each)
        large = {
            base: family
            for base, family in families.items()
            if len({each.cls.place for each in family}) > Limits.variants
        }
        merged = {id(each) for family in large.values() for each in family}
        general = (self.any_instance(base, provenance_of(each)) for base, each in large.items())
        return (*(atom for atom in values if id(atom) not in merged), *general)

    def owner(self, frame: Frame) -> Class | None:
        """The class whose body defines the frame's function."""
        scope = frame.code.graph.scopes[frame.scope]
        if scope.owner is not None and frame.parent is not None:
            return Class(frame.parent, scope.owner)
        if scope.parent == TOP and frame.code.unit.owner is not None:
            return self.class_of_unit(frame.code)
        return None

    def receiver(self, frame: Frame) -> Values:
        """`self` or `cls`, in a method that nothing in particular has called."""
        owner = self.owner(frame)
        if owner is None:
            return UNKNOWN
        if frame.code.graph.scopes[frame.scope].role == "classmethod":
            return (owner._replace(exact=False),)
        if members := self._evaluator.language(frame).enumerated(self._evaluator, owner):
            return tuple(members.values())
        via = (Open(owner.place, frame.level),) if frame.open_in else ()
        return (self.any_instance(owner._replace(exact=False), via),)


def _bound(member: Atom, receiver: Instance | Class) -> Atom:
    if isinstance(member, Partial):
        return member._replace(callee=tuple(_bound(each, receiver) for each in member.callee))
    if not isinstance(member, Function) or member.receiver is not None:
        return member
    role = scope_of(member).role
    if role == "classmethod" and isinstance(receiver, Instance):
        return member.bound_to(receiver.cls)
    if role == "function" or (role == "method" and isinstance(receiver, Class)):
        return member
    return member.bound_to(receiver)
