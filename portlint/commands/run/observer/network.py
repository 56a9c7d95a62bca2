"""Records look-ups, connections and datagrams, and refuses those that portlint tells it to."""

import errno
import ipaddress
import os
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from portlint.commands.run.observer import dns, nscd
from portlint.commands.run.observer.caller import Caller
from portlint.commands.run.observer.files import Files
from portlint.commands.run.observer.names import Names
from portlint.commands.run.observer.records import Contact, Process
from portlint.commands.run.observer.seccomp import Call, Listener
from portlint.commands.run.probe.places import THIS_MACHINE, variables_pointing_to

_MESSAGE = struct.Struct("=QI4xQ40x")
"""A `struct mmsghdr`: its address, that address's size, and its list of buffers."""
_LONGEST_ADDRESS, _LONGEST_MESSAGE, _MOST_MESSAGES = 128, 4096, 1024
_MOST_KEPT = 256
_SYSTEMD_RESOLVER = "/run/systemd/resolve/io.systemd.Resolve"
_FLAGS = os.O_CLOEXEC | os.O_NONBLOCK

Peer = tuple[str, int]


class Network:
    def __init__(self, listener: Listener, files: Files, judge: Callable[[Contact], bool]) -> None:
        """`judge` records a contact, and says whether to refuse it."""
        self._listener, self._files, self._judge = listener, files, judge
        self._names = Names()
        self._kept: dict[str, socket.socket] = {}
        """Our copies of the UDP sockets that may be a resolver's, by their names in /proc."""
        self._resolvers: set[int] = set()
        """The processes that have asked a name server themselves."""
        self._own_ports: set[int] = set()
        """Those on which the command listens."""
        self._listening: list[tuple[Caller, int]] = []
        """The sockets whose port is not known yet."""
        self._aimed: dict[int, tuple[int, str, Contact]] = {}
        """For each thread, the UDP socket that it has just connected, its name, and to what."""
        self.handlers: dict[str, Callable[[Call, Caller], int | None]] = {
            "socket": self._make_socket,
            "bind": self._bind,
            "listen": lambda call, caller: self._listening.append((caller, call.arguments[0])),
            "connect": self._connect,
            "getsockname": lambda call, caller: None,
            **dict.fromkeys(("sendto", "sendmsg", "sendmmsg"), self._send),
            **dict.fromkeys(("recvfrom", "recvmsg"), self._receive),
        }

    def settle(self, thread: int, following: Call | None = None) -> None:
        """Judges the UDP socket that a thread has connected, now that its next call is known.

        Connecting one sends nothing. With `getsockname` it is how to learn one's own address.
        """
        if thread not in self._aimed:
            return
        descriptor, name, contact = self._aimed.pop(thread)
        is_question = (
            following and following.name == "getsockname" and following.arguments[0] == descriptor
        )
        with suppress(OSError):
            if name in self._kept:
                self._kept[name].getpeername()  # fails if the connection did
            if not is_question:
                self._judge(contact)
        self._release(name)

    def finish(self) -> None:
        for thread in list(self._aimed):
            self.settle(thread)

    def _make_socket(self, call: Call, caller: Caller) -> None:
        """We make each UDP socket for the caller, and keep a copy to read DNS answers from.

        pidfd_getfd(2) would give us a copy of the caller's own, but Docker forbids it.
        """
        family, kind, protocol = (each & 0xFFFFFFFF for each in call.arguments[:3])
        is_udp = kind & ~_FLAGS == socket.SOCK_DGRAM and protocol in (0, socket.IPPROTO_UDP)
        if is_udp and family in (socket.AF_INET, socket.AF_INET6) and caller.shares("ns/net"):
            made = socket.socket(family, kind)
            self._listener.hand_over(call, made.fileno(), kind & os.O_CLOEXEC)
            self._kept[os.readlink(f"/proc/self/fd/{made.fileno()}")] = made
            if len(self._kept) > _MOST_KEPT:
                self._release(next(iter(self._kept)))

    def _release(self, name: str) -> None:
        """Our copy would keep the socket's port in use after the caller closed it."""
        if kept := self._kept.pop(name, None):
            kept.close()

    def _bind(self, call: Call, caller: Caller) -> None:
        peer = _peer(caller, *call.arguments[1:3])
        if isinstance(peer, str):
            self._files.record(caller, peer, "name")
        elif peer[1]:
            self._own_ports.add(peer[1])
            # To find a free port, a program binds port 0, closes the socket, and binds what it got.
            holders = [
                name for name, kept in self._kept.items() if kept.getsockname()[1] == peer[1]
            ]
            for name in (*holders, caller.opened(call.arguments[0])):
                self._release(name)

    def _connect(self, call: Call, caller: Caller) -> int | None:
        descriptor, peer = call.arguments[0], _peer(caller, *call.arguments[1:3])
        if peer in nscd.SOCKETS:
            return self._stand_in_for_nscd(call, caller)
        if peer == _SYSTEMD_RESOLVER:
            return errno.ENOENT  # glibc then asks the same resolver by DNS, which we can read
        if isinstance(peer, str) or self._is_name_server(caller, peer):
            return None
        contact = self._contact(caller, peer)
        if not caller.protocol(descriptor).startswith("UDP"):
            return errno.EACCES if self._judge(contact) else None
        name = caller.opened(descriptor)
        self._aimed[caller.thread] = descriptor, name, contact._replace(is_refused=False)
        return None

    def _send(self, call: Call, caller: Caller) -> int | None:
        descriptor, start, size, _, address, address_size = call.arguments
        if call.name == "sendto":
            return self._send_one(caller, descriptor, (address, address_size), (start, size))
        count = min(size, _MOST_MESSAGES) if call.name == "sendmmsg" else 1
        headers = caller.read(start, count * _MESSAGE.size).ljust(count * _MESSAGE.size, b"\0")
        for address, address_size, buffers in _MESSAGE.iter_unpack(headers):
            first = struct.unpack("=QQ", caller.read(buffers, 16)) if buffers else (0, 0)
            if error := self._send_one(caller, descriptor, (address, address_size), first):
                return error
        return None

    def _send_one(
        self, caller: Caller, descriptor: int, to: tuple[int, int], content: tuple[int, int]
    ) -> int | None:
        peer = _peer(caller, *to) if to[0] else ""
        if not isinstance(peer, str) and not self._is_name_server(caller, peer):
            self._release(caller.opened(descriptor))
            return errno.EACCES if self._judge(self._contact(caller, peer)) else None
        if caller.opened(descriptor) in self._kept:  # the question may never be answered
            self._overhear(caller, caller.read(content[0], min(content[1], _LONGEST_MESSAGE)))
        return None

    def _receive(self, call: Call, caller: Caller) -> None:
        if kept := self._kept.get(caller.opened(call.arguments[0])):
            # A resolver waits for its answer with poll(2), so the answer is there by now.
            message, sender = kept.recvfrom(_LONGEST_MESSAGE, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            if sender[1] == dns.PORT:
                self._overhear(caller, message)

    def _is_name_server(self, caller: Caller, peer: Peer) -> bool:
        if peer[1] == dns.PORT:
            self._resolvers.add(caller.process().lineage[0])
        return peer[1] == dns.PORT

    def _overhear(self, caller: Caller, message: bytes) -> None:
        if parsed := dns.parse(message):
            self._resolved(caller.process(), caller.variables(), *parsed, is_searched=True)

    def _stand_in_for_nscd(self, call: Call, caller: Caller) -> int | None:
        descriptor = call.arguments[0]
        # musl asks nscd only about users, on a blocking socket, and takes no answer for an error.
        if caller.is_blocking(descriptor) or not all(map(caller.shares, ("ns/net", "root/etc"))):
            return None
        resolved = partial(self._resolved, caller.process(), caller.variables())
        ours, theirs = socket.socketpair()
        threading.Thread(target=nscd.serve, args=(ours, resolved), daemon=True).start()
        with theirs:
            theirs.setblocking(False)
            self._listener.hand_over(call, theirs.fileno(), os.O_CLOEXEC, descriptor)
        return 0

    def _resolved(
        self,
        process: Process,
        variables: dict[str, str],
        name: str,
        addresses: list[str],
        is_searched: bool = False,
    ) -> None:
        name = name.lower().rstrip(".")
        names = self._names.before_search(name) if is_searched else (name,)
        self._names.learn(process, names, addresses)
        if THIS_MACHINE.isdisjoint(names):  # servers look up the address that they will bind
            self._judge(Contact(process, names, "", 0, variables_pointing_to(names, 0, variables)))

    def _contact(self, caller: Caller, peer: Peer) -> Contact:
        (address, port), process = peer, caller.process()
        names = self._names.of(process, address)
        is_local = address in THIS_MACHINE or ipaddress.ip_address(address).is_loopback
        is_lost = not (names or is_local) and process.lineage[0] in self._resolvers
        names = names or (address,)
        sources = variables_pointing_to(names, port, caller.variables())
        is_own = is_local and self._is_own_port(port)
        # A script may be waiting for its own server to start, and expects ECONNREFUSED until then.
        is_closed = (
            THIS_MACHINE.issuperset(names)
            and not is_own
            and port not in caller.listening().values()
        )
        may_refuse = not (is_own or is_closed or is_lost)
        return Contact(process, names, address, port, sources, is_own, is_lost, may_refuse)

    def _is_own_port(self, port: int) -> bool:
        while self._listening:
            caller, descriptor = self._listening.pop()
            with suppress(OSError, KeyError):  # it has been closed since
                self._own_ports.add(caller.listening()[caller.opened(descriptor)])
        return port in self._own_ports


def _peer(caller: Caller, address: int, size: int) -> Peer | str:
    """An address and a port, or a Unix socket's path. Empty for any other family."""
    raw = caller.read(address, min(size, _LONGEST_ADDRESS)).ljust(_LONGEST_ADDRESS, b"\0")
    family, port = struct.unpack_from("=H", raw)[0], int.from_bytes(raw[2:4])
    if family == socket.AF_INET:
        return str(ipaddress.IPv4Address(raw[4:8])), port
    if family == socket.AF_INET6:
        long = ipaddress.IPv6Address(raw[8:24])
        return str(long.ipv4_mapped or long), port
    return os.fsdecode(raw[2:].partition(b"\0")[0]) if family == socket.AF_UNIX else ""
