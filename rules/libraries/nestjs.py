"""NestJS: what its modules provide for a token, and what `ConfigService` gives for a key."""

from collections.abc import Iterable, Iterator

from portlint.api import Attribute, Call, Found, Text, Value, attribute_of, on_call, result_of

from ..env import node_schemas, reads

_CONFIG = "npm:@nestjs/config"
_NAMESPACE = f"{_CONFIG}.registerAs"
_GETTERS = [f"{_CONFIG}.ConfigService().{method}" for method in ("get", "getOrThrow")]


@result_of("npm:@nestjs/common.Inject")
def provided(call: Call) -> list[Value] | None:
    token = call.argument(0)
    if token is None:
        return None
    found = [settings for _, settings in _namespaces(token)]
    for provider in _providers(call, _identities(token)):
        factory = provider.get("useFactory")
        value = factory.called() if factory else provider.get("useValue")
        if value is None:  # A class, which the annotation names as well.
            return None
        found.append(value)
    return found or None


def _providers(call: Call, token: set[object]) -> list[Value]:
    """A module that a call makes knows its options only where it is imported."""

    def among(lists: Iterable[Value | None]) -> list[Value]:
        listed = (provider for each in lists if each for provider in each.flattened().options())
        return [p for p in listed if (own := p.get("provide")) and _identities(own) & token]

    if not token:
        return []
    imported = (each.value.flattened().get("providers") for each in call.project.keyed("imports"))
    return among(imported) or among(each.value for each in call.project.keyed("providers"))


def _identities(token: Value) -> set[object]:
    symbols = (each.site for each in token.calls() if each.name.startswith("Symbol"))
    return {*token.literals(), *symbols}


@attribute_of(f"{_NAMESPACE}().KEY")
def namespace_token(attribute: Attribute) -> list[Value]:
    return [attribute.base]


def _namespaces(factory: Value) -> Iterator[tuple[str, Value]]:
    for call in factory.calls():
        if call.name == _NAMESPACE and len(call.positional) == 2:
            yield from (
                (name, call.positional[1].called()) for name in call.positional[0].literals()
            )


@on_call(f"{_CONFIG}.ConfigModule.forRoot")
def validated(call: Call) -> Iterator[Found]:
    options = call.argument(0)
    schema = options and options.get("validationSchema")
    yield from node_schemas.variables_in(schema) if schema else ()


@on_call(*_GETTERS)
def setting(call: Call) -> Iterator[Found]:
    yield from reads.read(
        _variables(call), default=_default(call), required=call.name.endswith("Throw")
    )


@result_of(*_GETTERS)
def setting_value(call: Call) -> list[Text | Value | None] | None:
    key, default = call.argument(0), _default(call)
    found = [value for path in (key.literals() if key else ()) for value in _loaded(call, path)]
    if names := _variables(call):
        schemas = (each.value for each in call.project.keyed("validationSchema"))
        declared = (node_schemas.default_in(s, name.pattern) for s in schemas for name in names)
        fallback = next(filter(None, declared), default)
        return [*found, *reads.values(names, fallback, call.name.endswith("Throw"))]
    return [*found, *filter(None, [default])] if found else None


def _variables(call: Call) -> list[Text]:
    """A key in capitals is a variable; others name parts of the project's own configuration."""
    key = call.argument(0)
    return [name for name in (key.texts() if key else ()) if name.skeleton.isupper()]


def _default(call: Call) -> Value | None:
    default = call.argument(1, surely=True)
    return None if default and default.is_mapping else default


def _loaded(call: Call, path: str) -> Iterator[Value]:
    """What the factories that are given to `ConfigModule` hold under a dotted key."""
    factories = [e.value for e in call.project.keyed("load") if e.holder.endswith("forRoot")]
    factories += (f for each in call.project.method_calls("forFeature") for f in each.positional)
    for factory in (option for each in factories for option in each.flattened().options()):
        named = [(name, [settings]) for name, settings in _namespaces(factory)]
        held = call.mapping(named) if named else factory.called() if factory.definitions() else None
        for key in path.split("."):
            held = held and held.get(key)
        yield from filter(None, [held])
