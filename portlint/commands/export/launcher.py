"""What the start scripts for Deno and Node share. The shell fills in variables as it runs."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from portlint.commands.confine.needs import Needs
from portlint.commands.confine.paths import Grant, grant_for, writes_with
from portlint.commands.export.caveats import Alarm, Caveat, Export, describe, with_header
from portlint.commands.export.target import Target
from portlint.model.spelling import first_few

_SHELL_ROOTS = {"~": '"$HOME"', "<tmp>": '"${TMPDIR:-${TMP:-${TEMP:-/tmp}}}"'}
_SHELL_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)


class Writable(NamedTuple):
    word: str
    """The path, quoted for the shell."""
    is_folder: bool
    variable: str | None
    """The path exists only when this is set."""

    def argument(self, prefix: str = "", suffix: str = "") -> str:
        # Unset, the variable would leave an empty path, or one that starts at `/`.
        word = f"{prefix}{self.word}{suffix}"
        return f"${{{self.variable}:+{word}}}" if self.variable else word


def writable_paths(needs: Needs, target: Target, notes: list[Caveat]) -> list[Writable] | None:
    """None if writes cannot be limited without breaking the program."""
    widened = []
    gaps = [describe(each) for each in needs.unknown("writes")]
    paths = []
    for write in writes_with(needs, target.values):
        grant = grant_for(write, target.values)
        if grant.is_folder and (not write.is_folder or "*" in write.path):
            widened.append(f"`{write.path}` to `{grant.path.rstrip('/')}/`")
        if path := _writable(grant, target):
            paths.append(path)
        elif not grant.root.endswith(":"):  # a Windows drive
            gaps.append(f"no flag can name `{grant.write.path}`")
    notes += [Alarm("NOT LIMITED", f"every path is writable, as {gap}.") for gap in gaps]
    if widened and not gaps:
        notes.append(f"Widened: {first_few(widened, 5)}.")
    return None if gaps else list(dict.fromkeys(paths))


def _writable(grant: Grant, target: Target) -> Writable | None:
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
    if grant.root and not grant.root.startswith("."):
        return None
    path = posixpath.normpath(posixpath.join(target.workdir, grant.path)) if target.workdir else ""
    return Writable(shlex.quote(path or grant.path), grant.is_folder, None)


def script(
    runtime: str, notes: Iterable[Caveat], command: Iterable[str], preamble: str = ""
) -> Export:
    purpose = "In the project's folder, run: sh THIS_FILE main.js"
    words = " \\\n  ".join([*command, '"$@"'])
    export = with_header(runtime, purpose, notes, f"{preamble}exec {words}\n")
    return export._replace(text=f"#!/bin/sh\n{export.text}")
