"""URLs in string literals: reported by default, dropped on evidence."""

import re
from collections.abc import Iterator

from portlint.api import Found, Literal, Undecided, on_text

from ..fs.writes import sqlite_url
from . import evidence
from .addresses import hosts_in, name_of, named_host, urls_in


@on_text("://")
def url_literal(literal: Literal) -> Iterator[Found | Undecided]:
    site = literal.site
    for text in literal.texts():
        for url in urls_in(text):
            if not any(p.origin and p.origin.site == site for p in url.separator.pieces):
                continue
            if re.match(r"(?:\w+\+)?sqlite|spatialite", url.scheme) and url.start == 0:
                if not evidence.is_never_used_as_an_address(literal):
                    yield from sqlite_url(text)
                continue
            for host in hosts_in(url.authority) if url.is_network else ():
                name = name_of(host)
                rule = evidence.rule_for(literal, text, url) if name else None
                if name == "*":
                    yield from [Undecided([host])] if rule == "net.literal" else []
                elif name and rule:
                    yield named_host(host, name, rule)
