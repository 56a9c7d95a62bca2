"""Reads what a stopped thread's arguments point to, through /proc."""

import ctypes
import os
import re
from collections.abc import Mapping
from pathlib import Path

from portlint.commands.run.observer.records import Process

WORKING_DIRECTORY = -100
"""In place of a folder's descriptor."""
_LONGEST_PATH = 4096
_LISTENS = "0A"


class Caller:
    """Its methods raise `PermissionError` for a process that may not be read, and another
    `OSError` for one that is gone or has passed a bad argument."""

    def __init__(self, thread: int, given: Mapping[str, str]) -> None:
        self.thread, self._proc, self._given = thread, f"/proc/{thread}", given

    def read(self, address: int, size: int) -> bytes:
        memory = os.open(f"{self._proc}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address & (2**56 - 1))  # Arm tags the top byte
        finally:
            os.close(memory)

    def text(self, address: int) -> str:
        return os.fsdecode(self.read(address, _LONGEST_PATH).partition(b"\0")[0])

    def opened(self, descriptor: int) -> str:
        """The path behind a descriptor. For a socket, `socket:[INODE]`."""
        number = ctypes.c_int(descriptor).value
        name = "cwd" if number == WORKING_DIRECTORY else f"fd/{number}"
        return os.readlink(f"{self._proc}/{name}")

    def is_blocking(self, descriptor: int) -> bool:
        flags = _field(f"{self._proc}/fdinfo/{descriptor}", "flags")
        return not int(flags, 8) & os.O_NONBLOCK

    def protocol(self, descriptor: int) -> str:
        """A socket's, such as `TCP` or `UDPv6`."""
        name: bytes = vars(os)["getxattr"](f"{self._proc}/fd/{descriptor}", "system.sockprotoname")
        return name.decode().rstrip("\0")

    def listening(self) -> dict[str, int]:
        """The port of each TCP socket that listens on its network, by its name in /proc."""
        tables = (each.read_text() for each in Path(self._proc, "net").glob("tcp*"))
        rows = (line.split() for table in tables for line in table.splitlines()[1:])
        return {
            f"socket:[{r[9]}]": int(r[1].partition(":")[2], 16) for r in rows if r[3] == _LISTENS
        }

    def shares(self, path: str) -> bool:
        """Whether a path under /proc/PID, such as `ns/net`, is the same for it as for us."""
        return os.path.samefile(f"{self._proc}/{path}", f"/proc/self/{path}")

    def variables(self) -> dict[str, str]:
        """Those that it started with. A server may overwrite them with its title."""
        pairs = os.fsdecode(Path(self._proc, "environ").read_bytes()).split("\0")
        return {**self._given, **dict(each.partition("=")[::2] for each in pairs if "=" in each)}

    def name(self) -> str:
        """Anyone may read this, though the program can change it."""
        return _field(f"{self._proc}/status", "Name")

    def process(self) -> Process:
        lineage = [int(_field(f"{self._proc}/status", "Tgid"))]
        try:
            while (parent := int(_field(f"/proc/{lineage[-1]}/status", "PPid"))) not in (
                os.getpid(),
                0,
            ):
                lineage.append(parent)
        except OSError:
            pass  # an ancestor has just ended
        return Process(os.path.basename(os.readlink(f"{self._proc}/exe")), tuple(lineage))


def _field(file: str, name: str) -> str:
    with open(file, errors="replace") as lines:
        match = re.search(rf"^{name}:\t(.*)", lines.read(), re.MULTILINE)
    return match[1] if match else ""
