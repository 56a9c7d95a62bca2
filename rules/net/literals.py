"""URLs in string literals: reported by default, dropped on evidence."""

import re
from collections.abc import Iterable, Iterator

from portlint.api import Call, Found, Literal, Text, Undecided, Use, on_call, on_text

from ..fs.writes import sqlite_url
from . import evidence
from .addresses import hosts_in, name_of, named_host, urls_in
from .destinations import named_connections
from .fate import handovers

_BUILDERS = ("yarl.URL.build", "httpx.URL")

_PRIVATE = re.compile(r"((?:10\.\d+|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.\d+\.[1-9]\d*)(?::\d+)?")
_BARE_HOST = re.compile(r"((?:[a-z][a-z0-9-]*\.){2,}(?:com|org|net|io|internal|local))(?::\d+)?")
_TAKES_AN_ADDRESS = re.compile(
    r"(?i)(?:url|uri|host(?:name)?|endpoint|server|broker|addr(?:ess)?)s?$"
)
_FEW = 4


@on_text("://")
def url_literal(literal: Literal) -> Iterator[Found | Undecided]:
    site, texts = literal.site, literal.texts()
    if all(text.skeleton.endswith("://") for text in texts):
        texts = list(_completed(literal.uses(), 0))
    for text in texts:
        for url in urls_in(text):
            if not any(p.origin and p.origin.site == site for p in url.separator.pieces):
                continue
            if re.match(r"(?:\w+\+)?sqlite|spatialite", url.scheme) and url.start == 0:
                if evidence.may_be_used(literal):
                    yield from sqlite_url(text)
                continue
            for host in hosts_in(url.authority) if url.is_network else ():
                name = name_of(host)
                if name == "*":  # Where it goes is worth asking once a caller names the host.
                    yield from ([] if evidence.is_mention(literal, text) else [Undecided([host])])
                # A table read by an unknown key offers all its values, few of which are hosts.
                elif name and (len(texts) <= _FEW or "." in name or name == "localhost"):
                    verdict = evidence.classify(literal, text, url, name)
                    if verdict:
                        yield named_host(host, name, *verdict)._replace(port=url.port)


@on_text("10.", "172.", "192.168.")
def private_address(literal: Literal) -> Iterator[Found]:
    if (match := _PRIVATE.fullmatch(literal.written)) and literal.once(_is_given_as_an_address):
        yield Found("hosts", "net.literal", match[1], contact="unknown")


@on_text(".com", ".org", ".net", ".io", ".internal", ".local")
def bare_host(literal: Literal) -> Iterator[Found]:
    """With no connection in sight it is only a mention, but an unknown destination may be it."""
    if (match := _BARE_HOST.fullmatch(literal.written)) and evidence.may_be_used(literal):
        is_address = literal.once(_is_given_as_an_address)
        yield Found(
            "hosts", "net.literal" if is_address else "net.mention", match[1], contact="unknown"
        )


def _is_given_as_an_address(literal: Literal) -> bool:
    """Of a library that has no row, a keyword or a key still says that it takes an address."""
    return any(
        _TAKES_AN_ADDRESS.search([step.use.name, *step.keys][-1]) for step in handovers(literal)
    )


def _completed(uses: Iterable[Use], depth: int) -> Iterator[Text]:
    """The texts that a scheme kept in a variable is later joined into."""
    for use in uses if depth < _FEW else ():
        if use.kind == "bound":
            yield from _completed(use.then(), depth + 1)
        elif use.kind == "text" and use.other:
            yield from use.other.texts()


@on_call("urllib.parse.urlunparse", "urllib.parse.urlunsplit", *_BUILDERS)
def assembled_url(call: Call) -> Iterator[Found]:
    host = call.argument(None, "host", "authority", surely=True)
    if call.name.startswith("urllib.") and (parts := call.argument(0)):
        host = parts.get(1)
    for found in named_connections(host) if host else ():
        yield found._replace(contact="unknown")
