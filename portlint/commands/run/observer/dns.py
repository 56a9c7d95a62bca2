"""Reads the name and the addresses in a DNS message. See RFC 1035, section 4."""

import ipaddress
import struct

PORT = 53
_ADDRESS_TYPES = 1, 28
_HEADER = 12
_POINTER = 0xC0


def parse(message: bytes) -> tuple[str, list[str]] | None:
    """The name that is asked for, and any answers. None unless it asks for an address."""
    try:
        questions, answers = struct.unpack_from("!HH", message, 4)
        name, at = _name(message, _HEADER)
        if questions != 1 or struct.unpack_from("!H", message, at)[0] not in _ADDRESS_TYPES:
            return None
        at += 4
        addresses = []
        for _ in range(answers):
            at = _name(message, at)[1]
            kind, size = struct.unpack_from("!H6xH", message, at)
            at += 10 + size
            if kind in _ADDRESS_TYPES:  # the others are aliases on the way to these
                addresses.append(str(ipaddress.ip_address(message[at - size : at])))
    except (struct.error, IndexError, ValueError):
        return None
    return name, addresses


def _name(message: bytes, at: int) -> tuple[str, int]:
    """The name and its end. Only an answer's name is shortened by a pointer, and it is not used."""
    labels = []
    while 0 < (size := message[at]) < _POINTER:
        labels.append(message[at + 1 : at + 1 + size].decode("latin-1"))
        at += 1 + size
    return ".".join(labels), at + (2 if size else 1)
