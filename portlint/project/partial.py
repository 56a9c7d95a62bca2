"""Finds what git tracks but has left out of a work tree, so that it does not pass for deleted."""

import os
import posixpath
import re
from pathlib import Path

from portlint.project.git import git

SPARSE = "the sparse checkout leaves it out"
NO_SUBMODULE = "the submodule is not checked out"
NO_COMMIT = "the submodule is not checked out, or lacks that commit"
NO_OBJECT = "the clone lacks its content, and could not fetch it"
REASONS = (SPARSE, NO_SUBMODULE, NO_COMMIT, NO_OBJECT)
REFUSED = "git refuses this folder, so files that it tracks may have been missed"

# A row of `ls-files -t --stage`: the tag `S` is a file to skip, and the mode 160000 a submodule.
_ROW = re.compile(rb"\0(?:S (\d+)|. (160000)) [^\t]*\t([^\0]*)")


class LeftOut(OSError):
    """git has the code, but not here. `strerror` says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(0, reason)


class Gaps:
    """The gaps in a work tree and its submodules. Paths are absolute."""

    def __init__(self) -> None:
        self.children: dict[str, set[str]] = {}
        """The names that are missing from each folder, which may be missing too."""
        self.files: set[str] = set()
        self.submodules: set[str] = set()

    def add_repository(self, root: str) -> None:
        """Raises GitError."""
        listing = git(Path(root), "ls-files", "-z", "-t", "--stage")
        for sparse_mode, mode, name in _ROW.findall(b"\0" + listing):
            path = posixpath.join(root, os.fsdecode(name))
            if (sparse_mode or mode) != b"160000":
                if not os.path.lexists(path):
                    self.files.add(path)
                    self._enter(path)
            elif os.path.exists(f"{path}/.git"):
                self.add_repository(path)
            elif _is_empty(path):  # a build may have copied the files in, without their `.git`
                self.submodules.add(path)
                self._enter(path)

    def __contains__(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return name in self.children.get(folder, ())

    def _enter(self, path: str) -> None:
        while path not in self:
            folder, name = posixpath.split(path)
            self.children.setdefault(folder, set()).add(name)
            if os.path.isdir(folder):
                return
            path = folder


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
