"""What each kind of row finds in a call."""

import re
from collections.abc import Callable, Iterator

from portlint.api import Call, Found, Text, Undecided, Value

from ..ambient.injection import is_injection_point
from ..ambient.providers import wrapper_of
from ..env import families, reads
from ..env.declared import cast_by
from ..fs.spelling import parse
from ..fs.writes import may_write, paths_in, write
from ..net.destinations import connections, destinations, is_in_process, listener
from ..net.listeners import addresses
from ..net.settings import host_setting
from ..programs import named, programs_in
from .arguments import Arguments, applies, argument, constants, formatted, within
from .rows import Effects, Spec, listed

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+]+://")
"""pandas and its like also write to object stores."""
_SERVICE = r"([\w-]+?)(?:_v\d\w*)?(?![\w-])"
"""A service's name, without an API version such as the `_v1` of `vision_v1`."""


def find(call: Arguments, effects: Effects) -> Iterator[Found | Undecided]:
    for effect, spec in effects:
        if effect in FINDERS and (deciders := applies(call, spec)) is not None:
            for found in FINDERS[effect](call, spec):
                yield found._replace(because=[*found.because, *deciders])


def _variables(call: Arguments, spec: Spec) -> tuple[list[Text], Value | None]:
    given = argument(call, spec)
    names = [*(given.texts() if given else ()), *map(parse, constants(spec, given))]
    fallback = argument(call, spec.get("fallback", {}), surely=True)
    return [formatted(spec, name) for name in names], fallback


def _env(call: Arguments, spec: Spec) -> Iterator[Found]:
    names, fallback = _variables(call, spec)
    # An argument that may or may not be None leaves the variable as only one of two sources.
    others = filter(None, (argument(call, each) for each in listed(spec.get("unless"))))
    required = spec.get("required", False) and all(other.is_known for other in others)
    required = required and not (isinstance(call, Call) and call.may_be_missing)
    raises = required and fallback is None
    if spec.get("returned") and isinstance(call, Call) and (fallback is None or fallback.is_none):
        fallback = reads.fallback_after(call) or fallback
    cast = cast_by(call, None) if isinstance(call, Call) and "cast" in call.keywords else None
    default = None if raises else fallback
    yield from reads.read(names, default=default, required=required, declared=cast)
    for name in names:
        if spec.get("connects") and name.literal:
            yield from map(_contacted, destinations(Text.env(name.literal, name.via)))
        elif fallback:
            yield from host_setting(name.pattern, fallback)


def _family(call: Arguments, spec: Spec) -> Iterator[Found]:
    return families.looked_at(*spec["value"])


def _connects(call: Arguments, spec: Spec) -> Iterator[Found]:
    makers = list(_makers(call)) if "base" in spec and isinstance(call, Call) else []
    if isinstance(call, Call) and all(map(is_in_process, makers or [call])):
        return
    bases = (argument(maker, spec["base"], surely=True) for maker in makers)
    is_relative = any(base and not base.is_none for base in bases)
    for found in (each for address in _addresses(call, spec) for each in _hosts(address, spec)):
        if not is_relative or found.rule == "net.literal":
            yield _contacted(found)
    # `**options` may well hold no address, and then a service's own endpoint is what is reached.
    for host in constants(spec, argument(call, spec, surely="default" in spec)):
        yield _contacted(Found("hosts", "net.dynamic" if host == "*" else "net.literal", host))


def _hosts(address: Value, spec: Spec) -> Iterator[Found]:
    texts = [text for name in listed(spec.get("setting")) for text in _settings(address, name)]
    if "format" in spec or "strip" in spec:
        prefix = spec.get("strip", "")
        bare = (t.cut(len(prefix)) if t.skeleton.startswith(prefix) else t for t in address.texts())
        texts = [formatted(spec, text) for text in bare]
    elif not texts:
        return connections(address, urls_only=spec.get("url", False))
    return (found for text in texts for found in destinations(text))


def _contacted(host: Found) -> Found:
    return host._replace(contact="connects")


def _makers(method: Call) -> Iterator[Call]:
    """The calls that made the client, also when `getattr` chose its method."""
    for maker in method.receiver.calls():
        yield from _makers(maker) if maker.name.endswith(".__getattr__") else [maker]


