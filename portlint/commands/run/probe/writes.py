"""Records the line behind each change to a file. Audit events come before the call."""

from __future__ import annotations

import os

from . import journal, places, stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_NAMELESS = getattr(os, "O_TMPFILE", -1)


def _changed(target: Any, folder_descriptor: int | None = None, shape: str = "file") -> None:
    """`shape` is one of the observer's, `database`, or `implied` for a step of another write."""
    if not isinstance(target, (str, bytes, os.PathLike)):
        return  # a descriptor was recorded when it was opened
    name, frame = str.__str__(os.fsdecode(target)), stack.caller()
    if frame is None or not name or "\0" in name:
        return
    if frame.f_code.co_name in ("_get_default_tempdir", "_write_atomic", "set_data") and (
        stack.classify(frame.f_code.co_filename)[0] == stack.STANDARD
    ):
        shape = "implied"  # tempfile's trial of a folder, and bytecode under PYTHONPYCACHEPREFIX
    try:
        here = os.getcwd()
    except OSError:
        here = "/"
    if folder_descriptor is not None and folder_descriptor >= 0:
        if stack.module_of(frame) == "shutil":
            shape = "implied"  # the root of the tree was recorded
        name = os.path.join(os.path.realpath(f"/dev/fd/{folder_descriptor}"), name)
    path = os.path.normpath(os.path.join(here, name))
    if places.is_housekeeping(path):
        return
    if shape == "implied":
        journal.write("implied", path)
    else:
        below = places.variables_above(path, here, journal.environment())
        journal.write("writes", stack.origin(frame), path, shape, here * (name[0] != "/"), below)


def _opened(target: Any, mode: str | None, flags: int) -> None:
    if not flags & _WRITING or isinstance(target, int) or target == journal.path:
        return
    if flags & _NAMELESS == _NAMELESS:
        _changed(os.path.join(os.fsdecode(target), "*"))
    elif not os.path.isdir(target):  # tempfile "opens" its folder, with an opener of its own
        _changed(target)


def _made_folder(target: Any, mode: int, folder_descriptor: int) -> None:
    frame = stack.caller()
    recursing = frame and frame.f_back and frame.f_code is frame.f_back.f_code
    if frame and recursing and frame.f_code.co_name in ("makedirs", "mkdir"):
        _changed(target, folder_descriptor, "implied")  # a parent of the folder that was asked for
    else:
        is_there = folder_descriptor < 0 and os.path.isdir(target)
        _changed(target, folder_descriptor, "existing" if is_there else "folder")


def _renamed(source: Any, target: Any, source_folder: int, target_folder: int) -> None:
    _changed(source, source_folder)
    _changed(target, target_folder)


def _opened_database(database: Any) -> None:
    name = os.fsdecode(database) if isinstance(database, (str, bytes, os.PathLike)) else ""
    if name.startswith("file:"):
        name, _, options = name[len("file:") :].partition("?")
        if {"mode=ro", "mode=memory", "immutable=1"} & set(options.split("&")):
            return
        from urllib.parse import unquote

        name = unquote("/" + name[2:].partition("/")[2] if name.startswith("//") else name)
    if name != ":memory:":
        _changed(name, shape="database")


def _bound(socket: Any, address: Any) -> None:
    if isinstance(address, (str, bytes, os.PathLike)):  # a Unix socket
        _changed(address)


def _named_at_random(path: Any) -> None:
    frame, name = stack.caller(), os.path.basename(os.fsdecode(path))
    random_part = os.fsdecode(frame.f_locals.get("name", name) if frame else name)
    journal.write("temporary", name, name.replace(random_part, "*").replace("tmp*", "*"))


HANDLERS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.mkdir": _made_folder,
    "os.rename": _renamed,
    "os.remove": _changed,
    "os.rmdir": lambda path, folder: _changed(path, folder, "folder"),
    "os.chmod": lambda path, mode, folder: _changed(path, folder, "attributes"),
    "os.chown": lambda path, user, group, folder: _changed(path, folder, "attributes"),
    "os.utime": lambda path, times, nanoseconds, folder: _changed(path, folder, "attributes"),
    "os.truncate": lambda path, length: _changed(path),
    "os.symlink": lambda source, path, folder: _changed(path, folder),
    "os.link": lambda source, path, source_folder, folder: _changed(path, folder),
    "shutil.rmtree": lambda path, folder=None: _changed(path, folder, "folder"),
    "socket.bind": _bound,
    "sqlite3.connect": _opened_database,
    "tempfile.mkstemp": _named_at_random,
    "tempfile.mkdtemp": _named_at_random,
}
