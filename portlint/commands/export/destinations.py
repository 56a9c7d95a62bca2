"""The hosts that a program reaches once its variables have their values."""

import re

from portlint.commands.confine.needs import Needs, is_replaced
from portlint.commands.confine.paths import sqlite_path
from portlint.commands.export.caveats import describe
from portlint.commands.export.target import Target
from portlint.contract import GRAMMARS
from portlint.model.errors import PortlintError

_HOST = re.compile(r"[a-z0-9_*-]+(?:\.[a-z0-9_*-]+)*|[0-9a-f.]*:[0-9a-f:.]+")


def destinations(needs: Needs, target: Target) -> tuple[list[str], list[str]]:
    """The hosts, and a phrase for each reason to think that there are more."""
    hosts, gaps = set[str](), []
    for host in needs.hosts:
        if is_replaced(host, target.values):
            replacers = {name for names in host.fallbacks for name in names} & target.values.keys()
            hosts.update(*(_hosts_in(name, target.values[name]) for name in replacers))
        elif name := _in_ascii(host.name):
            hosts.add(name)
        else:
            gaps.append(f"`{host.name}` is not a host name")
    for unknown in needs.unknown("hosts"):
        if unknown.variable is not None and unknown.variable in target.values:
            hosts.update(_hosts_in(unknown.variable, target.values[unknown.variable]))
        else:
            advice = f"--set {unknown.variable}=HOST" if unknown.variable else "an `assume` comment"
            gaps.append(f"{describe(unknown)}: name it with {advice}")
    gaps += [f"`{file}` could not be read" for file in needs.unread]
    return sorted(hosts), gaps


def is_loopback(host: str) -> bool:
    return "localhost" in GRAMMARS["hosts"].exact_entries(host)


def _hosts_in(variable: str, value: str) -> list[str]:
    """The hosts of a URL or of `a:1,b:2`. An empty value says that the variable is not set."""
    if sqlite_path(value):
        return []
    after_login = value.partition("?")[0].rpartition("@")[2]
    names = [_in_ascii(GRAMMARS["hosts"].clean(each)) for each in after_login.split(",") if each]
    if None in names:  # the value is not shown: it may be a password in the wrong place
        raise PortlintError(f"--set {variable}: expected a host, a URL, or a list of them")
    return [name for name in names if name]


def _in_ascii(host: str) -> str | None:
    try:
        name = host.encode("idna").decode()
    except UnicodeError:
        return None
    return name if _HOST.fullmatch(name) and not GRAMMARS["hosts"].is_vague(name) else None
