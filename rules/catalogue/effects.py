"""What each kind of row finds in a call."""

import re
from collections.abc import Callable, Iterator

from portlint.api import Call, Found, Text, Undecided, Value

from ..ambient.injection import is_injection_point
from ..env import reads
from ..fs.spelling import parse
from ..fs.writes import may_write, paths_in, write
from ..net.destinations import connections, destinations, is_in_process, listener
from ..net.settings import host_setting
from .arguments import argument, constants, formatted, within
from .rows import Spec, listed

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+]+://")
"""pandas and its like also write to object stores."""


def _variables(call: Call, spec: Spec) -> tuple[list[Text], Value | None]:
    given = argument(call, spec)
    names = [*(given.texts() if given else ()), *map(parse, constants(spec, given))]
    fallback = argument(call, spec.get("fallback", {}), surely=True)
    return [formatted(spec, name) for name in names], fallback


def _env(call: Call, spec: Spec) -> Iterator[Found]:
    names, fallback = _variables(call, spec)
    # An argument that may or may not be None leaves the variable as only one of two sources.
    others = filter(None, (argument(call, each) for each in listed(spec.get("unless"))))
    required = spec.get("required", False) and all(other.is_known for other in others)
    required = required and not call.may_be_missing
    raises = required and fallback is None
    if spec.get("returned") and (fallback is None or fallback.is_none):
        fallback = reads.fallback_after(call) or fallback
    yield from reads.read(names, default=None if raises else fallback, required=required)
    for name in names:
        if spec.get("connects") and name.literal:
            yield from destinations(Text.env(name.literal, name.via))
        elif fallback:
            yield from host_setting(name.pattern, fallback)


def _connects(call: Call, spec: Spec) -> Iterator[Found]:
    given, urls_only = argument(call, spec), spec.get("url", False)
    makers = list(_makers(call)) if "base" in spec else ()
    if all(map(is_in_process, makers or [call])):
        return
    bases = (argument(maker, spec["base"], surely=True) for maker in makers)
    is_relative = any(base and not base.is_none for base in bases)
    for address in _addresses(call, spec):
        if "format" in spec:
            found = [f for text in address.texts() for f in destinations(formatted(spec, text))]
        elif hosts := _settings(address, spec.get("setting")):
            found = [each for host in hosts for each in destinations(host)]
        else:
            found = list(connections(address, urls_only=urls_only))
        kept = (each for each in found if not is_relative or each.rule == "net.literal")
        yield from (each._replace(contact="connects") for each in kept)
    for host in constants(spec, given):
        yield Found("hosts", "net.dynamic" if host == "*" else "net.literal", host)


def _makers(method: Call) -> Iterator[Call]:
    """The calls that made the client, also when `getattr` chose its method."""
    for maker in method.receiver.calls():
        yield from _makers(maker) if maker.name.endswith(".__getattr__") else [maker]


def _addresses(call: Call, spec: Spec) -> Iterator[Value]:
    """An argument may be one address or a list, each a text, a pair or a mapping."""
    whole = argument(call, {key: spec[key] for key in spec.keys() & {"position", "keyword"}})
    for option in whole.options() if whole else ():
        first = option.get(0)
        is_list = first is not None and ("index" not in spec or first.is_sequence)
        for member in option.flattened().options() if is_list else [option]:
            if address := member if member.is_text else within(member, spec):
                yield from (each.get(0) or each for each in address.flattened().options())


def _settings(address: Value, name: str | None) -> list[Text]:
    """The `db` of `user=app host=db`."""
    if name is None:
        return []
    pattern = re.compile(rf"(?:^|[\s;]){re.escape(name)}\s*=\s*'?([^\s;']+)", re.IGNORECASE)
    return [t.cut(*m.span(1)) for t in address.texts() for m in pattern.finditer(t.skeleton)]


def _listens(call: Call, spec: Spec) -> Iterator[Found]:
    given = argument(call, spec)
    yield from listener(given) if given else ()
    yield from (Found("hosts", "net.port", port) for port in constants(spec, given))


def _paths(call: Call, spec: Spec) -> list[Text]:
    given = argument(call, spec, surely="position" not in spec)
    paths = [*(paths_in(given.flattened()) if given else ()), *map(parse, constants(spec, given))]
    return [formatted(spec, path) for path in paths]


def _writes(call: Call, spec: Spec) -> Iterator[Found | Undecided]:
    mode = None
    if "mode" in spec:
        mode = argument(call, spec["mode"])
        if mode and _is_only_passed_on(call, spec["mode"], mode):
            yield Undecided([mode])
            mode = None
        if not (may_write(mode) if mode else spec["mode"].get("default", "r") != "r"):
            return
    extension = spec.get("extension", "")
    paths = (
        path if path.skeleton.endswith((extension, "\0")) else Text.join([path, extension])
        for path in _paths(call, spec)
        if not _REMOTE.match(path.skeleton)
    )
    yield from write(paths, spec.get("shape", "file"), mode)


def _is_only_passed_on(call: Call, spec: Spec, mode: Value) -> bool:
    """`super().__init__(*args, **kwargs)` is no sign that anyone gives a mode."""
    is_spread = mode.is_unknown and argument(call, spec, surely=True) is None
    return is_spread and call.spelling.endswith("__init__")


def ambient(kind: str, spec: Spec, name: str, injected: bool) -> Found:
    rule = (
        "random.call"
        if kind == "random"
        else "clock.monotonic"
        if spec.get("monotonic")
        else "clock.now"
    )
    return Found(kind, rule, name, injected=injected)


def _ambient(kind: str) -> Callable[[Call, Spec], Iterator[Found]]:
    def find(call: Call, spec: Spec) -> Iterator[Found]:
        if not call.callee.handed_in:
            yield ambient(kind, spec, call.name or call.spelling, is_injection_point(call))

    return find


FINDERS: dict[str, Callable[[Call, Spec], Iterator[Found | Undecided]]] = {
    "env": _env,
    "connects": _connects,
    "listens": _listens,
    "writes": _writes,
    "clock": _ambient("clock"),
    "random": _ambient("random"),
}


def result(call: Call, effect: str, spec: Spec) -> list[Text | Value | None]:
    if effect == "env":
        return reads.values(*_variables(call, spec), spec.get("required", False))
    if "object" in spec:
        return [call.outside(spec["object"])]
    return [path._replace(is_path=spec.get("path", False)) for path in _paths(call, spec)]
