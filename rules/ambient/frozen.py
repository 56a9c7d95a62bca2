"""The clock or randomness, read once for a default that was meant to differ each time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from portlint.api import (
    Call,
    Contract,
    Finding,
    Found,
    Hook,
    Problem,
    Use,
    from_rows,
    on_call,
    rule,
)

from ..catalogue.arguments import applies
from ..catalogue.rows import Spec, builtin_rows
from .providers import wrapper_of

_GENERATOR = re.compile(r"random\.(?:\w*[A-Z]\w*|default_rng)$|SystemRandom$")
"""These make a generator, which is meant to be shared."""
_CONVERSIONS = ("int", "str", "float", "round", "String", "Number", "Date", "Math.floor")
_FIELD = re.compile(r"(?:Field|Column|mapped_column|\bfield|\bib|\battrib|\bQuery|fields\.\w+)$")
_TAKES_DEFAULT_FIRST = re.compile(r"(?:^|pydantic\.|attr\.|fastapi\.)(?:Field|ib|attrib|Query)$")
_DEFAULTS = ("default", "initial", "onupdate", "insert_default", "load_default", "dump_default")
_RECORD = re.compile(
    r"(?:pydantic\.(?:\w+\.)?BaseModel|sqlmodel\.SQLModel|msgspec\.Struct|typing\.NamedTuple"
    r"|(?:pydantic\.)?dataclasses\.dataclass|attrs?\.(?:define|frozen|mutable|dataclass))\b"
)
"""The bases and decorators by which a value in a class's body is a default for its instances."""
_SCHEMA = re.compile(r"(?:Schema|Column|Prop|\.define|\.init|\.model)$")


@rule("clock.frozen", severity="warning")
def frozen_default(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The clock or randomness is read once, for a default that should differ each time.

    In `def recent(until=datetime.now())` and `Column(default=uuid.uuid4())` the call is made when
    the module is loaded. Every later call, or every row, gets that same value until the process
    restarts. It is reported whatever the contract allows. Settings classes, migrations, `dev` code
    and names that start with `_` or are in capitals are taken to mean one value.
    """
    if not (finding.dev or re.search(r"(?:^|/)(?:migrations|alembic)/", finding.site.file)):
        parameter = finding.default == "parameter"
        yield Problem(
            f"`{finding.value}` is called once, so every {'call' if parameter else 'record'} "
            "gets the same default",
            "default to `None`, and make the call in the function's body"
            if parameter
            else "give a function in place of its result, as `default_factory` or as the default",
        )


@from_rows
def hooks(rows: Sequence[Mapping[str, object]], file: str) -> Iterator[Hook]:
    yield on_call("Date")(partial(_frozen_calls, "clock", {"unless": {"position": 0}}))
    for row in builtin_rows():
        for kind, spec in row.effects if row.names else ():
            if kind in ("clock", "random") and not spec.get("monotonic"):
                yield on_call(*row.names)(partial(_frozen_calls, kind, spec))


def _frozen_calls(kind: str, spec: Spec, call: Call) -> Iterator[Found]:
    """The call itself, or else the calls of a function such as `now()` that returns it."""
    if _GENERATOR.search(call.name) or applies(call, spec) is None:
        return
    if holder := _frozen_in(call):
        yield Found(kind, "clock.frozen", re.sub("^Date$", "new Date", call.name), default=holder)
    elif name := wrapper_of(kind, call):
        for outer in call.project.calls_named(name):
            if (holder := _frozen_in(outer)) and any(
                each.name == name and each.file == call.site.file
                for each in outer.callee.definitions()
            ):
                yield Found(kind, "clock.frozen", outer.spelling, at=outer.site, default=holder)


def _frozen_in(call: Call) -> str | None:
    """`parameter` or `field`, if the call's result is the default of one."""
    for use in (later for first in call.uses() for later in first.onward(_keeps_the_moment)):
        if not call.is_python:
            if _is_in_schema(use):
                return "field"
        elif use.is_at_top_level and use.kind == "default" and _varies(use.name):
            return "parameter"
        elif use.is_at_top_level and use.kind == "bound" and _is_field(use, needs_record=True):
            return "field"
        elif use.is_at_top_level and _is_given_to_a_field(use):
            later = list(use.then(here=True))
            if all(_is_field(each, needs_record=False) for each in later if each.owner):
                return "field"
    return None


def _keeps_the_moment(use: Use) -> bool:
    """`now().date()`, `now() + DAY`, `str(uuid4())`"""
    if use.kind == "argument":
        return bool(use.call and use.call.spelling in _CONVERSIONS)
    return use.kind in ("receiver", "called", "operand", "text")


def _varies(name: str) -> bool:
    return not (name.startswith("_") or name.isupper())


def _is_given_to_a_field(use: Use) -> bool:
    if use.kind != "argument" or not use.call:
        return False
    if use.position == 0:
        return bool(_TAKES_DEFAULT_FIRST.search(use.call.spelling))
    return use.name in _DEFAULTS and bool(_FIELD.search(use.call.spelling))


def _is_field(use: Use, *, needs_record: bool) -> bool:
    if not (owner := use.owner) or not _varies(use.name):
        return False
    kinds = [*owner.outside_ancestors(), *owner.decorators()]
    if any(re.search(r"(?:Settings|Config)$", each) for each in (owner.name, *kinds)):
        return False  # A process has one instance, and often wants one random key in it.
    annotations = [each.annotation for each in owner.fields(use.name)]
    is_declared = all(a and not any("ClassVar" in n for n in a.names()) for a in annotations)
    return not needs_record or (is_declared and any(map(_RECORD.match, kinds)))


def _is_in_schema(use: Use) -> bool:
    """`new Schema({ at: { default: Date.now() } })`, `z.date().default(new Date())`"""
    if use.kind == "argument" and use.call and use.position == 0:
        return use.is_at_top_level and use.call.spelling.endswith(").default")
    is_default = use.kind == "entry" and use.name in ("default", "defaultValue")
    holders: Iterable[Use] = (
        use.onward(lambda u: u.kind in ("entry", "member")) if is_default else ()
    )
    return any(u.kind == "argument" and u.call and _SCHEMA.search(u.call.spelling) for u in holders)
