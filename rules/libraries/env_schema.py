"""env-schema and `@fastify/env`: each property of a JSON schema is a variable."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call, on_method

from ..env import reads
from ..env.declared import of_properties
from ..net.settings import host_setting

_PACKAGES = ("@fastify/env", "fastify-env")
_PLUGINS = tuple(f"npm:{name}" for name in _PACKAGES)


@on_call("npm:env-schema", "npm:env-schema.envSchema")
def checked(call: Call) -> Iterator[Found]:
    return _variables(call.argument(0))


@on_method("register", packages=_PACKAGES, given=(2,))
def registered(call: Call) -> Iterator[Found]:
    plugin = call.argument(0)
    if plugin and any(name.startswith(_PLUGINS) for name in plugin.names()):
        yield from _variables(call.argument(1))


def _variables(options: Value | None) -> Iterator[Found]:
    switch = options and options.get("env")
    if switch and switch.is_known and not any(switch.constants()):
        return
    schema = options and options.get("schema")
    properties = schema and schema.get("properties")
    if not (schema and properties and properties.is_mapping):
        yield from reads.read([Text.unknown()])
        return
    listed = schema.get("required")
    required = listed.elements().literals() if listed else []
    for key, rule in properties.entries():
        default = rule.get("default")
        for name in key.texts():
            origin = next((piece.origin for piece in name.pieces if piece.origin), None)
            yield from reads.read(
                [name],
                default=default,
                required=name.literal in required,
                at=origin and origin.site,
                declared=of_properties(rule, "type", "enum", "description"),
            )
            yield from host_setting(name.pattern, default) if default else ()
