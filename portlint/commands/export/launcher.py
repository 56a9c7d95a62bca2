"""What the start scripts for Deno and Node share. The shell fills in variables as it runs."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from portlint.commands.export.caveats import describe, header
from portlint.commands.export.needs import Deployment, Needs
from portlint.commands.export.paths import Grant, absolute, grants

_SHELL_ROOTS = {"~": '"$HOME"', "<tmp>": '"${TMPDIR:-${TMP:-${TEMP:-/tmp}}}"'}
_SHELL_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)


class Writable(NamedTuple):
    word: str
    """The path, quoted for the shell."""
    is_folder: bool
    variable: str | None
    """The path exists only when this is set."""

    def flag(self, name: str, suffix: str = "") -> str:
        # Unset, the variable would leave an empty path, or one that starts at `/`.
        flag = f"{name}={self.word}{suffix}"
        return f"${{{self.variable}:+{flag}}}" if self.variable else flag


def writable_paths(needs: Needs, deployment: Deployment, notes: list[str]) -> list[Writable] | None:
    """None if writes cannot be limited without breaking the program."""
    widenings: list[str] = []
    gaps = [describe(each) for each in needs.unknown("writes")]
    paths = []
    for grant in grants(needs, deployment, widenings, folders=False):
        if path := _writable(grant, deployment):
            paths.append(path)
        elif not grant.root.endswith(":"):  # a Windows drive
            gaps.append(f"no flag can name `{grant.write.path}`")
    notes += [f"Widened: every path is writable, as {gap}." for gap in gaps] or widenings
    return None if gaps else list(dict.fromkeys(paths))


def _writable(grant: Grant, deployment: Deployment) -> Writable | None:
    below = "".join(f"/{name}" for name in grant.names)
    if "," in below or not below.isprintable():
        return None
    tail = shlex.quote(below) if below else ""
    if grant.root in _SHELL_ROOTS:
        return Writable(_SHELL_ROOTS[grant.root] + tail, grant.is_folder, None)
    if variable := _SHELL_VARIABLE.fullmatch(grant.root):
        word = f'"${variable[1]}"{tail}'
        if not grant.is_folder and grant.write.has_database:
            word = f'"$(dirname -- {word})"'
            return Writable(word, True, variable[1])
        return Writable(word, grant.is_folder, variable[1])
    if grant.root.startswith(".") and deployment.workdir is None:
        return Writable(shlex.quote(grant.path), grant.is_folder, None)
    path = absolute(grant, deployment.workdir or "/")
    return Writable(shlex.quote(path), grant.is_folder, None) if path else None


def script(target: str, notes: Iterable[str], command: Iterable[str], preamble: str = "") -> str:
    purpose = "In the project's folder, run: sh THIS_FILE main.js"
    words = " \\\n  ".join([*command, '"$@"'])
    return f"#!/bin/sh\n{header(target, purpose, notes)}{preamble}exec {words}\n"
