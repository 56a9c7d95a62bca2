"""Has the Linux kernel refuse writes outside some paths, with no privilege. See landlock(7)."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from portlint.model.errors import PortlintError

_CREATE_RULESET, _ADD_RULE = 444, 445
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _MOVE, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_MAKE_AND_REMOVE = sum(1 << bit for bit in range(4, 13))
_OLDEST = 2
"""Before it, no file can be moved from one folder to another."""


def version() -> int:
    """Raises `PortlintError` where writes cannot be refused."""
    try:
        if sys.platform != "linux":
            raise OSError(0, "this system is not Linux")
        if (found := _call(_CREATE_RULESET, None, 0, _ASK_VERSION)) < _OLDEST:
            raise OSError(0, "this kernel's is too old")
    except OSError as error:
        raise PortlintError(
            f"--enforce needs Landlock, from Linux 5.19: {error.strerror}\n"
            "The command was not run. Without --enforce, writes are reported and not stopped."
        ) from None
    return found


@contextmanager
def ruleset(writable: Iterable[str]) -> Iterator[int]:
    """A descriptor that a process can restrict itself and its descendants to."""
    rights = _WRITE_FILE | _MAKE_AND_REMOVE | _MOVE | (_TRUNCATE if version() > _OLDEST else 0)
    descriptor = _call(_CREATE_RULESET, struct.pack("=Q", rights), 8, 0)
    try:
        for path in writable:
            _allow(descriptor, path, rights)
        yield descriptor
    finally:
        os.close(descriptor)


def _allow(descriptor: int, path: str, rights: int) -> None:
    if not os.path.isdir(path):
        rights &= _WRITE_FILE | _TRUNCATE
    try:
        handle = os.open(path, vars(os)["O_PATH"])
        try:
            _call(_ADD_RULE, descriptor, _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
        finally:
            os.close(handle)
    except OSError as error:
        if errno.errorcode.get(error.errno or 0) != "EBADFD":  # a file in memory is never refused
            raise PortlintError(f"--enforce cannot open {path}: {error.strerror}") from None


def _call(*arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
