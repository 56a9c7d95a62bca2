"""Enumerations, and the defaults of dataclass-like fields."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.frames import NO_SCOPE, Frame
from portlint.analysis.hierarchy import node_of
from portlint.analysis.text import Text
from portlint.analysis.values import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Instance,
    Lazy,
    Outside,
    Values,
    fixed,
    join,
)
from portlint.ir import nodes as ir

if TYPE_CHECKING:
    from portlint.analysis.evaluator import Evaluator

_FIELD_MAKERS = ("field", "Field", "ib", "attrib")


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
            construction = Frame(cls.frame.code, NO_SCOPE)
            fields = (("name", fixed(Text.of(field.name))), ("value", value))
            members[field.name] = Instance(cls._replace(exact=True), construction, fields)
    return members or None


def _member_value(declared: Lazy, name: str, is_text: bool) -> Lazy:
    automatic = (Text.of(name.lower()),) if is_text else UNKNOWN
    return lambda: join(
        [
            automatic if isinstance(a, Outside) and a.name == "enum.auto()" else (a,)
            for a in declared()
        ]
    )


def field_default(evaluator: Evaluator, declared: Values) -> Values:
    return join([_default(evaluator, atom) for atom in declared])


def _default(evaluator: Evaluator, atom: Atom) -> Values:
    if not isinstance(atom, Outside):
        return (atom,)
    call = atom.invocation
    if call is None or atom.name.removesuffix("()").rpartition(".")[2] not in _FIELD_MAKERS:
        return () if atom.name == "Ellipsis" else (atom,)
    for keyword in ("default_factory", "factory"):
        if factory := dict(call.arguments.keywords).get(keyword):
            return evaluator.calls.apply(factory(), call._replace(arguments=Arguments()))
    default = call.arguments.get(0, "default")
    return field_default(evaluator, default()) if default else ()
