"""A git revision as a tree, read from git's objects without touching the work tree or the index."""

import errno
import io
import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portlint.project import names
from portlint.project.git import GitError, find_commit, git
from portlint.project.partial import NO_COMMIT, NO_OBJECT, LeftOut
from portlint.project.tree import MAX_FILE_BYTES, Kind, Tree, join, refuse_over

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_MAX_LINK_HOPS = 40


class _Blob(NamedTuple):
    repository: Path
    id: str
    is_link: bool


class RevisionTree(Tree):
    """The files of `commit`, at the paths that they would have if it were checked out.

    A partial clone would make a round trip for each file that it lacks. So at the first of them,
    all the source under `scope` is fetched at once.
    """

    def __init__(self, repository: Path, commit: str, scope: Collection[Path] = ()) -> None:
        self.repository = repository
        self._scope = tuple(join(folder.as_posix(), "") for folder in scope)
        self._blobs: dict[str, _Blob] = {}
        self._folders: dict[str, dict[str, Kind]] = {repository.as_posix(): {}}
        self._contents: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}
        self._missing: set[str] = set()
        self._asked_for: set[str] = set()
        self._missing_submodules: set[str] = set()
        self._list(repository, commit)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        if folder in self._missing_submodules:
            raise LeftOut(NO_COMMIT)
        return self._folders.get(folder, {})

    def exists(self, path: str) -> bool:
        return path in self._blobs or path in self._folders

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self._folders

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        blob = self._blobs.get(self.resolve(path))
        if blob is None or blob.is_link:
            raise FileNotFoundError(errno.ENOENT, "not in this revision")
        self._load([blob])
        if blob.id in self._missing:
            raise LeftOut(NO_OBJECT)
        refuse_over(min(limit, MAX_FILE_BYTES), self._sizes[blob.id])
        return self._contents[blob.id]

    def resolve(self, path: str) -> str:
        path = posixpath.normpath(path)
        for _ in range(_MAX_LINK_HOPS):
            blob = self._blobs.get(path)
            if blob is None or not blob.is_link:
                break
            self._load([blob])
            if blob.id not in self._contents:
                break
            target = os.fsdecode(self._contents[blob.id])
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return path

    def preload(self, paths: Iterable[str]) -> None:
        self._load(filter(None, (self._blobs.get(posixpath.normpath(path)) for path in paths)))

    def _list(self, repository: Path, commit: str) -> None:
        listing = os.fsdecode(git(repository, "ls-tree", "-r", "-z", commit))
        for row in listing.split("\0")[:-1]:
            details, _, name = row.partition("\t")
            mode, _, object_id = details.split()
            path = join(repository.as_posix(), name)
            if mode != _SUBMODULE_MODE:
                self._blobs[path] = _Blob(repository, object_id, mode == _LINK_MODE)
                self._enter(path, "link" if mode == _LINK_MODE else "file")
            elif os.path.exists(join(path, ".git")) and find_commit(Path(path), object_id):
                self._list(Path(path), object_id)
            else:
                self._missing_submodules.add(path)
                self._folders[path] = {}
                self._enter(path, "folder")
        # Any other way of asking whether an object is there would fetch it.
        options = ("--objects", "--no-object-names", "--missing=print")
        objects = git(repository, "rev-list", *options, f"{commit}^{{tree}}").decode().split()
        self._missing.update(each[1:] for each in objects if each.startswith("?"))

    def _enter(self, path: str, kind: Kind) -> None:
        folder, name = posixpath.split(path)
        if folder not in self._folders:
            self._folders[folder] = {}
            self._enter(folder, "folder")
        self._folders[folder][name] = kind

    def _load(self, blobs: Iterable[_Blob]) -> None:
        wanted = {blob for blob in blobs if blob.id not in self._sizes}
        untried = self._missing - self._asked_for if wanted else ()
        if lacking := {blob for blob in wanted if blob.id in untried}:
            self._download(lacking)
        for repository, ids in _by_repository(b for b in wanted if b.id not in self._missing):
            for row in git(repository, "cat-file", "--batch-check", stdin=_lines(ids)).splitlines():
                object_id, _, size = row.decode().split()
                self._sizes[object_id] = int(size)
            small = (each for each in ids if self._sizes[each] <= MAX_FILE_BYTES)
            answer = io.BytesIO(git(repository, "cat-file", "--batch", stdin=_lines(small)))
            for header in answer:
                object_id, _, size = header.decode().split()
                self._contents[object_id] = answer.read(int(size))
                answer.read(1)

    def _download(self, needed: set[_Blob]) -> None:
        likely = (
            blob
            for path, blob in self._blobs.items()
            for folder in self._scope
            if path.startswith(folder) and (blob.is_link or names.may_be_read(path[len(folder) :]))
        )
        for repository, ids in _by_repository((*needed, *likely)):
            lacking = (ids & self._missing) - self._asked_for
            self._asked_for |= lacking
            with suppress(GitError):  # they stay missing, and reading one says so
                # To pack them, git fetches them in one request, from the remote that it knows.
                git(repository, "pack-objects", "--stdout", "--window=0", stdin=_lines(lacking))
                self._missing -= lacking


def _by_repository(blobs: Iterable[_Blob]) -> Iterable[tuple[Path, set[str]]]:
    ids: defaultdict[Path, set[str]] = defaultdict(set)
    for blob in blobs:
        ids[blob.repository].add(blob.id)
    return ids.items()


def _lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{object_id}\n" for object_id in ids).encode()
