"""Turns a package's findings into the hosts, variables and paths that its users are told of."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from portlint.commands.check.inspected import Effects
from portlint.contract import DYNAMIC, entry_for
from portlint.contract.usage import cause_of
from portlint.judge.settle import settle
from portlint.model.records import Finding
from portlint.project.settings import AMBIENT_ENV


def effects_of(findings: Iterable[Finding], package: str) -> Iterator[tuple[str, str]]:
    for finding in map(settle, findings):
        rule, value = finding.rule, finding.value
        if rule == "net.literal" and value.endswith((".test", ".invalid")):
            continue
        if rule in ("net.literal", "net.dynamic") and finding.contact == "connects":
            yield "hosts", value if rule == "net.literal" or value.startswith("${") else "*"
        elif rule == "net.literal" and finding.contact == "unknown":
            yield "possible-hosts", value
        elif rule == "env.static" and not any(fnmatchcase(value, each) for each in AMBIENT_ENV):
            yield "env", value
        elif rule in ("env.library", "env.dynamic") and any(map(str.isalnum, value)):
            yield "families", value
        elif rule == "env.dynamic" and cause_of(finding) == "lost":
            yield "env", "*"
        elif rule == "fs.write":
            # The package's own folder is wherever it was installed.
            is_own = value.startswith(f"./{package.partition('.')[0]}/")
            entry = entry_for(finding)
            yield "writes", "*" if is_own or entry in (DYNAMIC, "./*") else entry
        elif rule == "fs.dynamic" and cause_of(finding) != "input":
            yield "writes", "*"


def as_possible(effects: Effects) -> Effects:
    """Of code that may never be loaded, only what adds no variable or mount to a deployment."""
    kept = {each for each in effects if each[0] in ("families", "possible-hosts")}
    for host in (value for key, value in effects if key == "hosts"):
        kept.add(("hosts", "*"))
        if host != "*" and not host.startswith("${"):
            kept.add(("possible-hosts", host))
    return frozenset(kept)


def without_noise(effects: Effects) -> Effects:
    """A URL in code that never connects is no host.

    Unsound, to avoid noise: beside a known host, an unknown destination is taken to be that host.
    """
    hosts = {value for key, value in effects if key == "hosts"}
    possible = {value for key, value in effects if key == "possible-hosts"}
    dropped = {("possible-hosts", each) for each in (possible & hosts if hosts else possible)}
    if (hosts | possible) - {"*", "localhost"}:
        dropped.add(("hosts", "*"))
    writes = {value for key, value in effects if key == "writes"}
    for folder in (each for each in writes if each.endswith("/")):
        inside = (each for each in writes - {folder} if f"{each}/".startswith(folder))
        dropped.update(("writes", each) for each in inside)
    return effects - dropped
