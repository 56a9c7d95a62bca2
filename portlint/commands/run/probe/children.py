"""Records the line that starts each program, and keeps the probe in those that are Python."""

from __future__ import annotations

import _posixsubprocess
import os

from . import journal, stack
from .patching import in_place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_ENVIRONMENT = 5
"""Its position among the arguments of `fork_exec`."""


def watch(folder: str) -> None:
    fork_exec, execve = _posixsubprocess.fork_exec, os.execve
    note = journal.guarded(_started)

    def fork_exec_watched(*given: Any) -> int:
        arguments = list(given)
        program, entries = arguments[1][0], arguments[_ENVIRONMENT]
        if _is_python(program):
            own = entries and dict(os.fsdecode(entry).split("=", 1) for entry in entries)
            variables = _with_probe(folder, None if entries is None else own or {})
            arguments[_ENVIRONMENT] = [os.fsencode("=".join(pair)) for pair in variables.items()]
        pid = fork_exec(*arguments)
        note(pid)
        return pid

    def watched(spawn: Any) -> Any:
        def spawn_watched(program: Any, argv: Any, variables: Any, /, **options: Any) -> Any:
            pid = spawn(program, argv, handed_to(program, variables), **options)
            note(pid)
            return pid

        return in_place_of(spawn, spawn_watched)

    def execve_watched(path: Any, argv: Any, env: Any) -> Any:  # `os.spawnve` ends here too
        return execve(path, argv, handed_to(path, env))

    def handed_to(program: Any, variables: Any) -> Any:
        if isinstance(program, int) or not _is_python(program):
            return variables
        return _with_probe(folder, None if variables is os.environ else variables)

    _posixsubprocess.fork_exec = in_place_of(fork_exec, fork_exec_watched)
    os.posix_spawn, os.posix_spawnp = watched(os.posix_spawn), watched(os.posix_spawnp)
    os.execve = in_place_of(execve, execve_watched)


def _is_python(program: Any) -> bool:
    return os.path.basename(os.fsdecode(program)).startswith(("python", "pypy"))


def _with_probe(folder: str, own: Mapping[Any, Any] | None) -> dict[str, str]:
    given = journal.environment() if own is None else own
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
    path = variables.get("PYTHONPATH", "")
    if path.split(os.pathsep)[0] != folder:
        variables["PYTHONPATH"] = folder + (path and os.pathsep + path)
    return variables


def _started(pid: int) -> None:
    journal.write("spawned", stack.origin(stack.caller()), pid)
