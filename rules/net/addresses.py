"""Finds URLs and hosts in partly known text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from portlint.api import HOLE, Found, Text

DATA_SUFFIXES = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg")

Contact = Literal["connects", "link", "unknown"]

_NETWORK_SCHEMES = frozenset(
    """amqp amqps bolt cassandra clickhouse clickhousedb coap cockroachdb couchbase couchdb db2
    elasticsearch es etcd ftp ftps git grpc grpcs hdfs hive http https imap imaps influxdb irc ircs
    kafka ldap ldaps mariadb memcache memcached mongodb mqtt mqtts mssql mysql nats neo4j nfs nntp
    opensearch oracle pgsql pop3 postgis postgres postgresql presto psql pulsar pyamqp pymemcache
    redis rediss redshift rsync rtmp rtmps rtsp scp sentinel sftp sip smb smtp smtps snowflake socks
    socks4 socks4a socks5 socks5h spark sqlserver ssh ssl stomp svn syslog tcp telnet thrift tls
    trino udp valkey valkeys vertica ws wss xmpp""".split()  # noqa: SIM905
)
_NO_NEXT_URL = r"(?![,;][\w+]{1,20}://)"
_ODD_LOGIN = (
    r"[\w.%+-]*:(?![\d\0]*(?:[/?#,]|$)|[{$%<])[^\s@]*@|[\w%+-]*:\d+/[^\s@/]+@(?=[\w-]+[./:])"
)
"""A password may hold `/` or `?`. It is one if it cannot be a port, or the name has no dot."""
_URL = re.compile(
    r"(?P<scheme>[A-Za-z\0][\w+.\0-]{0,40}|%s|\{\w*\})://"
    rf"(?:{_ODD_LOGIN})?(?:[^\s/@?]*@)*"
    rf"(?P<authority>(?:<\w[\w -]*>|{_NO_NEXT_URL}[^\s/?#\"'`<>\\;|&])*)"
    rf"(?P<rest>(?:{_NO_NEXT_URL}[^\s\"'`<>])*)"
)
_PLACEHOLDER = re.compile(r"\$?\{[^}]{0,200}\}+|%(?:\(\w+\))?[sd]|\$\w+|<[^>]{0,200}>|\0")
_HOST = re.compile(r"[\w*](?:[\w*.-]*[\w*])?|[0-9a-f.]*:[0-9a-f.]*:[0-9a-f:.]*")
_LOOKS_COMPLETE = re.compile(r"(?:localhost|.*\.[a-z]{2,}|(?:\d+\.){3}\d+)\*")
_LISTENS_ANYWHERE = ("0.0.0.0", "::")
_NOT_HOSTS = ("http", "https", "true", "false", "yes", "no", "on", "off", "none", "null")
_WEB_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
_ONE_ADDRESS = re.compile(r"[\w.\0-]*[\w-](?::(\d{1,5}))?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Url(NamedTuple):
    start: int
    end: int
    scheme: str
    separator: Text
    """The `://`, whose origin is the literal that makes this a URL."""
    authority: Text

    @property
    def is_network(self) -> bool:
        parts = set(self.scheme.split("+"))
        if parts & {"unix", "socket"}:
            return False
        authority = self.authority.skeleton
        is_open = bool(_PLACEHOLDER.fullmatch(self.scheme) or HOLE in self.scheme)
        return bool(parts & _NETWORK_SCHEMES or re.search(r":\d+$", authority)) or is_open

    @property
    def port(self) -> int:
        """0 if it is not sure."""
        address = _ONE_ADDRESS.fullmatch(self.authority.skeleton)
        return int(address[1] or _WEB_PORTS.get(self.scheme, 0)) if address else 0


def urls_in(text: Text) -> Iterator[Url]:
    for match in _URL.finditer(text.skeleton):
        separator = text.cut(match.end("scheme"), match.end("scheme") + 3)
        authority = text.cut(*match.span("authority"))
        if match["authority"].endswith(":") and match["rest"].startswith("//"):
            authority = Text.of("")  # A whole URL was joined to a base, which no run does.
        yield Url(*match.span(), match["scheme"].lower(), separator, authority)


def hosts_in(authority: Text) -> Iterator[Text]:
    """Each host of `a:1,b:2`, without its port."""
    for match in re.finditer(r"[^,\s]+", authority.skeleton):
        start, address = match.start(), match[0]
        if address.startswith("[") and "]" in address:
            yield authority.cut(start + 1, start + address.index("]"))
        elif address.count(":") > 1 and HOLE not in address and _HOST.fullmatch(address.lower()):
            yield authority.cut(*match.span())
        else:
            port = _PLACEHOLDER.sub(lambda found: "*" * len(found[0]), address).find(":")
            yield authority.cut(start, match.end() if port < 0 else start + port)


def name_of(host: Text) -> str | None:
    """The host as a contract spells it; `*` if nothing is known; None if it is no host."""
    name = re.sub(r"\*+", "*", _PLACEHOLDER.sub("*", host.skeleton)).lower().rstrip(".)")
    if _LOOKS_COMPLETE.fullmatch(name):  # What follows is a path or a port.
        name = name[:-1]
    if (
        not _HOST.fullmatch(name)
        or name in (*_LISTENS_ANYWHERE, *_NOT_HOSTS)
        or _NUMBER.fullmatch(name)
    ):
        return None
    return name if any(map(str.isalnum, name)) else "*"


def named_host(host: Text, name: str, contact: Contact, rule: str = "net.literal") -> Found:
    """A host is reported on its literal's line, unless a caller completes it."""
    pieces = host.filled
    # Of `f"{REGION}.example.org"`, the literal with the dots.
    written = sorted((p for p in pieces if p.origin), key=lambda piece: "." not in piece.text)
    origin = written[0].origin if written else None
    if origin and origin.file.endswith(DATA_SUFFIXES):  # The file's own line has a finding too.
        origin = None
    is_whole = pieces[0].kind == "literal" and pieces[0].text.lower() == name
    because = [] if is_whole and origin else [host]
    at = origin.site if origin else None
    # A caller who passes only an unknown leaves it where its known part was written.
    known = Text(tuple(piece for piece in host.pieces if piece.kind != "unknown"))
    anchor = known if because else None
    return Found("hosts", rule, name, because, at, reach=2, anchor=anchor, contact=contact)
