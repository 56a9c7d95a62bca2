"""Enumerations, named tuples, namespaces, and the fields of dataclass-like classes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.evaluate.fields import is_class_variable
from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.evaluate.language import Forward
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Instance,
    Invocation,
    Lazy,
    Table,
    Values,
    distinct,
    fixed,
    join,
    tagged,
)
from portlint.analysis.values.frames import Construction, Frame
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.outline import COMPUTED
from portlint.languages.python.conventions import FIELD_MAKERS
from portlint.languages.python.semantics import decorators

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_NAMESPACES = ("types.SimpleNamespace", "argparse.Namespace")
_FROM_A_MAPPING = "dataclasses.from_dict"
"""A made-up name for the library functions that do the reverse of `dataclasses.asdict`."""
RECORD_BUILDERS = ("dataclasses.replace", "copy.replace", _FROM_A_MAPPING)
_VALIDATORS = ("validator", "field_validator", ".validator", ".field_validator")
_NO_METADATA = fixed(Table((), sealed=True))
_LIST_CLASS_VARIABLES = ("__annotations__", "__dataclass_fields__", "typing.get_type_hints")
FIELD_TABLES = ("__annotations__", "__dataclass_fields__", "model_fields", "__fields__")


def enumerated(evaluator: Evaluator, cls: Class) -> dict[str, Instance] | None:
    if not node_of(cls).bases:
        return None
    ancestors = evaluator.objects.outside_ancestors(cls)
    if not any(name.endswith(("Enum", ".TextChoices")) for name in ancestors):
        return None
    members = {}
    for node_id in node_of(cls).fields:
        field = cls.frame.code.nodes[node_id]
        if isinstance(field, ir.Binding) and field.value is not None and field.name[0] != "_":
            declared = evaluator.lazy(field.value, cls.frame)
            value = _member_value(declared, field.name, "enum.StrEnum" in ancestors)
            construction = Construction(cls.frame)
            fields = (("name", fixed(Text.of(field.name))), ("value", value))
            members[field.name] = Instance(cls._replace(exact=True), construction, fields)
    return members or None


def _member_value(declared: Lazy, name: str, is_text: bool) -> Lazy:
    automatic = (Text.of(name.lower()),) if is_text else UNKNOWN
    return lambda: join(
        [
            automatic if isinstance(a, ExternalRef) and a.name == "enum.auto()" else (a,)
            for a in declared()
        ]
    )


def field_default(evaluator: Evaluator, declared: Values) -> Values:
    return join([_default(evaluator, atom) for atom in declared])


def _default(evaluator: Evaluator, atom: Atom) -> Values:
    if not isinstance(atom, ExternalRef):
        return (atom,)
    call = atom.invocation
    if call is None or atom.name.removesuffix("()").rpartition(".")[2] not in FIELD_MAKERS:
        return () if atom.name == "Ellipsis" else (atom,)
    position = 0 if atom.name.endswith("Factory()") else None
    for keyword in ("default_factory", "factory"):
        if factory := call.arguments._replace(more_keywords=None).get(position, keyword):
            made = evaluator.calls.apply(factory(), call._replace(arguments=Arguments()))
            return evaluator.aliasing.allocated(made, call.node, call.frame)
    default = call.arguments.get(0, "default")
    return field_default(evaluator, default()) if default else ()


def call(evaluator: Evaluator, callee: ExternalRef, call: Invocation) -> Values | None:
    """The functions that make a record without a class, or that list a class's fields."""
    name, arguments = callee.name, call.arguments
    if name in _NAMESPACES:
        return (ExternalRef(name + "()", callee, call, arguments.keywords),)
    if name == "collections.namedtuple()" and callee.invocation:
        return (_named_tuple(evaluator, callee, callee.invocation.arguments, call),)
    if name in ("vars", "dataclasses.asdict") and arguments.positional:
        tables = [as_table(evaluator, atom) for atom in arguments.positional[0]()]
        if tables and all(tables):
            return tuple(filter(None, tables))
    if name in ("vars", "dir") and arguments.positional:
        return _members(evaluator, arguments.positional[0](), call.frame)
    if name not in ("dataclasses.fields", "typing.get_type_hints") or not arguments.positional:
        return None
    tables = [field_table(evaluator, atom, name) for atom in arguments.positional[0]()]
    found = tuple(table for table in tables if table)
    if len(found) < len(tables):
        return None
    if name == "dataclasses.fields":
        return tuple(Collection(tuple(field for _, field in each.entries)) for each in found)
    return found


def by_position(evaluator: Evaluator, record: Instance, key: Lazy) -> Values | None:
    objects = evaluator.objects
    if "typing.NamedTuple" not in objects.outside_ancestors(record.cls):
        return None
    read = partial(objects.attribute, record, frame=record.cls.frame)
    members = tuple(partial(read, name) for name in objects.fields.record_fields(record.cls))
    return containers.item(evaluator, Collection(members), key, record.cls.frame, record.cls.node)


def as_table(evaluator: Evaluator, record: Atom) -> Table | None:
    if not isinstance(record, Instance):
        return None
    objects = evaluator.objects
    names = [*objects.fields.record_fields(record.cls), *dict(record.fields)]
    for frame in objects.fields.initialisers(record):
        names += frame.code.graph.scopes[frame.scope].stores
    if COMPUTED in names or not names:
        return None
    read = partial(objects.attribute, record, frame=record.cls.frame)
    return Table(tuple((fixed(Text.of(n)), partial(read, n)) for n in dict.fromkeys(names)))


