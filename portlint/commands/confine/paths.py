"""Widens written paths to what a sandbox can name: a file or a folder, with no wildcard."""

import re
from collections.abc import Iterator, Mapping
from posixpath import splitext
from typing import NamedTuple

from portlint.commands.confine.needs import Needs, Write, is_replaced
from portlint.contract import GRAMMARS
from portlint.contract.paths import split, unsplit

_SQLITE_URL = re.compile(r"(?:\w+\+)?(?:sqlite3?|spatialite)(?:\+\w+)?:///(?!:memory:)([^?]+)")
_DATABASE = re.compile(r"\.(?:db|sqlite3?)$")


class Grant(NamedTuple):
    """A path to leave writable."""

    root: str
    """`.`, `..`, `~`, `<tmp>`, `${NAME}`, a drive, or empty for `/`."""
    names: tuple[str, ...]
    is_folder: bool
    write: Write
    rest: tuple[str, ...] = ()
    """The names that were cut off to widen it to a folder."""

    @property
    def path(self) -> str:
        return unsplit(self.root, self.names)

    def widened_to(self, depth: int) -> "Grant":
        return self._replace(names=self.names[:depth], is_folder=True, rest=self.names[depth:])


def variable_of(path: str) -> str | None:
    """The variable whose value a path starts with."""
    if path.startswith("${"):
        return path[2:].partition("}")[0]
    return {"~": "HOME", "<tmp>": "TMPDIR"}.get(path.partition("/")[0])


def sqlite_path(value: str) -> str | None:
    match = _SQLITE_URL.match(value)
    return match[1] if match else None


def shape_by_name(path: str) -> str:
    """What an entry with no trailing slash is taken for, if no code says."""
    return "database" if _DATABASE.search(path) else "file" if splitext(path)[1] else "folder"


def writes_with(needs: Needs, values: Mapping[str, str]) -> Iterator[Write]:
    """What is written while variables have these values. An empty one is not set."""
    for write in needs.writes:
        is_unset = write.path.startswith("${") and values.get(variable_of(write.path) or "") == ""
        if not (is_unset or is_replaced(write, values)):
            yield write
    for name, value in values.items():
        if needs.reads(name) and (path := sqlite_path(value)):
            database = GRAMMARS["writes"].clean(path)
            yield Write(database, False, True, is_from_workdir=True, named_by=name)


def grant_for(write: Write, values: Mapping[str, str]) -> Grant:
    """A wildcard needs the folder above it, and a database the folder for its journal."""
    path = write.path
    if value := values.get(variable_of(path) or ""):
        rest = re.sub(r"^(?:~|<tmp>|\$\{[^}]*\})", "", path)
        path = GRAMMARS["writes"].clean((sqlite_path(value) or value) + rest)
        write = write._replace(is_from_workdir=True)
        if not write.places and shape_by_name(path) == "database":
            write = write._replace(is_folder=False, has_database=True)
    root, names = split(path)
    grant = Grant(root, tuple(names), write.is_folder, write)
    if wild := [index for index, name in enumerate(names) if "*" in name]:
        return grant.widened_to(wild[0])
    return grant.widened_to(-1) if write.has_database and not write.is_folder and names else grant
