"""Works out from the call stack whose effect something is."""

from __future__ import annotations

import os
import sys

from .patching import after_import, in_place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    Span = tuple[int, int, int, int]
    Origin = tuple[str, Span, str, bool]
    """The nearest project file and place, the dependency it called, and if `eval` came between."""

PROJECT, STANDARD, DEPENDENCY, GENERATED = "project", "standard", "dependency", "generated"
RUNNER = "<runner>"
"""In place of a file, for the test runner's housekeeping."""

_RUNNERS = (
    *("_pytest.", "pytest.", "pytest_", "xdist.", "execnet.", "coverage.", "nose2.", "tox."),
    *("nox.", "unittest.main.", "unittest.case.", "unittest.loader.", "django.test.runner."),
)
_NOWHERE = (1, 1, 1, 1)
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))
_PROBE = os.path.dirname(os.path.realpath(__file__))
_PREFIX = os.path.realpath(sys.prefix)

_roots: list[str] = []
_roles: dict[str, tuple[str, str]] = {}
_spans: dict[tuple[object, int], Span] = {}
_thread_entries: set[str] = set()


def set_roots(roots: list[str]) -> None:
    _roots[:] = roots


def within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def is_installed(path: str) -> bool:
    if "/site-packages" in path or "/dist-packages" in path:
        return True
    return within(path, _PREFIX) and not any(within(root, _PREFIX) for root in _roots)


def classify(filename: str) -> tuple[str, str]:
    """The role of a code object's file, and its real path."""
    if filename not in _roles:
        path = filename if filename.startswith("<") else os.path.realpath(filename)
        if filename.startswith("<"):
            role = STANDARD if filename.startswith("<frozen ") else GENERATED
        elif within(path, _PROBE) or (within(path, _STANDARD_LIBRARY) and "-packages/" not in path):
            role = STANDARD
        elif is_installed(path) or not any(within(path, root) for root in _roots):
            role = DEPENDENCY
        else:  # templates and `compile` give their code any name they like
            role = PROJECT if os.path.isfile(path) else GENERATED
        _roles[filename] = role, path
    return _roles[filename]


def caller() -> FrameType | None:
    """The innermost frame that is not the probe's."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


def module_of(frame: FrameType) -> str:
    name = frame.f_globals.get("__name__")
    if name == "__main__":
        name = getattr(frame.f_globals.get("__spec__"), "name", name)
    return name if isinstance(name, str) else ""


def origin(frame: FrameType | None) -> Origin:
    """Walk outwards to the project's code or the test runner's. The file is empty if neither."""
    dependency, generated, in_task = "", False, False
    while frame is not None:
        code = frame.f_code
        role, path = classify(code.co_filename)
        if role == PROJECT:
            return path, _span(frame), dependency, generated
        module = module_of(frame)
        if role == GENERATED:
            generated = True
        elif f"{module}.".startswith(_RUNNERS):
            # A task has lost the frames of whoever made it, so the runner may only own the loop.
            return "" if in_task else RUNNER, _NOWHERE, dependency, generated
        elif role == DEPENDENCY:
            script = "" if dependency else os.path.basename(path)
            name = script if module in ("", "__main__") else module.partition(".")[0]
            dependency, generated = name or dependency, False
        elif module == "asyncio.events":
            in_task = True
        elif module in _thread_entries and code.co_name in ("run", "_bootstrap_inner"):
            start = getattr(frame.f_locals.get("self"), "_portlint_origin", None)
            if start is not None:
                return start[0], start[1], start[2] or dependency, generated
        frame = frame.f_back
    return "", _NOWHERE, dependency, generated


def follow_threads() -> None:
    """Work handed to a thread, such as asyncio's name look-ups, belongs to whoever handed it."""

    def remember(module: str, owner: str, method: str) -> None:
        def patch(loaded: Any) -> None:
            original = getattr(getattr(loaded, owner), method)

            def hand_over(self: Any, *arguments: Any, **keywords: Any) -> Any:
                self._portlint_origin = origin(sys._getframe(1))
                return original(self, *arguments, **keywords)

            setattr(getattr(loaded, owner), method, in_place_of(original, hand_over))

        _thread_entries.add(module)
        after_import(module, patch)

    remember("threading", "Thread", "start")
    remember("concurrent.futures.thread", "_WorkItem", "__init__")


def _span(frame: FrameType) -> Span:
    """Lines from 1 and byte offsets from 0, which are -1 before Python 3.11."""
    code, line = frame.f_code, frame.f_lineno or 1
    key = code, frame.f_lasti
    if key not in _spans:
        _spans[key] = line, -1, line, -1
        if hasattr(code, "co_positions"):
            first, last, start, end = list(code.co_positions())[frame.f_lasti // 2]
            if first and last and start is not None and end is not None:
                _spans[key] = first, start, last, end
    return _spans[key]
