"""Lines up the projects of two versions."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from portlint.commands.diff.base import Base
from portlint.model.errors import PortlintError
from portlint.project import CONTRACT_NAME, ProjectFolder, Settings, Tree, open_project, relative
from portlint.project.files import find_files


class Pair(NamedTuple):
    before: ProjectFolder
    after: ProjectFolder
    remarks: tuple[str, ...] = ()


def pair_projects(base: Base, root: ProjectFolder) -> list[Pair]:
    """A pair for `root`, and one for each folder below it with a contract in either version."""
    return list(_pairs(base.tree, base.folder, root))


def without_folders(project: ProjectFolder, folders: Iterable[str]) -> ProjectFolder:
    """The project, less the files that belong to other projects."""
    prefixes = tuple(f"{name}/" for name in folders)
    files = project.files._replace(
        paths=tuple(path for path in project.files.paths if not path.startswith(prefixes)),
        unlistable=tuple(
            each for each in project.files.unlistable if not each.site.file.startswith(prefixes)
        ),
        nested=tuple(sorted(name.rstrip("/") for name in prefixes)),
    )
    return project._replace(files=files)


def _pairs(tree: Tree, folder: Path, after: ProjectFolder) -> Iterator[Pair]:
    remarks: tuple[str, ...] = ()
    try:
        before = _open(tree, folder, after.isolated)
    except PortlintError as error:  # the change may be what repairs them
        before = _under(tree, folder, Settings())
        remarks = (f"the base's settings count as empty: {error}",)
    if folder != after.folder and folder.is_relative_to(after.folder):
        # The version to compare with is kept inside the project, and is no part of it.
        inner = relative(folder, after.folder)
        nested = tuple(name for name in after.files.nested if name != inner)
        after = without_folders(after, [inner])
        after = after._replace(files=after.files._replace(nested=nested))
        shown = relative(folder, ".")
        mistake = f"`{shown}` was taken as the base; for its own changes, run `portlint diff` in it"
        if not (after.files.paths or nested):
            raise PortlintError(f"no source is left to compare\n{mistake}")
        remarks += (mistake,)
    if after.isolated:
        yield Pair(before, after, remarks)
        return
    # Both versions are cut at the same folders, or a new contract would look like deleted code.
    names = {*before.files.nested, *after.files.nested, *after.files.absent_projects}
    yield Pair(without_folders(before, names), without_folders(after, names), remarks)
    moves = _moves(before, after)
    for name in sorted(names - {*moves.values(), *after.files.absent_projects}):
        below = _open(after.tree, after.folder / name, isolated=False)
        yield from _pairs(tree, folder / moves.get(name, name), below)


def _open(tree: Tree, folder: Path, isolated: bool) -> ProjectFolder:
    if not tree.exists(folder.as_posix()):
        return _under(tree, folder, Settings())
    return open_project(tree, folder, isolated=isolated)


def _under(tree: Tree, folder: Path, settings: Settings) -> ProjectFolder:
    contract = CONTRACT_NAME if tree.exists((folder / CONTRACT_NAME).as_posix()) else None
    return ProjectFolder(
        tree, folder, contract, settings, find_files(tree, folder, settings), False
    )


def _moves(before: ProjectFolder, after: ProjectFolder) -> dict[str, str]:
    """The old folder of each project that moved, known by its unchanged contract."""
    gone = {
        before.text(f"{name}/{CONTRACT_NAME}"): name
        for name in before.files.nested
        if name not in (*after.files.nested, *after.files.absent_projects)
    }
    return {
        name: gone.pop(text)
        for name in after.files.nested
        if name not in before.files.nested
        and (text := after.text(f"{name}/{CONTRACT_NAME}")) in gone
    }
