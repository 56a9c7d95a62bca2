"""Picks out of a call what a row points at."""

from fnmatch import fnmatchcase
from typing import Protocol

from portlint.api import Text, Value

from ..fs.spelling import parse
from .rows import Spec, listed


class Arguments(Protocol):
    """A call; or a setting, whose value is at position 0 and whose neighbours are keywords."""

    def argument(
        self, position: int | None, *keywords: str, surely: bool = False
    ) -> Value | None: ...


def argument(call: Arguments, spec: Spec, *, surely: bool = False) -> Value | None:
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


def applies(call: Arguments, spec: Spec) -> list[Value] | None:
    """None if the row's conditions fail; else the arguments that decided it."""
    deciders = []
    for condition in listed(spec.get("unless")):
        if given := argument(call, condition, surely=not condition.get("unpacked")):
            others = [option for option in given.options() if not _meets(option, condition)]
            if not (others or _may_lack_key(call, condition)):
                return None
            deciders += others
    for condition in listed(spec.get("when")):
        given = argument(call, condition, surely=True)
        if given is None:
            return None
        is_choosy = "is" in condition or "may_be" in condition
        if is_choosy and not any(_meets(each, condition) for each in given.flattened().options()):
            return None
        deciders.append(given)
    return deciders


def _may_lack_key(call: Arguments, condition: Spec) -> bool:
    """Whether the argument may be one of several mappings, of which only some have the key."""
    whole = argument(call, {name: part for name, part in condition.items() if name != "key"})
    mappings = [each for each in whole.options() if each.is_mapping] if whole else []
    return any(within(each, condition, surely=True) is None for each in mappings)


def _meets(option: Value, condition: Spec) -> bool:
    wanted = condition.get("is", condition.get("may_be"))
    if wanted is None:
        return not option.is_none
    names = [*option.names(), *(cls.name for cls in option.classes())]
    if "may_be" in condition and not (option.is_known or names):
        return True
    if any(each in wanted for each in (*option.constants(), *names)):
        return True
    patterns = [each for each in wanted if isinstance(each, str) and "*" in each]
    spellings = [*names, *(text.pattern for text in option.texts())] if patterns else []
    return any(fnmatchcase(each, pattern) for each in spellings for pattern in patterns)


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
