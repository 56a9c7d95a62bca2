"""From the paths that were given to the projects that they mean."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from portlint.commands.check.request import Request
from portlint.model.errors import PortlintError
from portlint.project import (
    DiskTree,
    ProjectFolder,
    TrackedTree,
    Tree,
    find_project_folder,
    open_project,
    relative,
)


class Target(NamedTuple):
    """A project, and the part of it to report on."""

    project: ProjectFolder
    only: frozenset[str] | None
    """The files and folders that were named, relative to the project; None for all of it."""

    def includes(self, file: str) -> bool:
        if self.only is None or self.project.contract in self.only:
            return True
        while file and file not in self.only:
            file = file.rpartition("/")[0]
        return bool(file)


class Failure(NamedTuple):
    """A project of a monorepo that could not be checked. The others still are."""

    folder: Path
    error: PortlintError


def find_targets(request: Request) -> list[Target | Failure]:
    """Each project that the paths lie in or hold, once, sorted by folder."""
    named: dict[Path, tuple[Tree, list[Path]]] = {}
    given: list[Path | None] = [_existing(each) for each in request.paths]
    for path in given or [None]:
        start = _working_directory() if path is None else path if path.is_dir() else path.parent
        tree = _tree(start, request, [tree for tree, _ in named.values()])
        folder = find_project_folder(tree, start) or _folder_without_contract(tree, start, path)
        named.setdefault(folder, (tree, []))[1].append(path or folder)
    everything = [path for _, paths in named.values() for path in paths]
    targets: dict[Path, Target | Failure] = {}
    for folder, (tree, _) in sorted(named.items()):
        project = open_project(tree, folder, isolated=request.isolated)
        if request.contract:
            project = project._replace(contract=relative(request.contract, folder))
        targets |= dict(_with_nested(project, everything))
    return [targets[folder] for folder in sorted(targets)]


def find_project(request: Request) -> ProjectFolder:
    """The one project that the first path, or else the working directory, lies in."""
    first = find_targets(request._replace(paths=request.paths[:1]))[0]
    if isinstance(first, Failure):
        raise first.error
    return first.project


def _with_nested(
    project: ProjectFolder, paths: list[Path]
) -> Iterator[tuple[Path, Target | Failure]]:
    whole = any(project.folder.is_relative_to(path) for path in paths)
    inside = (path for path in paths if path.is_relative_to(project.folder))
    only = None if whole else frozenset(relative(path, project.folder) for path in inside)
    yield project.folder, Target(project, only)
    for name in () if project.isolated else project.files.nested:
        folder = project.folder / name
        if any(folder.is_relative_to(path) for path in paths):
            try:
                yield from _with_nested(open_project(project.tree, folder), paths)
            except PortlintError as error:
                yield folder, Failure(folder, error)


def _tree(start: Path, request: Request, known: list[Tree]) -> Tree:
    disk = DiskTree(start)
    same = next((tree for tree in known if tree.repository == disk.repository), None)
    return same or (TrackedTree(start) if request.tracked else disk)


def _folder_without_contract(tree: Tree, start: Path, path: Path | None) -> Path:
    """A file's imports start at the working directory more often than at its own folder."""
    here = _working_directory()
    in_reach = start.is_relative_to(here) and DiskTree(here).repository == tree.repository
    return here if path != start and in_reach else start


def _existing(path: Path) -> Path:
    if not os.path.lexists(path):
        raise PortlintError(f"{path} does not exist")
    absolute = _working_directory() / path
    return absolute.resolve() if absolute.is_dir() else absolute.parent.resolve() / absolute.name


def _working_directory() -> Path:
    try:
        return Path.cwd()
    except OSError as error:
        raise PortlintError(f"cannot use the working directory: {error.strerror}") from None
