"""A script that starts Deno with the contract's permissions."""

import re
import shlex

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Alarm, Caveat, Export, blind_spots, describe
from portlint.commands.export.destinations import destinations, is_loopback
from portlint.commands.export.launcher import script, writable_paths
from portlint.commands.export.target import Target

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_EVERY_INTERFACE = ("0.0.0.0", "[::]")
_NAME_OR_PREFIX = re.compile(r"[\w.-]+\*?", re.ASCII)


def render(needs: Needs, target: Target) -> Export:
    notes: list[Caveat] = []
    paths = writable_paths(needs, target, notes)
    command = [
        "deno run --no-prompt --allow-read --allow-sys",
        *_flag("--allow-env", _variables(needs, notes)),
        *_flag("--allow-net", _hosts(needs, target, notes)),
        *(["--allow-write"] if paths is None else (p.argument("--allow-write=") for p in paths)),
    ]
    notes.append(
        "The contract does not cover reads, child processes or native code. Reads are allowed; "
        "add --allow-run or --allow-ffi if you need the others."
    )
    return script("deno", [*notes, *blind_spots(needs, "env", "hosts", "writes")], command)


def _flag(name: str, allowed: list[str] | None) -> list[str]:
    """None allows everything. Deno refuses an empty list."""
    if allowed is None:
        return [name]
    return [f"{name}={shlex.quote(','.join(dict.fromkeys(allowed)))}"] if allowed else []


def _variables(needs: Needs, notes: list[Caveat]) -> list[str] | None:
    # Deno throws on any name that is not listed, even one that a library can do without.
    names = [*(each.name for each in needs.variables), *needs.families]
    gaps = [describe(each) for each in needs.unknown("env")]
    gaps += [f"Deno cannot match `{name}`" for name in names if not _NAME_OR_PREFIX.fullmatch(name)]
    notes += [Alarm("NOT LIMITED", f"every variable is readable, as {gap}.") for gap in gaps]
    ambient = [e.value for e in needs.contract.ambient_env if _NAME_OR_PREFIX.fullmatch(e.value)]
    return None if gaps else [*names, *ambient]


def _hosts(needs: Needs, target: Target, notes: list[Caveat]) -> list[str] | None:
    hosts, gaps = destinations(needs, target)
    allowed: list[str] = []
    widenings = []
    for host in hosts:
        if is_loopback(host):
            allowed += [*_LOOPBACK, *([] if "*" in host else [_bracketed(host)])]
        elif "*" not in host:
            allowed.append(_bracketed(host))
        elif domain := re.fullmatch(r".*\*[^.]*\.([^*]*\.[a-z][^*.]*)", host):
            allowed.append(f"*.{domain[1]}")
            widenings.append(f"Widened: `{host}` to `{domain[1]}` and every name under it.")
        else:
            gaps.append(f"Deno cannot match `{host}`")
    if needs.listens:
        allowed += [*_EVERY_INTERFACE, *_LOOPBACK]
        widenings.append("Added: this machine's own addresses, since the program seems to listen.")
    else:
        widenings.append("If the program listens, add its address to --allow-net.")
    notes += [Alarm("NOT LIMITED", f"every host is reachable, as {gap}.") for gap in gaps]
    notes += [] if gaps else [*widenings, *target.assumptions]
    return None if gaps else allowed


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
