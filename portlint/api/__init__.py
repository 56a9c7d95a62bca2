"""Everything that a rule module may import."""

from portlint.analysis.discover.hooks import Found, Hook, Undecided
from portlint.analysis.values.text import HOLE, Text
from portlint.api.events import (
    Attribute,
    Binding,
    Call,
    ClassEvent,
    Definition,
    Field,
    FieldRead,
    Literal,
    Mapping,
    Reference,
)
from portlint.api.hooks import (
    attribute_of,
    field_of,
    from_rows,
    inputs,
    on_binding,
    on_call,
    on_class,
    on_mapping,
    on_method,
    on_reference,
    on_text,
    result_of,
)
from portlint.api.project import Project
from portlint.api.rules import (
    Directive,
    Problem,
    Survey,
    about_entry,
    comment_for,
    project_rule,
    rule,
    undeclared,
)
from portlint.api.use import Use
from portlint.api.value import Value
from portlint.contract import DYNAMIC, Change, Contract, Entry, uses
from portlint.model.deployment import Mount, Sample, Service, Variable
from portlint.model.errors import PortlintError
from portlint.model.records import Finding, Site, Step

__all__ = [
    "DYNAMIC",
    "HOLE",
    "Attribute",
    "Binding",
    "Call",
    "Change",
    "ClassEvent",
    "Contract",
    "Definition",
    "Directive",
    "Entry",
    "Field",
    "FieldRead",
    "Finding",
    "Found",
    "Hook",
    "Literal",
    "Mapping",
    "Mount",
    "PortlintError",
    "Problem",
    "Project",
    "Reference",
    "Sample",
    "Service",
    "Site",
    "Step",
    "Survey",
    "Text",
    "Undecided",
    "Use",
    "Value",
    "Variable",
    "about_entry",
    "attribute_of",
    "comment_for",
    "field_of",
    "from_rows",
    "inputs",
    "on_binding",
    "on_call",
    "on_class",
    "on_mapping",
    "on_method",
    "on_reference",
    "on_text",
    "project_rule",
    "result_of",
    "rule",
    "undeclared",
    "uses",
]
