"""django-environ, environs and starlette, whose reader is an object with a prefix."""

from collections.abc import Iterator
from typing import NamedTuple

from portlint.api import Call, Found, Text, Value, on_call, result_of

from ..env import reads
from ..env.declared import UNTOLD, Declared, cast_by, of_type, type_named
from ..net.destinations import destinations


class _Request(NamedTuple):
    names: list[Text]
    default: Value | None
    required: bool = True


_DJANGO = ("environ.Env()", "environ.FileAwareEnv()")
_DJANGO_CAST_FIRST = ("get_value", "list", "tuple", "dict")
_DJANGO_DEFAULT_FIRST = ("str", "bytes", "bool", "int", "float", "json", "url", "path")
_DJANGO_URLS = {
    f"{service}{suffix}": f"{'DATABASE' if service == 'db' else service.upper()}_URL"
    for service in ("db", "cache", "email", "search", "channels")
    for suffix in ("", "_url")
}
_DJANGO_METHODS = (*_DJANGO_CAST_FIRST, *_DJANGO_DEFAULT_FIRST, *_DJANGO_URLS, "__contains__")

_ENVIRONS = ("environs.Env()", "environs.FileAwareEnv()", "environs.env")
_ENVIRONS_METHODS = """int bool str float decimal list dict json datetime date time timedelta path
log_level uuid url enum dj_db_url dj_email_url dj_cache_url""".split()  # noqa: SIM905

_STARLETTE = "starlette.config.Config()"

_GETTERS = (
    *_DJANGO,
    *(f"{reader}.{method}" for reader in _DJANGO for method in _DJANGO_METHODS),
    *_ENVIRONS,
    *(f"{reader}.{method}" for reader in _ENVIRONS for method in _ENVIRONS_METHODS),
    _STARLETTE,
    f"{_STARLETTE}.get",
)


@on_call(*_GETTERS)
def getter(call: Call) -> Iterator[Found]:
    names, default, required = _request(call)
    if "FileAwareEnv" in call.name:
        required = False  # Either of the two names will do.
        yield from reads.read(Text.join([name, "_FILE"]) for name in names)
    if default and call.name.startswith(_DJANGO):
        # A default of `$OTHER` stands for that variable.
        yield from reads.read(t.cut(1) for t in default.texts() if t.skeleton.startswith("$"))
    yield from reads.read(
        names, default=default, required=required, declared=_declared(call, names)
    )
    if call.name.endswith(("_url", *(f".{method}" for method in _DJANGO_URLS))):
        for name in names:
            yield from destinations(Text.env(name.literal, name.via) if name.literal else name)


@result_of(*_GETTERS)
def gotten(call: Call) -> list[Text | Value | None] | None:
    request = _request(call)
    return reads.values(*request) if request.names else None


@result_of(*(f"{reader}.prefixed" for reader in _ENVIRONS))
def narrowed(call: Call) -> list[Value]:
    more = call.argument(0, "prefix")
    prefixes = reads.prefixed(_environs_prefix(call), more.texts() if more else [])
    return [call.receiver.assigning("prefix", *prefixes)]


def _declared(call: Call, names: list[Text]) -> Declared:
    method = call.name.rpartition(".")[2]
    if call.name.startswith(_STARLETTE):
        return cast_by(call, 1)
    if method not in (*_ENVIRONS_METHODS, *_DJANGO_METHODS) or method == "get_value":
        if not call.name.startswith(_DJANGO):
            return Declared()
        schema = _constructed_with(call, None, names[0].pattern) if len(names) == 1 else None
        cast = call.argument(1, "cast", surely=True) or (schema and (schema.get(0) or schema))
        kind = of_type(cast).type if cast else None
        if cast is None:  # django-environ then casts to the type of the default.
            default = call.argument(2, "default", surely=True)
            kinds = {type(each).__name__ for each in default.constants()} if default else set()
            kind = type_named(kinds.pop()) if len(kinds) == 1 and "str" not in kinds else None
            if kind is None:
                return Declared()
    elif method in ("str", "__contains__"):
        return Declared()
    else:
        kind = "url" if method in _DJANGO_URLS else type_named(method)
    if kind == "bool" and call.name.startswith(_DJANGO):
        return Declared("bool")  # Any text but a true one is false.
    return Declared(kind).strict() if kind else UNTOLD


def _request(call: Call) -> _Request:
    if call.name.startswith(_STARLETTE):
        return _starlette(call)
    if call.name.startswith("environs."):
        name = call.argument(0, "name")
        names = reads.prefixed(_environs_prefix(call), name.texts() if name else [])
        return _Request(names, call.argument(1, "default"))
    return _django(call)


def _constructed_with(call: Call, position: int | None, keyword: str) -> Value | None:
    given = (each.argument(position, keyword, surely=True) for each in call.receiver.calls())
    return next(filter(None, given), None)


def _environs_prefix(call: Call) -> Value | None:
    return call.receiver.assigned("prefix") or _constructed_with(call, None, "prefix")


def _starlette(call: Call) -> _Request:
    source, key = _constructed_with(call, 1, "environ"), call.argument(0, "key")
    if key is None or (source is not None and source.is_mapping):
        return _Request([], None)
    names = reads.prefixed(_constructed_with(call, 2, "env_prefix"), key.texts())
    return _Request(names, call.argument(2, "default"))


def _django(call: Call) -> _Request:
    method = call.name.rpartition(")")[2].removeprefix(".")
    variable = call.argument(0, "var")
    names = variable.texts() if variable else [Text.of(_DJANGO_URLS.get(method, ""))]
    if method == "__contains__":
        return _Request(names, None, required=False)
    names = reads.prefixed(call.receiver.assigned("prefix"), names)
    default = call.argument(2 if method in ("", *_DJANGO_CAST_FIRST) else 1, "default")
    if default and any(name.endswith(".NOTSET") for name in default.names()):
        default = None
    if default is None and len(names) == 1 and names[0].literal:
        schema = _constructed_with(call, None, names[0].literal)
        default = schema.get(1) if schema else None
    return _Request(names, default)
