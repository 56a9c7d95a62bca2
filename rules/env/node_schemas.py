"""Libraries that check the environment against a schema: envalid, zod, Joi, valibot, T3 Env.

Each key of the schema is a variable, and is reported on its own line.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from portlint.api import (
    Attribute,
    Call,
    Found,
    Text,
    Use,
    Value,
    attribute_of,
    on_call,
    result_of,
)

from ..net.settings import host_setting
from . import reads
from .declared import UNTOLD, Declared, of_choices, of_properties, text_of, type_named

_ZOD = "npm:zod"
_ENVALID = ("npm:envalid.cleanEnv", "npm:envalid.customCleanEnv")
_T3 = tuple(f"npm:@t3-oss/env-{kind}.createEnv" for kind in ("core", "nextjs", "nuxt"))
_PARSES = ("parse", "parseAsync", "safeParse", "safeParseAsync")
_CHECKS = (*_PARSES, "validate", "validateAsync", "validateSync", "cast")
_SCHEMA_LIBRARIES = (_ZOD, "npm:joi", "npm:@hapi/joi", "npm:yup", "npm:valibot")
_TAKE_A_SHAPE = ("object", "strictObject", "looseObject", "extend", "keys", "append", "shape")
_TAKE_A_SCHEMA = ("merge", "and", "concat", "intersection")
_KEEP_THE_KEYS = ("strict", "strip", "passthrough", "readonly", "refine", "superRefine")
_MAY_BE_ABSENT = {"optional", "nullish", "default", "catch", "partial"}
_LIST_THE_CHOICES = ("enum", "picklist", "valid", "oneOf")
_RESHAPE = {"transform", "preprocess", "pipe", "catch", "or", "union", "custom"}
_ZOD_OBJECTS = [f"{_ZOD}.object()", f"{_ZOD}.object().extend()", f"{_ZOD}.object().merge()"]


class _Variable(NamedTuple):
    name: Text
    default: Value | None
    required: bool
    declared: Declared


def variables_checked_by(use: Use) -> Iterator[Found]:
    """The reads, if this use of the environment hands it to a schema that is in sight."""
    uses = [use]
    if use.kind == "spread":  # `parse({ ...process.env })`
        uses = [later for entry in use.then() for later in entry.then()]
    elif (use.kind, use.name) == ("entry", "runtimeEnv"):
        uses = list(use.then())
    for call in (each.call for each in uses if each.kind == "argument"):
        yield from _found(_variables(call)) if call else ()


def _found(variables: Iterator[_Variable]) -> Iterator[Found]:
    for name, default, required, declared in variables:
        origin = next((piece.origin for piece in name.pieces if piece.origin), None)
        at = origin and origin.site
        yield from reads.read([name], default=default, required=required, at=at, declared=declared)
        yield from host_setting(name.pattern, default) if default else ()


def _variables(call: Call) -> Iterator[_Variable]:
    name = call.name
    if name in _ENVALID:
        shapes = [call.argument(1)]
    elif name in _T3 and (options := call.argument(0)):
        shapes = [options.get(side) for side in ("server", "client", "shared")]
    elif name.startswith(_SCHEMA_LIBRARIES) and _method(call) in _CHECKS:
        is_function = "()" not in name  # `parse(schema, env)` rather than `schema.parse(env)`
        shapes = list(_shapes(call.argument(0) if is_function else call.receiver))
    else:
        return
    yield from _keys_of(shapes)


def variables_in(schema: Value) -> Iterator[Found]:
    """The reads, for a schema that a framework gives the environment to."""
    return _found(_keys_of(_shapes(schema)))


def default_in(schema: Value, name: str) -> Value | None:
    variables = (each for each in _keys_of(_shapes(schema)) if each.name.literal == name)
    return next((each.default for each in variables), None)


def _keys_of(shapes: Iterable[Value | None]) -> Iterator[_Variable]:
    for shape in filter(None, shapes):
        for key, checker in shape.entries():
            declared = _declared(checker)
            yield from (_Variable(text, *_absence(checker), declared) for text in key.texts())


def _declared(checker: Value) -> Declared:
    """From a chain such as `z.coerce.number().int().describe("…")`, or envalid's one call."""
    calls = list(_chain(checker))
    methods = {_method(call): call for call in calls}
    kinds = {type_named(name) for name in methods} - {None}
    kinds -= {"text"} if len(kinds) > 1 else set()
    declared = Declared(kinds.pop() if len(kinds) == 1 else None)
    if not declared.type and methods.keys() & {"number", "num"}:
        default = reads.describe(_absence(checker)[0]) or ""
        declared = Declared("int" if default.isdecimal() else "float")
    if listing := next((methods[each] for each in _LIST_THE_CHOICES if each in methods), None):
        given = [each.flattened() for each in listing.positional]
        is_known = all(each.is_known for each in given)
        declared = of_choices([c for each in given for c in each.constants()] if is_known else [])
    description = next(
        (methods[m].argument(0) for m in ("describe", "description") if m in methods), None
    )
    if calls and calls[0].name.startswith("npm:envalid.") and (options := calls[0].argument(0)):
        own, description = of_properties(options, "", "choices", "desc"), options.get("desc")
        declared = own if own.choices else declared
    if "boolean" in methods and ".coerce." in methods["boolean"].name:
        declared = declared._replace(traits=("cast",))
    elif methods.keys() & _RESHAPE or not declared.type:
        declared = UNTOLD
    elif declared.type != "text" or declared.choices:
        declared = declared.strict(takes_empty=True)
    elif declared.type == "text":
        declared = Declared()  # What the name and the default say is then worth more.
    return declared._replace(description=text_of(description))


