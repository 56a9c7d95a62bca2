"""One project: a folder, its settings and its source, in some tree."""

import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from portlint.driver.request import Sources
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES
from portlint.project.files import Files, find_files, require_roots
from portlint.project.names import CONTRACT_NAME
from portlint.project.settings import Settings
from portlint.project.settings_file import find_settings
from portlint.project.tree import Tree, join


class ProjectFolder(NamedTuple):
    """Paths are relative to `folder`, which is absolute."""

    tree: Tree
    folder: Path
    contract: str | None
    settings: Settings
    files: Files
    isolated: bool

    def read(self, path: str) -> bytes:
        """Raises OSError with the cause."""
        return self.tree.read(join(self.folder.as_posix(), path))

    def text(self, path: str) -> str | None:
        """A file as an editor would show it, or None if it cannot be read."""
        try:
            content = self.read(path)
            return content.decode(_encoding(path, content, self.contract), "replace")
        except (OSError, LookupError, UnicodeError):
            return None

    def sources(self) -> Sources:
        """What the engine needs."""
        files = self.files
        self.preload(files.paths)
        return Sources(
            files.paths, files.reserve, self.read, self.folder.name, preload=self.preload
        )

    def preload(self, paths: Iterable[str]) -> None:
        self.tree.preload(join(self.folder.as_posix(), path) for path in paths)

    def seen_in(self, tree: Tree) -> "ProjectFolder":
        """The same folder under the same settings, as another tree has it."""
        base = self.folder.as_posix()
        has_contract = self.contract is not None and tree.exists(join(base, self.contract))
        return self._replace(
            tree=tree,
            contract=self.contract if has_contract else None,
            files=find_files(tree, self.folder, self.settings, split_nested=not self.isolated),
        )


def open_project(tree: Tree, folder: Path, *, isolated: bool = False) -> ProjectFolder:
    """The project whose folder is exactly `folder`, with or without a contract."""
    settings = Settings() if isolated else find_settings(tree, folder)
    require_roots(tree, folder, settings)
    files = find_files(tree, folder, settings, split_nested=not isolated)
    contract = CONTRACT_NAME if tree.exists((folder / CONTRACT_NAME).as_posix()) else None
    return ProjectFolder(tree, folder, contract, settings, files, isolated)


def find_project_folder(tree: Tree, start: Path) -> Path | None:
    """The folder of the nearest contract at or above `start`, within its repository."""
    for folder in (start, *start.parents):
        if tree.exists((folder / CONTRACT_NAME).as_posix()):
            return folder
        if folder == tree.repository:
            break
    return None


def _encoding(path: str, content: bytes, contract: str | None) -> str:
    if path == contract or path.endswith(JAVASCRIPT_SUFFIXES):
        return json.detect_encoding(content)
    import tokenize

    try:
        return tokenize.detect_encoding(io.BytesIO(content).readline)[0]
    except SyntaxError:
        return "utf-8-sig"
