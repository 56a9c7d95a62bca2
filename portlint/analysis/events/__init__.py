"""What hooks receive. Nothing here exposes syntax, an alias or a wrapper."""

from portlint.analysis.events.calls import Call, Definition
from portlint.analysis.events.classes import ClassEvent, Field, FieldRead
from portlint.analysis.events.expressions import Attribute, Binding, Literal, Mapping, Reference

__all__ = [
    "Attribute",
    "Binding",
    "Call",
    "ClassEvent",
    "Definition",
    "Field",
    "FieldRead",
    "Literal",
    "Mapping",
    "Reference",
]
