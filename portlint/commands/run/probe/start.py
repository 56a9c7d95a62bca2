"""Switches the probe on, in place of `sitecustomize`."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

from . import children, connections, journal, stack, variables, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any


def start(folder: str, roots: list[str], moved: dict[str, str]) -> None:
    """`folder` holds the journal. `moved` maps each of the user's folders to its copy, if any."""
    sys.path[:] = [each for each in sys.path if each != folder]
    journal.open_in(folder)
    stack.set_roots([*roots, *moved])
    _import_from_copies(moved)
    journal.guarded(_watch)(folder)
    _run_hidden_sitecustomize()


def _watch(folder: str) -> None:
    handlers = {**writes.HANDLERS, **connections.HANDLERS, "exec": _executed}
    find = {event: journal.guarded(handler) for event, handler in handlers.items()}.get

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        handler = find(event)
        if handler is not None:
            handler(*arguments)

    variables.watch()
    connections.watch()
    children.watch(folder)
    stack.follow_threads()
    sys.addaudithook(audit)
    if sys.version_info >= (3, 12):
        from . import ambient

        if ambient.watch():
            journal.write("ambient")
    journal.write("started", os.getpid())


def _executed(code: CodeType) -> None:
    role, path = stack.classify(getattr(code, "co_filename", "<unknown>"))
    if role == stack.PROJECT:
        journal.write("ran", path)


def _import_from_copies(moved: dict[str, str]) -> None:
    """An editable install would otherwise import the user's own tree."""
    for original, copy in moved.items():
        for index, entry in enumerate(sys.path):
            if stack.within(entry, original) and not stack.is_installed(entry):
                sys.path[index] = copy + entry[len(original) :]
        sys.path.append(copy)  # for editable installs that use a finder, which is asked last


def _run_hidden_sitecustomize() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)
