"""Bare hosts in connection settings, which a library reads rather than the code."""

import re
from collections.abc import Iterator

from portlint.api import Found, Mapping, Value, on_mapping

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
        yield from (found._replace(contact="connects") for found in named_connections(value))


@on_mapping("HOST", "host", "hostname", "bootstrap.servers")
def connection_settings(mapping: Mapping) -> Iterator[Found]:
    """A mapping that has a login or a database beside its host, whichever library it is for."""
    settings = mapping.value
    keys = {literal.lower() for key, _ in settings.entries() for literal in key.literals()}
    is_connection = bool(keys & _CONNECTION_KEYS) or "DATABASES" in mapping.holder
    is_connection = is_connection and not _holds_captions(settings)
    for key in ("bootstrap.servers", *(("HOST", "host", "hostname") if is_connection else ())):
        if host := settings.get(key):
            find = named_connections if key in ("host", "hostname") else connections
            yield from (found._replace(contact="connects") for found in find(host))
