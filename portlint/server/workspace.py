"""The editor's folders and open files, and the projects that they lead to."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pygls.uris import from_fs_path, to_fs_path

from portlint.model.errors import describe
from portlint.project import DiskTree, find_project_folder
from portlint.server.buffers import Buffer
from portlint.server.project import Project


class Cancelled(BaseException):
    """No `Exception`, which would be blamed on the hook or the file that was being worked on."""


class Workspace:
    def __init__(self, log_error: Callable[[], None]) -> None:
        """`log_error` is called while an internal error is being handled."""
        self.buffers: dict[str, Buffer] = {}
        self.projects: dict[Path, Project] = {}
        self.active = ""
        """The file that was opened or edited last."""
        self.is_trusted = False
        self._log_error = log_error
        self._roots: dict[Path, Path] = {}
        """Each folder's real path, with the editor's name for it."""
        self._homes: dict[Path, bool] | None = None
        """The projects of the folders and open files, and whether each is in the workspace."""

    def set_folders(self, uris: Iterable[str]) -> None:
        folders = [Path(path) for path in map(to_fs_path, uris) if path]
        self._roots, self._homes = {each.resolve(): each for each in folders}, None

    def set_text(self, uri: str, version: int, text: str) -> None:
        if path := path_of(uri):
            if path not in self.buffers:
                self._homes = None
            self.buffers[path], self.active = Buffer(path, uri, version, text), path

    def close_file(self, uri: str) -> None:
        self.buffers = {path: each for path, each in self.buffers.items() if each.uri != uri}
        self._homes = None

    def follow_disk(self, uris: Collection[str]) -> None:
        """Looks for changes. Those at these addresses count even if their times look the same."""
        suspects, self._homes = {path for path in map(path_of, uris) if path}, None
        for project in self.projects.values():
            project.follow_disk(suspects)

    def stale_projects(self) -> list[Project]:
        """Takes in the buffers, and gives what must be checked, with the active file's first."""
        if self._homes is None:
            self._homes = self._find_homes()
        pending, found = list(self._homes.items()), dict[Path, Project]()
        for folder, is_inside in pending:
            if folder not in found:
                project = found[folder] = self._project(folder, self.is_trusted and is_inside)
                with self.guarding(project):
                    project.follow_buffers(self.buffers)
                    if listing := project.listing():
                        pending += [(folder / name, is_inside) for name in listing.files.nested]
        for folder, project in self.projects.items():
            if found.get(folder) is not project:
                project.close()
        self.projects = found
        return [each for each in self.nearest_first(self.active) if each.is_stale]

    def nearest_first(self, path: str) -> list[Project]:
        """The project that holds a file, then those above it, then those that may share it."""

        def distance(project: Project) -> int:
            return -len(project.folder.parts) if Path(path).is_relative_to(project.folder) else 0

        return sorted(self.projects.values(), key=distance)

    def uri_of(self, path: str) -> str:
        """As the editor would spell it."""
        if buffer := self.buffers.get(path):
            return buffer.uri
        for real, named in self._roots.items():
            if Path(path).is_relative_to(real):
                return from_fs_path(str(named / Path(path).relative_to(real))) or ""
        return from_fs_path(path) or ""

    @contextmanager
    def guarding(self, project: Project) -> Iterator[None]:
        """An internal error costs one project its result, until the next change."""
        try:
            yield
        except Exception as error:
            self._log_error()
            advice = "this is a bug in portlint: please report it"
            project.fail(f"not checked, after an internal error: {describe(error)}\n{advice}")

    def close(self) -> None:
        while self.projects:
            self.projects.popitem()[1].close()

    def _project(self, folder: Path, is_trusted: bool) -> Project:
        known = self.projects.get(folder)
        return known if known and known.is_trusted == is_trusted else Project(folder, is_trusted)

    def _find_homes(self) -> dict[Path, bool]:
        homes = {_home_of(root) or root: True for root in self._roots}
        for path in self.buffers:
            if home := _home_of(Path(path).parent):
                homes.setdefault(home, any(map(home.is_relative_to, self._roots)))
        return homes


def path_of(uri: str) -> str | None:
    """None for what is no file, such as an untitled buffer or an old revision."""
    path = to_fs_path(uri)
    return Path(os.path.realpath(path)).as_posix() if path else None


def _home_of(folder: Path) -> Path | None:
    return find_project_folder(DiskTree(folder), folder)
