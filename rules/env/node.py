"""`process.env`, whose variables are read as properties. Reads by key are catalogue rows."""

from collections.abc import Iterable, Iterator

from portlint.api import (
    Attribute,
    Call,
    Found,
    Reference,
    Text,
    Use,
    Value,
    attribute_of,
    on_call,
    on_reference,
    result_of,
)

from ..net.settings import host_setting
from . import node_schemas, reads
from .environment import takes_everything, through_names, whole_read

ENVIRONMENT = "node:process.env"
_OF_EVERY_OBJECT = {"hasOwnProperty", "toString", "valueOf", "constructor", "__proto__"}
_CONVERSIONS = {"Number", "String", "parseInt", "parseFloat", "Number.parseInt"}
_DEEPEST = 4


@on_reference(f"{ENVIRONMENT}.*")
def variable(reference: Reference) -> Iterator[Found]:
    name = reference.name.removeprefix(f"{ENVIRONMENT}.")
    if name not in _OF_EVERY_OBJECT:
        fallback = _fallback(reference.uses(), 0)
        yield from reads.read([Text.of(name)], default=fallback, at=reference.site)
        yield from host_setting(name, fallback) if fallback else ()


def _fallback(uses: Iterable[Use], depth: int) -> Value | None:
    """The `3000` in `Number(process.env.PORT) || 3000`."""
    for use in uses:
        if use.kind == "defaulted":
            return use.other
        converts = use.kind == "argument" and use.call and use.call.spelling in _CONVERSIONS
        if converts and depth < _DEEPEST:
            return _fallback(use.then(), depth + 1)
    return None


@attribute_of(f"{ENVIRONMENT}.*")
def variable_value(attribute: Attribute) -> list[Text | None]:
    return [Text.env(attribute.name.removeprefix(f"{ENVIRONMENT}.")), None]


@result_of(f"{ENVIRONMENT}.__iter__")
def walked_key(call: Call) -> list[Text]:
    return [Text.unknown(note=reads.WALKED_KEY)]


@on_reference(ENVIRONMENT)
def whole_environment(reference: Reference) -> Iterator[Found]:
    yield from _whole_uses(reference.uses())


@on_call("Deno.env.toObject")
def deno_copy(call: Call) -> Iterator[Found]:
    """A copy that is only read by name, right here, reads only those names."""
    if not all(use.kind in ("receiver", "argument", "iterated") for use in call.uses()):
        yield Found("env", "env.whole", "*")


@result_of("Deno.env.toObject")
def deno_object(call: Call) -> list[Value]:
    return [call.outside(ENVIRONMENT)]


def _whole_uses(uses: Iterable[Use]) -> Iterator[Found]:
    for use in through_names(uses):
        if declared := list(node_schemas.variables_checked_by(use)):
            yield from declared
        elif _is_given_to_a_child(use) or (use.kind != "receiver" and takes_everything(use)):
            yield from whole_read(use)


def _is_given_to_a_child(use: Use) -> bool:
    """`spawn(command, { env: process.env })`"""
    calls = (later.call for later in through_names(use.then()) if later.kind == "argument")
    return use.kind == "entry" and any(c and not c.callee.is_first_party for c in calls)
