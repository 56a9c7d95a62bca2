"""Picks out of a call what a row points at."""

from portlint.api import Call, Text, Value

from ..fs.spelling import parse
from .rows import Spec, listed


def argument(call: Call, spec: Spec, *, surely: bool = False) -> Value | None:
    """By `position` or `keyword`; then inside it, by `key` or `index`."""
    if "position" not in spec and "keyword" not in spec:
        return None
    value = call.argument(spec.get("position"), *listed(spec.get("keyword")), surely=surely)
    return None if value is None else within(value, spec, surely=surely)


def within(value: Value, spec: Spec, *, surely: bool = False) -> Value | None:
    if "key" in spec:
        inside = next(filter(None, (_under(value, key) for key in listed(spec["key"]))), None)
        is_opaque = not (
            value.is_mapping or value.is_text or value.is_number or value.is_first_party
        )
        return inside or (value if is_opaque and not surely else None)
    if "index" in spec and value.is_sequence:
        return value.get(spec["index"])
    return value


def _under(mapping: Value, key: str) -> Value | None:
    """`socket.host` is that key, or else `host` inside `socket`."""
    outer, dot, inner = key.partition(".")
    found = mapping.get(key)
    holder = mapping.get(outer) if dot and found is None else None
    return _under(holder, inner) if holder else found


def applies(call: Call, spec: Spec) -> list[Value] | None:
    """None if the row's conditions fail; else the arguments that decided it."""
    deciders = []
    for condition in listed(spec.get("unless")):
        if given := argument(call, condition, surely=True):
            others = [option for option in given.options() if not _meets(option, condition)]
            if not others:
                return None
            deciders += others
    if condition := spec.get("when"):
        given = argument(call, condition, surely=True)
        if given is None:
            return None
        if "is" in condition and not any(_meets(option, condition) for option in given.options()):
            return None
        deciders.append(given)
    return deciders


def _meets(option: Value, condition: Spec) -> bool:
    if "is" not in condition:
        return not option.is_none
    return any(each in condition["is"] for each in (*option.constants(), *option.names()))


def constants(spec: Spec, given: Value | None) -> list[str]:
    """The row's own `value`, or what stands in for an argument that is missing or None."""
    if given is None:
        return listed(spec.get("value") or spec.get("omitted") or spec.get("default"))
    return listed(spec.get("value") or (spec.get("default") if given.may_be_none else None))


def formatted(spec: Spec, text: Text) -> Text:
    """`format` puts the argument where `{}` stands."""
    if "format" not in spec:
        return text
    before, _, after = spec["format"].partition("{}")
    return Text.join([parse(before), text, parse(after)])
