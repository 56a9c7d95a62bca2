"""Finds the repository's file behind a path on the service's machine."""

from collections.abc import Sequence
from posixpath import basename, join, normpath

from portlint.deployment.entries import closest
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Place, is_within


class Locator:
    def __init__(self, workspace: Workspace, places: Sequence[Place], workdir: str) -> None:
        self._workspace = workspace
        self._workdir = workdir
        placed = ((source, target) for source, target in places if target)
        self._places = sorted(placed, key=lambda each: -len(each[1]))

    def find(self, word: str, folder: str) -> str | None:
        """Through what was copied or mounted, or else the one file whose path ends alike."""
        workspace, path = self._workspace, normpath(join(self._workdir, folder, word))
        for source, target in self._places:
            is_on_path = target.endswith(f"bin/{word}") or (
                target.endswith("bin") and basename(source) == word
            )
            if is_on_path or is_within(path, target):
                inner = "" if is_on_path else path.removeprefix(target).lstrip("/")
                # `COPY start /bin/` names no file.
                if inner == basename(source) and source in self._named(inner):
                    return source
                if (found := workspace.inside(source, inner)) in self._named(basename(found)):
                    return found
        if "/" not in word and "." not in word:
            return None
        alike = self._named(basename(word))
        matches = closest(word, alike) or closest(f"*/{word}", alike)
        return matches[0] if len(matches) == 1 else None

    def _named(self, name: str) -> list[str]:
        return [*self._workspace.named(name), *self._workspace.entries.named(name)]
