"""Records the hosts that are looked up or connected to, and the ports that are bound."""

from __future__ import annotations

import os

from . import journal, stack
from .patching import after_import, in_place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SEPARATORS = str.maketrans(dict.fromkeys("/@,;=?#\"'", " "))
_THIS_MACHINE = ("", "0.0.0.0", "::", "::1", "127.0.0.1", "localhost", os.uname().nodename.lower())

_DNS = 53
_DATAGRAMS = 2

_names: dict[str, str] = {}
"""The name that each address was resolved from."""


def watch() -> None:
    after_import("socket", _patch)


def _patch(socket: Any) -> None:
    def follow(owner: Any, name: str, observe: Callable[..., None]) -> None:
        original, note = getattr(owner, name), journal.guarded(observe)

        def followed(*arguments: Any, **keywords: Any) -> Any:
            try:
                result = original(*arguments, **keywords)
            except socket.gaierror:
                if owner is socket.socket and name != "bind":
                    # A name that does not resolve fails before the audit event is raised.
                    journal.guarded(_connected)(arguments[0], arguments[-1])
                raise
            note(result, *(arguments or [keywords.get("host")]))
            return result

        setattr(owner, name, in_place_of(original, followed))
        followed.__module__ = "socket"

    follow(socket, "getaddrinfo", lambda rows, host, *_: _resolved(host, [r[4][0] for r in rows]))
    follow(socket, "gethostbyname", lambda address, host: _resolved(host, [address]))
    follow(socket.socket, "bind", lambda _, bound, address: _bound(bound.getsockname()))
    for method in ("connect", "connect_ex", "sendto"):
        follow(socket.socket, method, lambda *_: None)


def _text(host: object) -> str:
    return os.fsdecode(host).lower() if isinstance(host, (str, bytes)) else ""


def _resolved(host: object, addresses: list[str]) -> None:
    _names.update(dict.fromkeys(addresses, _text(host)))


def _bound(address: Any) -> None:
    if isinstance(address, tuple) and isinstance(address[1], int):
        journal.write("bound", stack.origin(stack.caller()), address[1])


def _looked_up(host: object, port: Any = None, *_: object) -> None:
    number = int(port) if isinstance(port, (int, str)) and f"{port:}".isdecimal() else 0
    # Servers look up the address that they are about to bind.
    if _text(host) and (number or _text(host) not in _THIS_MACHINE):
        _record(_text(host), number, is_look_up=True)


def _connected(socket: Any, address: Any) -> None:
    frame = stack.caller()
    if socket.type == _DATAGRAMS and frame and "getsockname" in frame.f_code.co_names:
        return  # the usual way to learn this machine's address, which sends nothing
    if isinstance(address, tuple) and len(address) > 1 and isinstance(address[1], int):
        host = _text(address[0])
        if isinstance(address[0], (str, bytes)):
            _record(_names.get(host) or host or "localhost", int(address[1]))


def _record(host: str, port: int, is_look_up: bool = False) -> None:
    if port == _DNS:
        return  # a resolver written in Python, asking this machine's name server
    variables = journal.environment().items()
    sources = tuple(name for name, value in variables if _points_to(value, host, port))
    journal.write("hosts", stack.origin(stack.caller()), host, port, sources, is_look_up)


def _points_to(value: str, host: str, port: int) -> bool:
    """A value that gives a port points to that port alone."""
    for word in value.lower().translate(_SEPARATORS).split():
        name, _, number = word.rpartition(":")
        if word.strip("[]") == host:
            return True
        if name.strip("[]") == host and (not port or number == str(port)):
            return True
    return False


HANDLERS: dict[str, Callable[..., None]] = {
    "socket.getaddrinfo": _looked_up,
    "socket.gethostbyname": _looked_up,
    "socket.connect": _connected,
    "socket.sendto": _connected,
    "socket.sendmsg": _connected,
}
