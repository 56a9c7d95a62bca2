"""Widens written paths to what a sandbox can name: a file or a folder, with no wildcard."""

import posixpath
from typing import NamedTuple

from portlint.commands.export.needs import Deployment, Needs, Write
from portlint.contract import GRAMMARS
from portlint.contract.paths import split, unsplit


class Grant(NamedTuple):
    """A path to leave writable."""

    root: str
    """`.`, `..`, `~`, `<tmp>`, `${NAME}`, a drive, or empty for `/`."""
    names: tuple[str, ...]
    is_folder: bool
    write: Write

    @property
    def path(self) -> str:
        return unsplit(self.root, self.names)

    @property
    def variable(self) -> str | None:
        """The variable whose value the path starts with."""
        if self.root.startswith("${"):
            return self.root[2:].partition("}")[0]
        return "HOME" if self.root == "~" else None


def grants(needs: Needs, deployment: Deployment, notes: list[str], *, folders: bool) -> list[Grant]:
    """With `folders`, a file is widened to its folder. `notes` is told of every widening."""
    found = []
    for write in needs.writes:
        grant = _with_values(write, deployment)
        names = grant.names
        if wild := [index for index, name in enumerate(names) if "*" in name]:
            names, cause = names[: wild[0]], "a wildcard cannot be expressed"
        elif write.has_database and not grant.is_folder:
            names, cause = names[:-1], "a database keeps its journal beside itself"
        elif folders and not grant.is_folder:
            names, cause = names[:-1], "a file can be created only in a writable folder"
        if names != grant.names:
            grant = grant._replace(names=names, is_folder=True)
            notes.append(f"Widened: `{write.path}` to `{grant.path.rstrip('/')}/`, as {cause}.")
        found.append(grant)
    return found


def _with_values(write: Write, deployment: Deployment) -> Grant:
    root, names = split(write.path)
    grant = Grant(root, tuple(names), write.is_folder, write)
    if grant.variable is not None and grant.variable in deployment.values:
        rest = write.path[1:] if root == "~" else write.path.partition("}")[2]
        path = GRAMMARS["writes"].clean(deployment.values[grant.variable] + rest)
        root, names = split(path)
    return grant._replace(root=root, names=tuple(names))


def absolute(grant: Grant, workdir: str) -> str | None:
    """Where a grant is on a Linux machine, if that is known."""
    start = {"": "/", "<tmp>": "/tmp"}.get(grant.root)
    if grant.root.startswith("."):
        start = posixpath.join(workdir, grant.root)
    return start and posixpath.normpath(posixpath.join(start, *grant.names))


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
