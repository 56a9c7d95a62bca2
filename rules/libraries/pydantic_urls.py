"""pydantic's URL types, which put a URL together from its parts."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call, result_of

from ..net.destinations import named_connections

_DATABASES = ("Postgres", "Cockroach", "MySQL", "MariaDB", "ClickHouse", "Snowflake", "Mongo")
_TYPES = (
    *(f"{kind}Dsn" for kind in (*_DATABASES, "Redis", "Amqp", "Kafka", "Nats")),
    *(f"{kind}Url" for kind in ("Any", "AnyHttp", "Http", "AnyWebsocket", "Websocket", "Ftp")),
)
_BUILDERS = (
    *(f"pydantic{module}.{name}.build" for module in ("", ".networks", ".v1") for name in _TYPES),
    *("pydantic_core.Url.build", "pydantic_core.MultiHostUrl.build"),
)


@on_call(*_BUILDERS)
def named_hosts(call: Call) -> Iterator[Found]:
    """As with a URL in a string, the host counts even if no connection is in sight."""
    for host in _hosts(call):
        yield from (found._replace(contact="unknown") for found in named_connections(host))


@result_of(*_BUILDERS)
def built(call: Call) -> list[Text] | None:
    """It stays an object where a method is called on it, since a text has no such methods."""
    return None if any(use.kind == "receiver" for use in call.uses()) else _urls(call) or None


@result_of(*(f"{builder}().unicode_string" for builder in _BUILDERS))
def spelled(call: Call) -> list[Text] | None:
    return [url for builder in call.receiver.calls() for url in _urls(builder)] or None


def _hosts(call: Call) -> list[Value]:
    several = call.argument(None, "hosts", surely=True)
    host = several.elements().get("host") if several else call.argument(None, "host")
    return [each for each in host.options() if not each.is_none] if host else []


def _urls(call: Call) -> list[Text]:
    """The login, the port and the query are left out, since none changes the host."""
    scheme, path = call.argument(None, "scheme"), call.argument(None, "path", surely=True)
    paths = path.texts() if path else []
    rest = paths[0] if len(paths) == 1 else Text.unknown() if paths else ""
    return [
        Text.join([start, "://", text, "/", rest])
        for start in (scheme.texts() if scheme else ())
        for host in _hosts(call)
        for text in host.texts()
    ]
