"""What hooks receive. Nothing here exposes syntax, an alias or a wrapper."""

from portlint.api.events.calls import Call, Definition
from portlint.api.events.classes import ClassEvent, Field, FieldRead
from portlint.api.events.expressions import Attribute, Binding, Escape, Literal, Mapping, Reference

__all__ = [
    "Attribute",
    "Binding",
    "Call",
    "ClassEvent",
    "Definition",
    "Escape",
    "Field",
    "FieldRead",
    "Literal",
    "Mapping",
    "Reference",
]
