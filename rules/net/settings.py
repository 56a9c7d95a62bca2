"""Bare hosts in connection settings, which a library reads rather than the code."""

import re
from collections.abc import Iterator

from portlint.api import Binding, Found, Mapping, Value, on_binding, on_mapping

from .destinations import connections, named_connections

_SERVICE = (
    r"db|database|postgres(?:ql)?|pg|mysql|mariadb|mongo(?:db)?|redis|memcached?|cache|smtp|imap"
    r"|e?mail|broker|rabbit(?:mq)?|amqp|kafka|mqtt|ldap|elastic(?:search)?|statsd|influx(?:db)?"
    r"|clickhouse|cassandra|s?ftp"
)
_HOST_SETTING = rf"(?i:(?:\w+_)?(?:{_SERVICE})_?(?:host|hostname|server))"
_CONNECTION_KEYS = {"user", "username", "password", "passwd", "database", "dbname", "db", "engine"}


def _holds_captions(mapping: Value) -> bool:
    """Each value only repeats its key: `{user: "form.user", host: "Host"}`."""
    return all(
        [each.lower().rpartition(".")[2] for each in value.literals()] == [name.lower()]
        for key, value in mapping.entries()
        for name in key.literals()
    )


def host_setting(name: str, value: Value) -> Iterator[Found]:
    """A setting whose name says that it holds a service's host: `EMAIL_HOST`, `db_host`."""
    if re.fullmatch(_HOST_SETTING, name):
        yield from named_connections(value)


@on_binding("EMAIL_HOST|MAIL_SERVER")
def mail_setting(binding: Binding) -> Iterator[Found]:
    yield from connections(binding.value)


@on_mapping("HOST", "host", "hostname", "MAIL_SERVER", "bootstrap.servers", "LOCATION", "hosts")
def connection_settings(mapping: Mapping) -> Iterator[Found]:
    settings = mapping.value
    keys = {literal.lower() for key, _ in settings.entries() for literal in key.literals()}
    is_connection = bool(keys & _CONNECTION_KEYS) or "DATABASES" in mapping.holder
    is_connection = is_connection and not _holds_captions(settings)
    for key in ("MAIL_SERVER", "bootstrap.servers", *(("HOST",) if is_connection else ())):
        if host := settings.get(key):
            yield from connections(host)
    for key in ("host", "hostname") if is_connection else ():
        if host := settings.get(key):
            yield from named_connections(host)
    backend, location = settings.get("BACKEND"), settings.get("LOCATION")
    if backend and location and re.search("memcache|redis", "".join(backend.literals()), re.I):
        yield from connections(location.flattened())
    is_channel_layer = any((use.kind, use.name) == ("entry", "CONFIG") for use in mapping.uses())
    if is_channel_layer and (hosts := settings.get("hosts")):
        for address in hosts.flattened().options():
            yield from connections(address.get(0) or address)


@on_mapping("address", "mailhost")
def log_handler_settings(mapping: Mapping) -> Iterator[Found]:
    kind = mapping.value.get("class")
    if kind and any(name.endswith("Handler") for name in kind.literals()):
        for address in filter(None, map(mapping.value.get, ("address", "mailhost"))):
            yield from connections(address.get(0) or address)