def _method(call: Call) -> str:
    return call.name.rpartition(".")[2]


def _chain(value: Value | None) -> Iterator[Call]:
    """The calls that built a schema, last first."""
    for call in value.calls() if value else ():
        yield call
        yield from _chain(call.receiver) if not call.name.endswith(")") else ()


def _shapes(schema: Value | None) -> Iterator[Value | None]:
    for call in _chain(schema):
        if _method(call) in _TAKE_A_SHAPE:
            yield call.argument(0)
        elif _method(call) in _TAKE_A_SCHEMA:
            yield from (shape for other in call.positional for shape in _shapes(other))


def _absence(checker: Value) -> tuple[Value | None, bool]:
    """A variable's default, and whether it is required."""
    calls = list(_chain(checker))
    methods = set(map(_method, calls))
    for call in calls:
        given = call.argument(0)
        if call.name.startswith("npm:envalid.") and given:
            given = given.get("default")
        elif _method(call) != "default":
            continue
        if given:
            return given, False
    is_strict = any(call.name.startswith((_ZOD, "npm:envalid.", "npm:valibot.")) for call in calls)
    return None, "required" in methods or (is_strict and not methods & _MAY_BE_ABSENT)


@result_of(*_ENVALID, *_T3, *(f"{schema}.{parse}" for schema in _ZOD_OBJECTS for parse in _PARSES))
def checked(call: Call) -> list[Value] | None:
    given = call.argument(0)
    if call.name not in _T3 and not (given and "node:process.env" in given.names()):
        return None
    values = call.mapping(
        (name.pattern, reads.values([name], default, required))
        for name, default, required, _ in _variables(call)
    )
    return [call.mapping([("data", [values])]) if "safeParse" in call.name else values]


@result_of(*(f"{schema}.{method}" for schema in _ZOD_OBJECTS for method in _KEEP_THE_KEYS))
def refined(call: Call) -> list[Value]:
    return [call.receiver]


@attribute_of(*(f"{_ZOD}{entry}.z" for entry in ("", "/v3", "/v4")))
def zod_namespace(attribute: Attribute) -> list[Value]:
    return [attribute.outside(_ZOD)]


@on_call("npm:convict")
def convict(call: Call) -> Iterator[Found]:
    """Each setting names its variable under `env`."""
    pending = [schema] if (schema := call.argument(0)) else []
    for setting in pending:
        name = setting.get("env")
        if name and name.is_text:
            default, declared = (
                setting.get("default"),
                of_properties(setting, "format", "format", "doc"),
            )
            yield from _found(_Variable(t, default, False, declared) for t in name.texts())
        else:
            pending += [inner for _, inner in setting.entries() if inner.is_mapping]
