"""The system calls that are watched, and when. Every other call runs at its usual speed."""

import os
from typing import NamedTuple

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_NOT_NULL = 2**64 - 1
_DATAGRAMS = 2


class Syscall(NamedTuple):
    name: str
    numbers: tuple[int, int | None]
    """On x86-64, and on the machines that share Linux's generic table."""
    only_if: tuple[int, int] | None = None
    """An argument's position, and the bits of which it must have one."""


MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1), "riscv64": (0xC00000F3, 1)}
"""What the kernel calls each, and which of a call's numbers it uses."""
SECCOMP = 317, 277
IO_URING_SETUP = 425

WATCHED = (
    Syscall("openat", (257, 56), (2, WRITING)),
    Syscall("open", (2, None), (1, WRITING)),
    Syscall("openat2", (437, 437)),
    Syscall("creat", (85, None)),
    Syscall("truncate", (76, 45)),
    Syscall("mkdir", (83, None)),
    Syscall("mkdirat", (258, 34)),
    Syscall("mknod", (133, None)),
    Syscall("mknodat", (259, 33)),
    Syscall("rmdir", (84, None)),
    Syscall("unlink", (87, None)),
    Syscall("unlinkat", (263, 35)),
    Syscall("rename", (82, None)),
    Syscall("renameat", (264, 38)),
    Syscall("renameat2", (316, 276)),
    Syscall("link", (86, None)),
    Syscall("linkat", (265, 37)),
    Syscall("symlink", (88, None)),
    Syscall("symlinkat", (266, 36)),
    Syscall("chmod", (90, None)),
    Syscall("fchmodat", (268, 53)),
    Syscall("fchmodat2", (452, 452)),
    Syscall("chown", (92, None)),
    Syscall("lchown", (94, None)),
    Syscall("fchownat", (260, 54)),
    Syscall("utime", (132, None)),
    Syscall("utimes", (235, None)),
    Syscall("futimesat", (261, None), (1, _NOT_NULL)),
    Syscall("utimensat", (280, 88), (1, _NOT_NULL)),
    Syscall("setxattr", (188, 5)),
    Syscall("lsetxattr", (189, 6)),
    Syscall("removexattr", (197, 14)),
    Syscall("lremovexattr", (198, 15)),
    Syscall("execve", (59, 221)),
    Syscall("execveat", (322, 281)),
    Syscall("socket", (41, 198), (1, _DATAGRAMS)),
    Syscall("bind", (49, 200)),
    Syscall("listen", (50, 201)),
    Syscall("connect", (42, 203)),
    Syscall("getsockname", (51, 204)),
    # `send` and `recv` are these with no address, so ordinary traffic is not stopped.
    Syscall("sendto", (44, 206), (4, _NOT_NULL)),
    Syscall("recvfrom", (45, 207), (4, _NOT_NULL)),
    Syscall("sendmsg", (46, 211)),
    Syscall("sendmmsg", (307, 269)),
    Syscall("recvmsg", (47, 212)),
)
