"""Has the kernel stop at the watched system calls, and passes our answers back to it."""

import ctypes
import errno
import fcntl
import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from portlint.commands.run.observer.syscalls import IO_URING_SETUP, MACHINES, SECCOMP, WATCHED

_OLDEST_KERNEL = 5, 14
"""The first that can answer a call with a new descriptor."""
_PR_SET_NO_NEW_PRIVS = 38
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 1 << 3, 1 << 5
_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
_CONTINUE = _WAKE_ON_THIS_CPU = _AT_THIS_NUMBER = 1
_AS_THE_RESULT = 2

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_ALLOW, _ASK, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_X32_CALLS = 0x40000000
_NOTIFICATION = struct.Struct("=QI4xiI8x6Q")


class Call(NamedTuple):
    id: int
    thread: int
    name: str
    """Empty for a call of another architecture, such as a 32-bit program's."""
    arguments: tuple[int, ...]


class Listener:
    """Making one filters the calling thread, and every thread and process that it starts.

    Raises `OSError` where that cannot be done.
    """

    def __init__(self) -> None:
        system = os.uname()
        if sys.platform != "linux" or system.machine not in MACHINES or sys.maxsize < 2**32:
            raise OSError(0, "that needs 64-bit Linux on x86, Arm or RISC-V")
        if tuple(map(int, re.findall(r"\d+", system.release)[:2])) < _OLDEST_KERNEL:
            raise OSError(0, "that needs Linux 5.14")
        if os.path.realpath("/proc/self") != f"/proc/{os.getpid()}":
            raise OSError(0, "/proc is missing, or belongs to another process namespace")
        self._architecture, column = MACHINES[system.machine]
        self._names = {each.numbers[column]: each.name for each in WATCHED}
        self._descriptor = _install(SECCOMP[column], _program(self._architecture, column))
        with suppress(OSError):  # from Linux 6.6, and only for speed
            fcntl.ioctl(self._descriptor, _SET_FLAGS, _WAKE_ON_THIS_CPU)

    def __iter__(self) -> Iterator[Call]:
        while True:
            buffer = bytearray(_NOTIFICATION.size)
            try:
                fcntl.ioctl(self._descriptor, _RECEIVE, buffer)
            except (FileNotFoundError, InterruptedError):
                continue  # a signal came first, to the caller or to us
            call, thread, number, architecture, *arguments = _NOTIFICATION.unpack(buffer)
            name = self._names.get(number, "") if architecture == self._architecture else ""
            yield Call(call, thread, name, tuple(arguments))

    def answer(self, call: Call, error: int | None) -> None:
        """None lets the call run. A number ends it with that error, or with success if it is 0."""
        answer = struct.pack("=QqiI", call.id, 0, -(error or 0), _CONTINUE * (error is None))
        with suppress(FileNotFoundError):  # the caller is gone, or `hand_over` has answered
            fcntl.ioctl(self._descriptor, _SEND, answer)

    def hand_over(self, call: Call, descriptor: int, flags: int, number: int | None = None) -> None:
        """Gives the caller a copy of a descriptor: in place of `number`, or else as the result."""
        how = _AS_THE_RESULT if number is None else _AT_THIS_NUMBER
        request = struct.pack("=QIIII", call.id, how, descriptor, number or 0, flags)
        fcntl.ioctl(self._descriptor, _ADD_DESCRIPTOR, request)


def _install(number: int, program: bytes) -> int:
    libc, instructions = ctypes.CDLL(None, use_errno=True), ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    # From Linux 5.19, a signal cannot interrupt a call that we are looking at.
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):
        descriptor: int = libc.syscall(number, _SET_FILTER, flags, header)
        if descriptor < 0 and ctypes.get_errno() == errno.EACCES:
            libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # the price of a filter without root
            descriptor = libc.syscall(number, _SET_FILTER, flags, header)
        if descriptor >= 0:
            return descriptor
    if ctypes.get_errno() == errno.EBUSY:
        raise OSError(0, "another program already watches them")
    raise OSError(0, f"the kernel refused a seccomp filter ({os.strerror(ctypes.get_errno())})")


def _program(architecture: int, column: int) -> bytes:
    """Classic BPF. A test gives how many instructions to skip if it holds, and if it fails."""
    ask, allow = (_RETURN, 0, 0, _ASK), (_RETURN, 0, 0, _ALLOW)
    code = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), ask]
    code += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), ask]
    # io_uring would write and connect unseen. Programs do without it, as they must under Docker.
    code += [(_IF_EQUAL, 0, 1, IO_URING_SETUP), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for each in WATCHED:
        body = [ask]
        if each.only_if:
            low, (high_bits, low_bits) = (
                _ARGUMENTS + 8 * each.only_if[0],
                divmod(each.only_if[1], 2**32),
            )
            body = [(_LOAD, 0, 0, low), (_IF_ANY_BIT, 2, 0, low_bits)]
            body += [(_LOAD, 0, 0, low + 4), (_IF_ANY_BIT, 0, 1, high_bits), ask, allow]
        if (number := each.numbers[column]) is not None:
            code += [(_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("=HBBI", *each) for each in [*code, allow])