def as_constructor_call(evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
    """A copy with changes, or a record made from a mapping, is one more call of the class."""
    originals = arguments.positional[0]()
    if name == _FROM_A_MAPPING:
        mapping = arguments.get(1, "obj")
        return Forward(originals, spread_keywords(mapping())) if mapping else None
    records = [atom for atom in originals if isinstance(atom, Instance)]
    if not records:
        return None
    kept = spread_keywords(tuple(filter(None, (as_table(evaluator, each) for each in records))))
    changes = arguments._replace(positional=())
    if update := dict(arguments.keywords).get("update"):
        changes = spread_keywords(update())
    if unknown := changes.more_keywords:
        either = ((key, partial(_either, value, unknown)) for key, value in kept.keywords)
        kept = kept._replace(keywords=tuple(either))
    return Forward(distinct(each.cls for each in records), kept.followed_by(changes))


def _either(*options: Lazy) -> Values:
    return join([option() for option in options])


def validated(evaluator: Evaluator, cls: Class, name: str, values: Values) -> Values:
    """Adds what a method under `@field_validator("name")` makes of the field."""
    found, objects = [values], evaluator.objects
    for ancestor in objects.first_party(cls):
        file, owner = ancestor.frame.code.file, ancestor.frame.code.id[1]
        for index in (i for word in _VALIDATORS for i in file.mentioning(word)):
            method = file.units[index].owner == owner and objects.method_of_unit((file.path, index))
            if method and name in decorators.constants(method.frame.code.graph, method.node):
                call = Invocation(Arguments((fixed(*values),)), ancestor.frame, 0)
                found.append(evaluator.calls.apply((method.bound_to(cls),), call))
    return join(found)


def _named_tuple(
    evaluator: Evaluator, kind: ExternalRef, made: Arguments, call: Invocation
) -> ExternalRef:
    declared = (made.get(1, "field_names") or fixed())()
    if any(isinstance(atom, Collection) for atom in declared):
        declared = containers.elements(evaluator, declared)
    names = " ".join(text.pattern for text in evaluator.texts(declared)).replace(",", " ").split()
    given = ((name, call.arguments.get(position, name)) for position, name in enumerate(names))
    return ExternalRef(
        kind.name + "()", kind, call, tuple((n, value) for n, value in given if value)
    )


def _members(evaluator: Evaluator, holders: Values, frame: Frame) -> Values | None:
    """`vars(cls)` or `dir(cls)`. None for an instance, which may hold more than its class shows."""
    if len(holders) != 1 or not isinstance(cls := holders[0], Class) or not cls.exact:
        return None
    entries = tuple(
        (fixed(Text.of(field.name)), partial(evaluator.objects.attribute, cls, field.name, frame))
        for field in _fields(reversed(evaluator.objects.first_party(cls)))
        if field.value is not None
    )
    return (Table(entries),) if entries else None


def _fields(classes: Iterable[Class]) -> Iterator[ir.Binding]:
    nodes = (cls.frame.code.nodes[node] for cls in classes for node in node_of(cls).fields)
    return (node for node in nodes if isinstance(node, ir.Binding))


def field_table(evaluator: Evaluator, holder: Atom, asked_by: str) -> Table | None:
    """Each annotated field's name, and an object that describes it."""
    cls = holder.cls if isinstance(holder, Instance) else holder
    if not isinstance(cls, Class):
        return None
    objects = evaluator.objects
    subclasses = [] if cls.exact else objects.subclasses(cls)
    fields = {
        field.name: (fixed(Text.of(field.name)), partial(_described, evaluator, each, field))
        for each in (*reversed(objects.first_party(cls)), *subclasses)
        for field in _fields([each])
        if field.annotation is not None
        if asked_by in _LIST_CLASS_VARIABLES or not is_class_variable(evaluator, each, field)
    }
    return Table(tuple(fields.values())) if fields else None


def _described(evaluator: Evaluator, cls: Class, field: ir.Binding) -> Values:
    """Models a `dataclasses.Field`: its name, and the keywords that `field(...)` was given."""
    declared = () if field.value is None else evaluator.evaluate(field.value, cls.frame)
    makers = (atom.invocation for atom in declared if isinstance(atom, ExternalRef))
    keywords = [each for maker in makers if maker for each in maker.arguments.keywords]
    name = ("name", fixed(Text.of(field.name)))
    return (
        ExternalRef("dataclasses.Field()", fields=(("metadata", _NO_METADATA), *keywords, name)),
    )


def set_name_arguments(instance: Instance) -> Arguments:
    """What `__set_name__` receives: the class and the name that the instance is made for."""
    construction = instance.construction
    frame, nodes = construction.frame, construction.frame.code.nodes
    names: dict[int, Atom] = {
        node_id: Text.of(node.name)
        for node_id, node in enumerate(nodes if construction.site else ())
        if isinstance(node, ir.Binding) and node.value == construction.node
    }
    owners = tuple(
        Class(frame, node_id)
        for node_id in frame.code.graph.landmarks
        if isinstance(node := nodes[node_id], ir.Class) and not names.keys().isdisjoint(node.fields)
    )
    given = (owners or UNKNOWN, tuple(names.values()) or UNKNOWN)
    return Arguments(tuple(fixed(*tagged(each, (construction,))) for each in given))
