"""The hosts that a program reaches once its variables have their values."""

import re
from collections import defaultdict

from portlint.commands.confine.needs import Needs, is_replaced
from portlint.commands.confine.paths import sqlite_path
from portlint.commands.export.caveats import describe
from portlint.commands.export.target import Target
from portlint.contract import GRAMMARS
from portlint.model.errors import PortlintError

_HOST = re.compile(r"[a-z0-9_*-]+(?:\.[a-z0-9_*-]+)*|[0-9a-f.]*:[0-9a-f:.]+")
_PORT = re.compile(r"(?:[^:]*|\[.*\]):(\d{1,5})")
WEB_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}


def destinations(needs: Needs, target: Target) -> tuple[dict[str, set[int]], list[str]]:
    """The hosts with their ports, where 0 is any, and each reason to think that there are more."""
    hosts: defaultdict[str, set[int]] = defaultdict(set)
    variables, gaps = set[str](), []
    for host in needs.hosts:
        if is_replaced(host, target.values):
            variables |= {name for names in host.fallbacks for name in names} & {*target.values}
        elif name := _in_ascii(host.name):
            hosts[name] |= host.ports
        else:
            gaps.append(f"`{host.name}` is not a host name")
    for unknown in needs.unknown("hosts"):
        if unknown.variable is not None and unknown.variable in target.values:
            variables.add(unknown.variable)
        elif unknown.variable:
            gaps.append(f"{describe(unknown)}: give --set {unknown.variable}=HOST, or --env-file")
        else:
            gaps.append(f"{describe(unknown)}: name it with an `assume` comment")
    for variable in sorted(variables):
        if (peers := peers_in(target.values[variable])) is None:
            # The value is not shown: it may be a password in the wrong place.
            raise PortlintError(f"--set {variable}: expected a host, a URL, or a list of them")
        for name, port in peers:
            hosts[name].add(port)
    gaps += [f"`{file}` could not be read" for file in needs.unread]
    return dict(sorted(hosts.items())), gaps


def is_loopback(host: str) -> bool:
    return "localhost" in GRAMMARS["hosts"].exact_entries(host)


def peers_in(value: str) -> list[tuple[str, int]] | None:
    """The hosts and ports of a URL or of `a:1,b:2`, or None if it is neither."""
    if sqlite_path(value):
        return []
    scheme = value.partition("://")[0].lower() if "://" in value else ""
    after_login = value.partition("?")[0].rpartition("@")[2]
    peers = []
    for each in filter(None, after_login.split(",")):
        if not (name := _in_ascii(GRAMMARS["hosts"].clean(each))):
            return None
        port = _PORT.fullmatch(each.rpartition("://")[2].partition("/")[0].strip())
        if scheme.endswith("+srv"):  # DNS names the real servers, under the same domain.
            peers.append((f"*.{name.partition('.')[2] if name.count('.') > 1 else name}", 0))
        else:
            peers.append((name, int(port[1]) if port else WEB_PORTS.get(scheme, 0)))
    return peers


def _in_ascii(host: str) -> str | None:
    try:
        name = host.encode("idna").decode()
    except UnicodeError:
        return None
    return name if _HOST.fullmatch(name) and not GRAMMARS["hosts"].is_vague(name) else None
