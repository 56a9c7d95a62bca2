"""Picks out of a call what a row points at."""

from portlint.api import Call, Text, Value

from ..fs.spelling import parse
from .rows import Spec, listed


def argument(call: Call, spec: Spec, *, surely: bool = False) -> Value | None:
    """By `position` or `keyword`; then inside it, by `key` or `index`."""
    if "position" not in spec and "keyword" not in spec:
        return None
    value = call.argument(spec.get("position"), *listed(spec.get("keyword")), surely=surely)
    if value is not None and "key" in spec:
        inside = next(filter(None, map(value.get, listed(spec["key"]))), None)
        is_opaque = not (
            value.is_mapping or value.is_text or value.is_number or value.is_first_party
        )
        return inside or (value if is_opaque and not surely else None)
    if value is not None and "index" in spec and value.is_sequence:
        return value.get(spec["index"])
    return value


def applies(call: Call, spec: Spec) -> list[Value] | None:
    """None if the row's conditions fail; else the arguments that decided it."""
    deciders = []
    for condition in listed(spec.get("unless")):
        if given := argument(call, condition, surely=True):
            absent = [option for option in given.options() if option.is_none]
            if not absent:
                return None
            deciders += absent
    if condition := spec.get("when"):
        given = argument(call, condition, surely=True)
        if given is None:
            return None
        if "is" in condition and not any(
            e in condition["is"] for e in given.constants() + given.names()
        ):
            return None
        deciders.append(given)
    return deciders


def constants(spec: Spec, given: Value | None) -> list[str]:
    """The row's own `value`, or its `default` if the argument may have been left out."""
    is_missing = given is None or given.may_be_none
    return listed(spec.get("value") or (spec.get("default") if is_missing else None))


def formatted(spec: Spec, text: Text) -> Text:
    """`format` puts the argument where `{}` stands."""
    if "format" not in spec:
        return text
    before, _, after = spec["format"].partition("{}")
    return Text.join([parse(before), text, parse(after)])
