"""Records the names that are read from `os.environ`. Python raises no audit event for these."""

from __future__ import annotations

import os

from . import journal, stack
from .patching import in_place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# These read on their caller's behalf. Any other read by the standard library is its own.
_KEYED = {
    "os": ("getenv", "getenvb", "setdefault"),
    "collections.abc": ("get", "__contains__", "pop"),
    "collections": ("get", "__getitem__", "__contains__", "<genexpr>"),
    "posixpath": ("expandvars", "repl"),
    "string": ("convert", "substitute", "safe_substitute"),
}
_WHOLE = {"os": ("copy", "__or__", "__ror__"), "collections.abc": ("__iter__",)}

_last_walk: tuple[int, object] | None = None


def watch() -> None:
    mapping: Any = type(os.environ)
    get, iterate = mapping.__getitem__, mapping.__iter__
    note_read, note_walk = journal.guarded(_read), journal.guarded(_walked)

    def get_noted(self: Any, name: Any) -> Any:
        note_read(name)
        return get(self, name)

    def iterate_noted(self: Any) -> Any:
        note_walk()
        return iterate(self)

    mapping.__getitem__ = in_place_of(get, get_noted)
    mapping.__iter__ = in_place_of(iterate, iterate_noted)


def _read(name: object) -> None:
    frame = _reader(_KEYED)
    # `dict(os.environ)` walks the names and then reads each, all in one instruction.
    if frame is not None and isinstance(name, (str, bytes)) and _instruction(frame) != _last_walk:
        _record(frame, str.__str__(os.fsdecode(name)))


def _walked() -> None:
    global _last_walk
    frame = _reader(_WHOLE)
    if frame is not None:
        _last_walk = _instruction(frame)
        _record(frame, "*")


def _record(frame: FrameType, name: str) -> None:
    origin = stack.origin(frame)
    if origin[0] != stack.RUNNER:
        journal.write("env", origin, name)


def _instruction(frame: FrameType) -> tuple[int, object]:
    return frame.f_lasti, frame.f_code


def _reader(helpers: dict[str, tuple[str, ...]]) -> FrameType | None:
    frame = stack.caller()
    while frame is not None and stack.classify(frame.f_code.co_filename)[0] == stack.STANDARD:
        module = stack.module_of(frame).replace("_collections_abc", "collections.abc")
        if frame.f_code.co_name not in helpers.get(module, ()):
            return None
        frame = frame.f_back
    return frame
