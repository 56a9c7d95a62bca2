"""A project's files as the editor has them, kept in memory between keystrokes."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from portlint.project.tree import MAX_FILE_BYTES, DiskTree, Kind, Tree, join, refuse_over
from portlint.server.git_inputs import git_inputs

Stamp = tuple[int, int, int, int] | None


class EditorTree(Tree):
    """The disk, under the open buffers.

    It notes the state of every file and folder that it is asked about, and so `refresh` can tell
    whether anything that a check relied on has changed.
    """

    def __init__(self, folder: Path) -> None:
        self.overlay: dict[str, bytes] = {}
        """What stands in for a file, by its real path. The file need not exist."""
        self._folder = folder
        self._stamps: dict[str, Stamp] = {}
        self._real: dict[str, str] = {}
        self._saved: dict[str, bytes] = {}
        self._git_inputs: dict[Path, set[str]] = {}
        self._forget_listings()

    def refresh(self, suspects: Collection[str] = ()) -> bool:
        """Forgets what has changed on disk, and the `suspects`. Says whether there was any."""
        changed = [p for p, was in self._stamps.items() if p in suspects or stamp_of(p) != was]
        for path in changed:
            del self._stamps[path]
            self._real.pop(path, None)
            self._saved.pop(path, None)
        if changed:
            known = self._git_inputs.items()
            self._git_inputs = {root: paths for root, paths in known if paths.isdisjoint(changed)}
            self._forget_listings()
        return bool(changed)

    def watch(self, path: str) -> None:
        """Call it before reading, so that a change in between is not missed."""
        if path not in self._stamps:
            self._stamps[path] = stamp_of(path)

    def has_read(self, real_path: str) -> bool:
        return real_path in self._real.values()

    def entries(self, folder: str) -> Mapping[str, Kind]:
        self.watch(folder)
        unsaved = self._unsaved_in(folder)
        try:
            saved = self._entries(folder)
        except FileNotFoundError:
            if not unsaved:
                raise
            return unsaved
        if ".git" in saved:
            self._watch_git(Path(folder))
        if ".gitignore" in saved:  # which git reads
            self.watch(join(folder, ".gitignore"))
        return {**unsaved, **saved} if unsaved else saved

    def exists(self, path: str) -> bool:
        self.watch(path)
        return path in self.overlay or self._disk.exists(path)

    def is_folder(self, path: str) -> bool:
        return self._disk.is_folder(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """An unchanged file is the same object each time."""
        data = self.overlay.get(self._real.get(path) or self.resolve(path))
        if data is None and (data := self._saved.get(path)) is None:
            data = self._saved[path] = self._disk.read(path, limit)
        refuse_over(limit, len(data))
        return data

    def head(self, path: str) -> bytes:
        return super().head(path) if self.resolve(path) in self.overlay else self._disk.head(path)

    def resolve(self, path: str) -> str:
        if path not in self._real:
            self.watch(path)
            self._real[path] = self._disk.resolve(path)
        return self._real[path]

    def ignored(self, folder: str) -> frozenset[str] | None:
        return self._ignored(folder)

    def is_left_out(self, path: str) -> bool:
        is_left_out = self._disk.is_left_out(path)
        self.refusal = self._disk.refusal
        return is_left_out

    def is_tracked(self, folder: Path, name: str) -> bool:
        return self._is_tracked(folder, name)

    def _unsaved_in(self, folder: str) -> dict[str, Kind]:
        prefix = join(folder, "")
        below = (p for p in self.overlay if p.startswith(prefix) and not os.path.lexists(p))
        parts = (path.removeprefix(prefix).partition("/") for path in below)
        return {name: "folder" if slash else "file" for name, slash, _ in parts}

    def _forget_listings(self) -> None:
        disk = self._disk = DiskTree(self._folder)
        self.repository = disk.repository
        self._entries = cache(disk.entries)
        self._ignored = cache(disk.ignored)
        self._is_tracked = cache(disk.is_tracked)
        if self.repository:
            self._watch_git(self.repository)
        for above in self._folder.parents:
            if self.repository is None or above.is_relative_to(self.repository):
                self.watch(join(above.as_posix(), ".gitignore"))
                self.watch(join(above.as_posix(), ".git/HEAD"))  # which `git init` would make

    def _watch_git(self, repository: Path) -> None:
        if repository not in self._git_inputs:
            self._git_inputs[repository] = git_inputs(repository)
            for path in self._git_inputs[repository]:
                self.watch(path)


def stamp_of(path: str | Path) -> Stamp:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return None
