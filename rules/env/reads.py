"""What every way of reading a variable has in common."""

from collections.abc import Iterable, Iterator

from portlint.api import Call, Found, Site, Text, Value

from .declared import Declared

WALKED_KEY = "a key of the environment"
"""Marks a name that came from walking the environment, which is reported as the walk."""


def read(
    names: Iterable[Text],
    *,
    default: Value | None = None,
    required: bool = False,
    at: Site | None = None,
    declared: Declared | None = None,
) -> Iterator[Found]:
    for name in names:
        if name.skeleton and not any(piece.text == WALKED_KEY for piece in name.pieces):
            rule = "env.dynamic" if name.literal is None else "env.static"
            fallback = describe(default)
            is_required = required and default is None
            found = Found("env", rule, name.pattern, [name], at, is_required, fallback)
            found = declared.onto(found) if declared else found
            is_spelled = at or declared or name.via or any(each.origin for each in name.pieces)
            is_implicit = name.literal and not is_spelled
            yield found._replace(traits=("implicit",)) if is_implicit else found


def describe(default: Value | None) -> str | None:
    if default is None or default.is_none:
        return None
    patterns = {text.pattern for text in default.texts()}
    return patterns.pop() if len(patterns) == 1 else "*"


def fallback_after(call: Call) -> Value | None:
    """The `8000` in `os.getenv("PORT") or 8000`."""
    return next((use.other for use in call.uses() if use.kind == "defaulted"), None)


def values(
    names: Iterable[Text], default: Value | None, required: bool
) -> list[Text | Value | None]:
    """What the read evaluates to."""
    found = [Text.env(n.literal, n.via) if n.literal else Text.unknown(n.via) for n in names]
    return [*found] if required and default is None else [*found, default]


def prefixed(prefixes: Value | None, names: Iterable[Text]) -> list[Text]:
    starts = (prefixes.texts() if prefixes else []) or [Text.of("")]
    return [Text.join([start, name]) for name in names for start in starts]
