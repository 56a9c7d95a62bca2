"""The writing methods of `pathlib.Path`, whose receiver's type is often not known."""

import re
from collections.abc import Iterator

from portlint.api import Call, Found, Undecided, on_call, on_method

from .writes import Shape, may_write, paths_in, write

_MODE = re.compile(r"[rwxabt+]{1,4}")
_MOST_POSITIONAL = {"write_text": 1, "write_bytes": 1, "symlink_to": 1, "hardlink_to": 1}
_ON_FOLDERS = ("mkdir", "rmdir")
_IN_PLACE = (*_MOST_POSITIONAL, *_ON_FOLDERS, "touch", "unlink", "chmod", "lchmod")


@on_method(*_IN_PLACE)
def changed_in_place(call: Call) -> Iterator[Found]:
    method = call.spelling.rpartition(".")[2]
    # Other objects' methods of these names, such as `sftp.mkdir(path)`, take a path themselves.
    most = _MOST_POSITIONAL.get(method, 1 if "chmod" in method and len(call.positional) == 1 else 0)
    is_plausible = all(each.is_number for each in call.positional[most:]) and not any(
        "SharedMemory" in name or name in ("os", "pathlib.Path") for name in call.receiver.names()
    )
    if call.receiver.is_text or is_plausible:
        yield from write(paths_in(call.receiver), _shape(method), by=method)


@on_method("open", given=(*range(1, 6), "mode"))
def opened(call: Call) -> Iterator[Found]:
    mode = call.argument(0, "mode", surely=True)
    if mode is None or (len(call.positional) > 1 and not call.receiver.is_text):
        return
    is_clearly_a_mode = any(map(_MODE.fullmatch, mode.literals()))
    if not call.positional and "mode" in call.keywords and call.receiver.names():
        is_clearly_a_mode = False  # A module's own `open(file=…, mode=…)`.
    if (call.receiver.is_text or is_clearly_a_mode) and may_write(mode):
        yield from write(paths_in(call.receiver), mode=mode)


@on_method("copy", "move", "copy_into", "move_into", given=(1, 2, "target", "target_dir"))
def copied_or_moved(call: Call) -> Iterator[Found]:
    action, _, into = call.spelling.rpartition(".")[2].partition("_")
    if into or call.receiver.is_text:
        target = call.argument(0, "target", "target_dir")
        yield from write(paths_in(target) if target else (), "folder" if into else "file")
        yield from write(paths_in(call.receiver) if action == "move" else ())


@on_method("rename", "replace", given=(1, "target"))
def moved(call: Call) -> Iterator[Found | Undecided]:
    if len(call.positional) + len(call.keywords) != 1 or not (target := call.argument(0, "target")):
        return
    source = call.receiver
    # `str.replace` takes two arguments, so text with one is a path.
    if not call.is_python:
        return
    if source.is_text or (target.is_path and not target.is_first_party):
        yield from write([*paths_in(source), *paths_in(target)], by="rename")
    elif source.is_unknown:
        yield Undecided([source, target])


@on_call(*(f"pathlib.Path.{name}" for name in (*_IN_PLACE, "open", "rename", "replace")))
def unbound(call: Call) -> Iterator[Found]:
    """`Path.mkdir(folder)` is `folder.mkdir()`."""
    method = call.name.rpartition(".")[2]
    mode = call.argument(1, "mode") if method == "open" else None
    if method != "open" or (mode and may_write(mode)):
        changed = call.positional[: 2 if method in ("rename", "replace") else 1]
        paths = (path for each in changed for path in paths_in(each))
        yield from write(paths, _shape(method), mode, by=method)


def _shape(method: str) -> Shape:
    return "folder" if method in _ON_FOLDERS else "file"
