"""Where a project's files are stored. Every path here is absolute, with forward slashes."""

import errno
import os
import posixpath
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal

from portlint.model.errors import PortlintError
from portlint.project.git import GitError, ask, find_repository, list_files
from portlint.project.partial import NO_SUBMODULE, SPARSE, Gaps, LeftOut

Kind = Literal["file", "folder", "link"]

MAX_FILE_BYTES = 64 << 20
HEAD_BYTES = 200


class Tree(ABC):
    """Files on disk or in a git revision. Reading and listing raise OSError with the cause."""

    repository: Path | None
    refusal: GitError | None = None
    """Why git would not speak of the folder, once it has been listed."""

    @abstractmethod
    def entries(self, folder: str) -> Mapping[str, Kind]:
        """What a folder holds, by name."""

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """A regular file's bytes, unless there are more than `limit`."""

    @abstractmethod
    def resolve(self, path: str) -> str:
        """The path with its links followed."""

    def head(self, path: str) -> bytes:
        """Enough of a file to show its shebang."""
        return self.read(path)[:HEAD_BYTES]

    def preload(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Announce reads, for a tree that is faster in bulk."""

    def ignored(self, folder: str) -> frozenset[str] | None:
        """The git-ignored paths below a folder; None if only .gitignore files can tell."""
        return frozenset()

    def is_left_out(self, path: str) -> bool:
        """Whether a file or folder is listed only because git tracks it: it is not on the disk."""
        return False

    def is_tracked(self, folder: Path, name: str) -> bool:
        """Whether git knows the file that has this name from the folder."""
        return True


class DiskTree(Tree):
    """The work tree as it is now. What git left out of it is listed, and cannot be read."""

    def __init__(self, folder: Path) -> None:
        self.repository = find_repository(folder)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        gaps = self._gaps
        if folder in gaps.submodules:
            raise LeftOut(NO_SUBMODULE)
        found: dict[str, Kind] = {
            name: "file" if join(folder, name) in gaps.files else "folder"
            for name in gaps.children.get(folder, ())
        }
        if folder in gaps:
            return found
        with os.scandir(folder) as listing:
            for entry in listing:
                if not entry.is_symlink():
                    found[entry.name] = "folder" if entry.is_dir() else "file"
                else:
                    found[entry.name] = "link"
        return found

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if self.is_left_out(path):
            raise LeftOut(SPARSE)
        with _open_regular(path) as file:
            refuse_over(limit, os.fstat(file.fileno()).st_size)
            return file.read()

    def head(self, path: str) -> bytes:
        with _open_regular(path) as file:
            return file.read(HEAD_BYTES)

    def resolve(self, path: str) -> str:
        return Path(os.path.realpath(path)).as_posix()

    def ignored(self, folder: str) -> frozenset[str] | None:
        place = Path(folder)
        repository = find_repository(place)
        if repository is None:
            return None
        try:
            if place != repository and ask(place, "check-ignore", "--no-index", "."):
                return None  # a folder that was asked for is scanned even if git ignores it
            names = list_files(place, "--others", "--ignored", "--exclude-standard", "--directory")
        except GitError:
            return None
        return frozenset(join(folder, name.rstrip("/")) for name in names)

    def is_left_out(self, path: str) -> bool:
        return bool(self._gaps.children) and posixpath.normpath(path) in self._gaps

    def is_tracked(self, folder: Path, name: str) -> bool:
        try:
            return bool(list_files(folder, "--cached", "--", f":(literal){name}"))
        except GitError:
            return False

    @cached_property
    def _gaps(self) -> Gaps:
        gaps = Gaps()
        try:
            if self.repository:
                gaps.add_repository(self.repository.as_posix())
        except GitError as error:
            if error.status is not None:  # where git is not installed, nothing was refused
                self.refusal = error
        return gaps


class TrackedTree(DiskTree):
    """The work tree, listing only what git's index knows."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.repository is None:
            raise PortlintError(f"--tracked needs a git repository, and {folder} is not in one")
        root = self.repository.as_posix()
        self._known: set[str] = set()
        for name in list_files(self.repository, "--cached", "--recurse-submodules"):
            while name and join(root, name) not in self._known:
                self._known.add(join(root, name))
                name = name.rpartition("/")[0]

    def entries(self, folder: str) -> Mapping[str, Kind]:
        return {
            name: kind
            for name, kind in super().entries(folder).items()
            if (path := join(folder, name)) in self._known or self.is_left_out(path)
        }

    def ignored(self, folder: str) -> frozenset[str]:
        return frozenset()


def join(folder: str, name: str) -> str:
    """`posixpath.join` for a relative name, at a tenth of the cost."""
    return f"{folder}{name}" if folder.endswith("/") else f"{folder}/{name}"


def relative(path: str | Path, folder: str | Path) -> str:
    """The way from `folder` to `path`, with forward slashes."""
    return os.path.relpath(path, folder).replace(os.sep, "/")


def refuse_over(limit: int, size: int) -> None:
    if size > limit:
        raise OSError(errno.EFBIG, f"larger than the limit of {limit >> 20} MiB")


def _open_regular(path: str) -> BinaryIO:
    # Opening a FIFO would wait for a writer, and a device may never end.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    return open(path, "rb", buffering=0)
