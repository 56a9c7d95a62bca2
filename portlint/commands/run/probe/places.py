"""Relates paths and hosts to variables. The probe and the observer share this."""

from __future__ import annotations

import os

from .stack import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

_OWN_NAME = os.uname().nodename.lower() if hasattr(os, "uname") else ""
THIS_MACHINE = frozenset(("", "0.0.0.0", "::", "::1", "127.0.0.1", "localhost", _OWN_NAME))

_OWN_ADDRESS = {"LISTEN", "BIND"}
"""A variable so named says where the program listens, and not what it connects to."""
_SEPARATORS = str.maketrans(dict.fromkeys("/@,;=?#\"'", " "))
_STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/pts/", "/dev/fd/", "/proc/self/fd/")
# Bytecode, multiprocessing's sockets and memory, and npm's records. Each program does without.
_RUNTIMES_OWN = (
    *("/__pycache__", "/pymp-", "/dev/shm/pym", "/node-compile-cache"),
    *("/.npm/_logs", "/.npm/_update-notifier"),
)


def is_housekeeping(path: str) -> bool:
    """Whether a write to this path needs no entry."""
    is_runtimes = path.endswith("/.npm") or any(part in path for part in _RUNTIMES_OWN)
    return is_runtimes or path.startswith(_STREAMS)


def variables_above(
    path: str, here: str, variables: Mapping[str, str]
) -> tuple[tuple[str, str], ...]:
    """Each variable that names the path or a folder above it, with the rest of the path."""
    found = []
    for name, value in variables.items():
        root = os.path.normpath(os.path.join(here, value))
        if value and root != "/" and within(path, root):
            found.append((name, path[len(root) :]))
    return tuple(found)


def variables_pointing_to(
    hosts: Collection[str], port: int, variables: Mapping[str, str]
) -> tuple[str, ...]:
    """A value that gives a port points to that port alone. Those, and then URLs, come first."""
    ranks = {}
    for variable, value in variables.items():
        if "://" not in value and not _OWN_ADDRESS.isdisjoint(variable.upper().split("_")):
            continue
        for word in value.lower().translate(_SEPARATORS).split():
            name, _, number = word.rpartition(":")
            if name.strip("[]") in hosts and (not port or number == str(port)):
                ranks[variable] = 0
            elif word.strip("[]") in hosts:
                ranks.setdefault(variable, 1 if "://" in value else 2)
    return tuple(sorted(ranks, key=lambda variable: (ranks[variable], variable)))
