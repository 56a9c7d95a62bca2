"""Turns what a start-up does into findings."""

import re
from collections.abc import Iterator

from portlint.contract import GRAMMARS
from portlint.deployment.startup.events import Read
from portlint.deployment.startup.programs import Effect
from portlint.model.records import Finding, Step

_RULE = "deploy.undeclared"
_DEVICE = re.compile(r"/(?:dev|proc|sys)(?:/|$)")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/")
_VARIABLE = re.compile(r"\$\{\w+\}")
_VARIABLE_HOST = re.compile(r"(?:\w+://(?:[^/]*@)?)?(\$\{\w+\})(?:[:/?$].*)?")


def of_read(read: Read) -> Finding:
    default = "*" if read.has_default else None
    return Finding(read.site, "env", _RULE, read.name, (), read.required, default)


def of_effect(effect: Effect) -> Iterator[Finding]:
    """A host or path that is not known is reported as it is in code, under the same rule."""
    trace = (Step(effect.site, effect.note),) if effect.note else ()
    found = Finding(effect.site, effect.kind, _RULE, "", trace, shape=effect.shape)
    found = found._replace(traits=effect.traits)
    if effect.kind == "hosts":
        yield from _connection(found, effect.value)
    elif socket := _SOCKET.match(effect.value):  # bash opens a connection for such a path.
        yield from _connection(found._replace(kind="hosts"), socket[1])
    elif not _DEVICE.match(path := GRAMMARS["writes"].clean(effect.value)):
        if path.startswith("*") or GRAMMARS["writes"].is_vague(path):
            yield found._replace(rule="fs.dynamic", value=path if path[:1] == "*" else "*")
        else:
            yield found._replace(value=path)


def is_known(finding: Finding) -> bool:
    return finding.rule == _RULE


def is_loopback(finding: Finding) -> bool:
    names = GRAMMARS["hosts"].exact_entries(finding.value)
    return finding.kind == "hosts" and not {"localhost", "0.0.0.0"}.isdisjoint(names)


def _connection(found: Finding, address: str) -> Iterator[Finding]:
    found, grammar = found._replace(contact="connects"), GRAMMARS["hosts"]
    host = grammar.clean(_VARIABLE.sub("*", address))
    if variable := _VARIABLE_HOST.fullmatch(address):
        yield found._replace(rule="net.dynamic", value=variable[1])
    elif re.fullmatch(r"[\w.:*-]+", host) and not grammar.is_vague(host):
        yield found._replace(value=host)
    elif not address.startswith(("/", "file:", "unix:")):  # These are on the same machine.
        yield found._replace(rule="net.dynamic", value="*")