def _addresses(call: Arguments, spec: Spec) -> Iterator[Value]:
    """An argument may be one address or a list, each a text, a pair or a mapping."""
    whole = argument(call, {key: spec[key] for key in spec.keys() & {"position", "keyword"}})
    for option in whole.options() if whole else ():
        first = option.get(0)
        is_list = first is not None and ("index" not in spec or first.is_sequence)
        for member in option.flattened().options() if is_list else [option]:
            if address := member if member.is_text else within(member, spec):
                yield from (each.get(0) or each for each in address.flattened().options())


def _settings(address: Value, name: str) -> list[Text]:
    """The `db` of `user=app host=db`, and of `postgresql:///app?host=db`."""
    pattern = re.compile(rf"(?:^|[\s;?&]){re.escape(name)}\s*=\s*'?([^\s;&']+)", re.IGNORECASE)
    return [t.cut(*m.span(1)) for t in address.texts() for m in pattern.finditer(t.skeleton)]


def _cloud(call: Arguments, spec: Spec) -> Iterator[Found]:
    given = argument(call, spec)
    names = [*(given.texts() if given else ()), *map(Text.of, constants(spec, given))]
    if "after" in spec and isinstance(call, Call):
        pattern = re.escape(spec["after"]) + _SERVICE
        names += (Text.of(each.lower()) for each in re.findall(pattern, call.name))
    for name in names:
        yield Found("cloud", "cloud.service", formatted(spec, name).pattern, [name], reach=3)


def _listens(call: Arguments, spec: Spec) -> Iterator[Found]:
    given = argument(call, spec)
    yield from listener(given) if given else ()
    yield from (Found("hosts", "net.port", port) for port in constants(spec, given))


def _binds(call: Arguments, spec: Spec) -> Iterator[Found]:
    return addresses(argument(call, spec), spec.get("default", "*"))


def _runs(call: Arguments, spec: Spec) -> Iterator[Found | Undecided]:
    given, is_sought = argument(call, spec), spec.get("sought", False)
    yield from programs_in(given, is_sought=is_sought) if given else ()
    yield from (named(each, is_sought=is_sought) for each in constants(spec, given))


def _paths(call: Arguments, spec: Spec) -> list[Text]:
    given = argument(call, spec, surely="position" not in spec)
    paths = [*(paths_in(given.flattened()) if given else ()), *map(parse, constants(spec, given))]
    return [formatted(spec, path) for path in paths]


def _writes(call: Arguments, spec: Spec) -> Iterator[Found | Undecided]:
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
    by, renamed = call.name if isinstance(call, Call) else "", spec.get("renamed")
    is_rotated = renamed is True or bool(renamed and applies(call, {"when": renamed}) is not None)
    yield from write(paths, spec.get("shape", "file"), mode, by=by, is_rotated=is_rotated)


def _is_only_passed_on(call: Arguments, spec: Spec, mode: Value) -> bool:
    """`super().__init__(*args, **kwargs)` is no sign that anyone gives a mode."""
    is_spread = mode.is_unknown and argument(call, spec, surely=True) is None
    return is_spread and isinstance(call, Call) and call.spelling.endswith("__init__")


def ambient(kind: str, spec: Spec, name: str, injected: bool) -> Found:
    rule = (
        "random.call"
        if kind == "random"
        else "clock.monotonic"
        if spec.get("monotonic")
        else "clock.now"
    )
    return Found(kind, rule, name, injected=injected)


def _ambient(kind: str) -> Callable[[Arguments, Spec], Iterator[Found]]:
    def finder(call: Arguments, spec: Spec) -> Iterator[Found]:
        if isinstance(call, Call) and not call.callee.handed_in:
            found = ambient(kind, spec, call.name or call.spelling, is_injection_point(call))
            yield found._replace(default=wrapper_of(kind, call))

    return finder


FINDERS: dict[str, Callable[[Arguments, Spec], Iterator[Found | Undecided]]] = {
    "env": _env,
    "family": _family,
    "connects": _connects,
    "cloud": _cloud,
    "listens": _listens,
    "binds": _binds,
    "runs": _runs,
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
