"""Records the line behind each look-up, connection and bound port."""

from __future__ import annotations

import os

from . import journal, places, stack
from .patching import after_import, in_place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_DNS = 53
_DATAGRAMS = 2


def watch() -> None:
    after_import("socket", _patch)


def _patch(socket: Any) -> None:
    def follow(name: str) -> None:
        original = getattr(socket.socket, name)

        def followed(self: Any, *arguments: Any) -> Any:
            try:
                result = original(self, *arguments)
            except socket.gaierror:
                if name != "bind":
                    # A name that does not resolve fails before the audit event is raised.
                    journal.guarded(_connected)(self, arguments[-1])
                raise
            if name == "bind":
                journal.guarded(_bound)(self)
            return result

        setattr(socket.socket, name, in_place_of(original, followed))
        followed.__module__ = "socket"

    for method in ("bind", "connect", "connect_ex", "sendto"):
        follow(method)


def _text(host: object) -> str:
    return os.fsdecode(host).lower() if isinstance(host, (str, bytes)) else ""


def _bound(socket: Any) -> None:
    address = socket.getsockname()
    if isinstance(address, tuple) and isinstance(address[1], int):
        journal.write("bound", stack.origin(stack.caller()), address[1])


def _looked_up(host: object, port: Any = None, *_: object) -> None:
    number = int(port) if isinstance(port, (int, str)) and f"{port:}".isdecimal() else 0
    # Servers look up the address that they are about to bind.
    if _text(host) and (number or _text(host) not in places.THIS_MACHINE):
        _record(_text(host), number, is_look_up=True)


def _connected(socket: Any, address: Any) -> None:
    frame = stack.caller()
    if socket.type == _DATAGRAMS and frame and "getsockname" in frame.f_code.co_names:
        return  # the usual way to learn this machine's address, which sends nothing
    is_internet = isinstance(address, tuple) and len(address) > 1 and isinstance(address[1], int)
    if is_internet and isinstance(address[0], (str, bytes)):
        _record(_text(address[0]) or "localhost", int(address[1]))


def _record(host: str, port: int, is_look_up: bool = False) -> None:
    if port != _DNS:  # a resolver written in Python, asking this machine's name server
        sources = places.variables_pointing_to([host], port, journal.environment())
        journal.write("hosts", stack.origin(stack.caller()), host, port, sources, is_look_up)


HANDLERS: dict[str, Callable[..., None]] = {
    "socket.getaddrinfo": _looked_up,
    "socket.gethostbyname": _looked_up,
    "socket.connect": _connected,
    "socket.sendto": _connected,
    "socket.sendmsg": _connected,
}
