"""A fresh copy of a project, with a home and a temporary folder of its own."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from portlint.contract import Contract
from portlint.model.errors import PortlintError
from portlint.project import ProjectFolder, relative
from portlint.project.names import ENVIRONMENT_MARKERS

_LEFT_OUT = frozenset({".git", ".hg", "__pycache__"})


class Workspace:
    def __init__(
        self, place: Path, project: ProjectFolder, roots: Sequence[Path], contract: Contract
    ) -> None:
        self._place = place
        self.home, self.tmp = place / "home", place / "tmp"
        above = Path(os.path.commonpath(roots)).parent
        self.moved = {root: place / "copy" / root.relative_to(above) for root in roots}
        # What earlier runs left in the user's tree is no part of the project.
        self._scratch = {
            Path(path)
            for path in project.tree.ignored(project.folder.as_posix()) or ()
            if any(
                entry.value != "." for entry in contract.writes.covering(relative(path, roots[0]))
            )
        }
        try:
            self.home.mkdir()
            self.tmp.mkdir()
            for root, copy in self.moved.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                self._copy(root, copy)
        except OSError as error:
            raise PortlintError(f"cannot copy {error.filename}: {error.strerror}") from None

    def path(self, original: Path) -> Path | None:
        """Where a path of the user's tree is in the copy."""
        for root, copy in self.moved.items():
            if original.is_relative_to(root):
                return copy / original.relative_to(root)
        return None

    def redirect(self, text: str) -> str:
        """An argument or a value, with its absolute paths into the user's tree led to the copy."""
        copies = {str(root): str(copy) for root, copy in self.moved.items()}
        pattern = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, copies))})(?![\w.-])"
        return re.sub(pattern, lambda found: copies[found[0]], text)

    def _copy(self, source: Path, target: Path) -> None:
        if source.is_symlink():
            destination = Path(os.path.realpath(source))
            target.symlink_to(self.path(destination) or destination)
        elif source.is_file():
            shutil.copy2(source, target)
        elif source.is_dir() and source not in self.moved and _is_installation(source):
            target.symlink_to(source)  # large, and tied to where it was made
        elif source.is_dir():
            target.mkdir(exist_ok=True)
            for child in source.iterdir():
                if not (child.name in _LEFT_OUT or child in self._scratch or child == self._place):
                    self._copy(child, target / child.name)


def _is_installation(folder: Path) -> bool:
    return folder.name == "node_modules" or any((folder / n).exists() for n in ENVIRONMENT_MARKERS)
