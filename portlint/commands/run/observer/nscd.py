"""Learns the names that glibc looks up, by standing in for its caching daemon, nscd.

A look-up in /etc/hosts makes no system call that holds the name, and several names may share one
address. But glibc first offers each look-up to nscd, over a Unix socket. We take that connection,
look the name up as the process would have, and so know both the name and its addresses.
"""

import socket
import struct
from collections.abc import Callable
from contextlib import suppress

SOCKETS = "/var/run/nscd/socket", "/run/nscd/socket"

_VERSION = 2
_BY_NAME, _BY_ADDRESS, _ADDRESS_INFO = (4, 5), (6, 7), 14
_REQUEST = struct.Struct("=3i")
_LONGEST_KEY = 1024
_HOST_NOT_FOUND = 1


def serve(line: socket.socket, resolved: Callable[[str, list[str]], None]) -> None:
    """Answers one request. Hanging up, as on one about users, has glibc do the work itself."""
    with line, suppress(OSError, struct.error):
        request = line.recv(_REQUEST.size + _LONGEST_KEY)
        kind, name = _REQUEST.unpack_from(request)[1], request[_REQUEST.size :].rstrip(b"\0")
        if kind in (*_BY_NAME, _ADDRESS_INFO):
            canonical, addresses = _look_up(name)
            resolved(name.decode("latin-1"), [address for _, address in addresses])
        if kind == _ADDRESS_INFO:
            line.sendall(_answer(canonical, addresses))
        elif kind in (*_BY_NAME, *_BY_ADDRESS):
            # Half an answer has glibc do this one itself. After none, it would stop asking.
            line.sendall(struct.pack("=8i", _VERSION, 1, 1, 0, socket.AF_INET, 4, 1, 0))


def _look_up(name: bytes) -> tuple[str, list[tuple[int, str]]]:
    try:
        # portlint: allow net.dynamic -- the watched command asks for it
        rows = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM, flags=socket.AI_CANONNAME)
    except OSError:
        return "", []
    return rows[0][3], [(row[0], str(row[4][0]).partition("%")[0]) for row in rows]


def _answer(canonical: str, addresses: list[tuple[int, str]]) -> bytes:
    if not addresses:
        return struct.pack("=6i", _VERSION, 0, 0, 0, 0, _HOST_NOT_FOUND)
    packed = b"".join(socket.inet_pton(*each) for each in addresses)
    name = canonical.encode() + b"\0"
    header = struct.pack("=6i", _VERSION, 1, len(addresses), len(packed), len(name), 0)
    return header + packed + bytes(family for family, _ in addresses) + name
