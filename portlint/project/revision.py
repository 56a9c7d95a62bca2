"""A git revision as a tree, read from git's objects without touching the work tree or the index."""

import errno
import io
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from portlint.project.git import find_commit, git
from portlint.project.tree import MAX_FILE_BYTES, Kind, Tree, join, refuse_over

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_MAX_LINK_HOPS = 40


class _Blob(NamedTuple):
    repository: Path
    id: str
    size: int
    is_link: bool


class RevisionTree(Tree):
    """The files of `commit`, at the paths that they would have if it were checked out."""

    def __init__(self, repository: Path, commit: str) -> None:
        self.repository = repository
        self._blobs: dict[str, _Blob] = {}
        self._folders: dict[str, dict[str, Kind]] = {repository.as_posix(): {}}
        self._contents: dict[str, bytes] = {}
        self._list(repository, commit)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        return {
            name: kind
            for name, kind in self._folders.get(folder, {}).items()
            if kind != "link" or not self.is_folder(join(folder, name))
        }

    def exists(self, path: str) -> bool:
        return path in self._blobs or path in self._folders

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self._folders

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        blob = self._blobs.get(self.resolve(path))
        if blob is None or blob.is_link:
            raise FileNotFoundError(errno.ENOENT, "not in this revision")
        refuse_over(limit, blob.size)
        return self._content(blob)

    def resolve(self, path: str) -> str:
        path = posixpath.normpath(path)
        for _ in range(_MAX_LINK_HOPS):
            blob = self._blobs.get(path)
            if blob is None or not blob.is_link:
                break
            target = os.fsdecode(self._content(blob))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return path

    def preload(self, paths: Iterable[str]) -> None:
        blobs = (self._blobs.get(posixpath.normpath(path)) for path in paths)
        self._fetch(blob for blob in blobs if blob and blob.size <= MAX_FILE_BYTES)

    def _list(self, repository: Path, commit: str) -> None:
        listing = os.fsdecode(git(repository, "ls-tree", "-r", "-z", "--long", commit))
        for row in listing.split("\0")[:-1]:
            details, _, name = row.partition("\t")
            mode, _, object_id, size = details.split()
            path = join(repository.as_posix(), name)
            if mode != _SUBMODULE_MODE:
                self._blobs[path] = _Blob(repository, object_id, int(size), mode == _LINK_MODE)
                self._enter(path, "link" if mode == _LINK_MODE else "file")
            elif os.path.exists(join(path, ".git")) and find_commit(Path(path), object_id):
                self._list(Path(path), object_id)

    def _enter(self, path: str, kind: Kind) -> None:
        folder, name = posixpath.split(path)
        if folder not in self._folders:
            self._folders[folder] = {}
            self._enter(folder, "folder")
        self._folders[folder][name] = kind

    def _content(self, blob: _Blob) -> bytes:
        self._fetch([blob])
        return self._contents[blob.id]

    def _fetch(self, blobs: Iterable[_Blob]) -> None:
        wanted: defaultdict[Path, set[str]] = defaultdict(set)
        for blob in blobs:
            if blob.id not in self._contents:
                wanted[blob.repository].add(blob.id)
        for repository, ids in wanted.items():
            request = "".join(f"{object_id}\n" for object_id in ids).encode()
            answer = io.BytesIO(git(repository, "cat-file", "--batch", stdin=request))
            for header in answer:
                object_id, _, size = header.decode().split()
                self._contents[object_id] = answer.read(int(size))
                answer.read(1)
