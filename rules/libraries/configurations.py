"""django-configurations, which names a variable after the setting that holds it."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call, result_of

from ..env import reads
from ..env.declared import Declared, type_named
from ..net.destinations import destinations

_VALUES = "configurations.values.*"
_URL_VALUES = {
    f"{kind}URLValue": f"{kind.upper()}_URL" for kind in ("Database", "Cache", "Email", "Search")
}


@on_call(_VALUES)
def configurations_value(call: Call) -> Iterator[Found]:
    required = call.argument(None, "environ_required", surely=True)
    is_required = call.name.endswith("SecretValue") or bool(required and any(required.constants()))
    default = None if is_required else call.argument(0, "default", surely=True)
    names = _names(call)
    kind = type_named(call.name.removesuffix("Value"))
    declared = Declared(kind).strict(takes_empty=kind == "bool")
    yield from reads.read(names, default=default, required=is_required, declared=declared)
    for name in names if call.name.rpartition(".")[2] in _URL_VALUES else ():
        yield from destinations(Text.env(name.literal, name.via) if name.literal else name)


@result_of(_VALUES)
def configured(call: Call) -> list[Text | Value | None]:
    default = call.argument(0, "default", surely=True)
    return reads.values(_names(call), default, required=call.name.endswith("SecretValue"))


def _names(call: Call) -> list[Text]:
    environ = call.argument(1, "environ", surely=True)
    if not call.name.endswith("Value") or (environ and environ.constants() == [False]):
        return []
    url_name = _URL_VALUES.get(call.name.rpartition(".")[2])
    given = call.argument(2, "environ_name", surely=True)
    bound = next((use.name for use in call.uses() if use.kind == "bound"), None)
    own = url_name or (bound and bound.upper())
    names = (given.texts() if given else []) or ([Text.of(own)] if own else [])
    prefix = call.argument(3, "environ_prefix", surely=True)
    prefixes = prefix.texts() if prefix else [] if url_name else [Text.of("DJANGO")]
    starts = [
        p if p.skeleton.endswith("_") else Text.join([p, "_"]) for p in prefixes if p.skeleton
    ]
    return [Text.join([start, name]) for name in names for start in starts] if starts else names
