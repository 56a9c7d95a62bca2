"""Records changes to files. A call is seen before it runs, so attempts count."""

import os
import stat
import struct
from collections.abc import Callable

from portlint.commands.run.observer.caller import WORKING_DIRECTORY, Caller
from portlint.commands.run.observer.records import Started, Write
from portlint.commands.run.observer.seccomp import Call
from portlint.commands.run.observer.syscalls import WRITING
from portlint.commands.run.probe.places import is_housekeeping, variables_above

_NAMELESS = vars(os).get("O_TMPFILE", -1)

# For each path that a call changes: the positions of its folder's descriptor and of its name.
_Paths = tuple[tuple[int | None, int], ...]
_FIRST, _SECOND, _AT = ((None, 0),), ((None, 1),), ((0, 1),)
_CHANGES: dict[str, tuple[str, _Paths]] = {
    name: (shape, paths)
    for names, shape, paths in (
        ("truncate", "file", _FIRST),
        ("mknod unlink", "name", _FIRST),
        ("mknodat unlinkat", "name", _AT),
        ("link symlink", "name", _SECOND),
        ("linkat", "name", ((2, 3),)),
        ("symlinkat", "name", ((1, 2),)),
        ("rename", "name", (*_FIRST, *_SECOND)),
        ("renameat renameat2", "name", (*_AT, (2, 3))),
        ("mkdir rmdir", "folder", _FIRST),
        ("mkdirat", "folder", _AT),
        ("chmod chown lchown utime utimes", "attributes", _FIRST),
        ("setxattr lsetxattr removexattr lremovexattr", "attributes", _FIRST),
        ("fchmodat fchmodat2 fchownat futimesat utimensat", "attributes", _AT),
    )
    for name in names.split()
}


class Files:
    def __init__(self, report: Callable[[Write | Started], object], own_folder: str) -> None:
        """`own_folder` holds the probe's journal."""
        self._report, self._own_folder = report, f"{own_folder}/"
        self._seen: set[tuple[int, str, str]] = set()
        self.handlers: dict[str, Callable[[Call, Caller], int | None]] = {
            **dict.fromkeys(_CHANGES, self._change),
            **dict.fromkeys(("open", "creat", "openat", "openat2"), self._open),
            **dict.fromkeys(("execve", "execveat"), self._execute),
        }

    def record(
        self, caller: Caller, name: str, shape: str, folder: int = WORKING_DIRECTORY
    ) -> None:
        path = _absolute(caller, name, folder)
        if not name or path.startswith(self._own_folder) or is_housekeeping(path):
            return
        if (caller.thread, path, shape) not in self._seen:
            self._seen.add((caller.thread, path, shape))
            here = caller.opened(WORKING_DIRECTORY)
            is_relative = path == os.path.normpath(os.path.join(here, name)) and name[0] != "/"
            below = variables_above(path, here, caller.variables())
            self._report(Write(caller.process(), path, shape, here * is_relative, below))

    def _change(self, call: Call, caller: Caller) -> None:
        shape, paths = _CHANGES[call.name]
        for at, position in paths:
            folder = WORKING_DIRECTORY if at is None else call.arguments[at]
            name = caller.text(call.arguments[position])
            is_folder = os.path.isdir(path := _absolute(caller, name, folder))
            if is_folder and call.name.startswith("mkdir"):
                shape = "existing"
            elif call.name.startswith(("unlink", "rmdir")) and not os.path.lexists(path):
                shape = "missing"
            elif is_folder and shape == "name":  # it is moved or removed
                shape = "folder"
            self.record(caller, name, shape, folder)

    def _open(self, call: Call, caller: Caller) -> None:
        is_at = call.name.startswith("openat")
        folder, address, flags, *_ = (
            call.arguments if is_at else (WORKING_DIRECTORY, *call.arguments)
        )
        if call.name == "openat2":
            (flags,) = struct.unpack("=Q", caller.read(flags, 8))
        elif call.name == "creat":
            flags = os.O_CREAT
        name = caller.text(address)
        if flags & _NAMELESS == _NAMELESS:
            self.record(caller, f"{name}/*", "file", folder)
        elif flags & WRITING and _is_stored(_absolute(caller, name, folder), flags):
            self.record(caller, name, "file", folder)

    def _execute(self, call: Call, caller: Caller) -> None:
        is_at = call.name == "execveat"
        folder, address, *_ = call.arguments if is_at else (WORKING_DIRECTORY, *call.arguments)
        path = _absolute(caller, caller.text(address), folder)
        if os.path.isfile(path):  # a search of PATH tries each folder in turn
            self._report(Started(os.path.basename(path)))


def _absolute(caller: Caller, name: str, folder: int) -> str:
    start = "" if name.startswith("/") else caller.opened(folder)
    return os.path.normpath("/" + f"{start}/{name}".lstrip("/"))


def _is_stored(path: str, flags: int) -> bool:
    """Devices and pipes can be written on a read-only root. Images link logs to /dev/stdout."""
    try:
        is_stream = os.path.islink(path) and is_housekeeping(os.readlink(path))
        return not is_stream and stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return bool(flags & os.O_CREAT)
    except OSError:
        return True
