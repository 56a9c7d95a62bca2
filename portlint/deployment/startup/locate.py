"""Finds the repository's file behind a path on the service's machine."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join, normpath, relpath

from portlint.deployment.document import Document
from portlint.deployment.entries import closest
from portlint.deployment.names import kind_of
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Place, is_within


class Locator:
    def __init__(
        self,
        workspace: Workspace,
        places: Sequence[Place],
        workdir: str,
        heredocs: Mapping[str, Document],
    ) -> None:
        self._workspace = workspace
        self._workdir = workdir
        placed = ((source, target) for source, target in places if target)
        self._places = sorted(placed, key=lambda each: -len(each[1]))
        self._heredocs = heredocs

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
                if inner == basename(source) and self._is_file(source):
                    return source
                if self._is_file(found := workspace.inside(source, inner)):
                    return found
        if "/" not in word and "." not in word:
            return None
        alike = self._named(basename(word))
        matches = closest(word, alike) or closest(f"*/{word}", alike)
        return matches[0] if len(matches) == 1 else None

    def peek(self, word: str, folder: str) -> str:
        """The text of what may be any kind of file."""
        if heredoc := self._heredoc(word, folder):
            return heredoc.text
        return self._workspace.peek(path) if (path := self.find(word, folder)) else ""

    def open(self, word: str, folder: str) -> Document | None:
        """One that is there and cannot be read is reported."""
        if heredoc := self._heredoc(word, folder):
            return heredoc
        if path := self.find(word, folder):
            with self._workspace.reporting(path):
                return self._workspace.open(path)
        return None

    def manifest(self, folder: str) -> str:
        """The package.json of a folder, or else the project's."""
        workspace, path = self._workspace, normpath(join(self._workdir, folder))
        inside = (
            workspace.inside(source, relpath(join(path, "package.json"), target))
            for source, target in self._places
            if is_within(path, target)
        )
        candidates = (*inside, workspace.inside(folder.lstrip("/"), "package.json"))
        return next(filter(workspace.exists, candidates), "package.json")

    def matching(self, pattern: str, beside: str = "") -> list[str]:
        """The files that a glob names. A relative one starts at the folder of the file `beside`."""
        homes = [beside, *(self._places_of(beside) if beside else ())]
        patterns = {normpath(join(dirname(home), pattern)) for home in homes}
        return [
            path
            for path in sorted(self._workspace.layout.others)
            if any(
                fnmatchcase(p, each) for p in (path, *self._places_of(path)) for each in patterns
            )
        ]

    def _places_of(self, path: str) -> Iterator[str]:
        """Where the service may have a file of the repository."""
        for source, target in self._places:
            if fnmatchcase(path, source):
                yield from (
                    target,
                    join(target.partition("/*")[0], basename(path)),
                )
            elif is_within(path, source):
                yield normpath(join(target, relpath(path, source)))

    def _heredoc(self, word: str, folder: str) -> Document | None:
        path = normpath(join(self._workdir, folder, word))
        found = (d for p, d in self._heredocs.items() if p == path or p.endswith(f"bin/{word}"))
        return next(found, None)

    def _is_file(self, path: str) -> bool:
        """A script counts even in a folder that is not searched, such as `.docker/`."""
        layout = self._workspace.layout
        return path in self._named(basename(path)) or (
            kind_of(path) in ("shell", "configuration")
            and self._workspace.exists(path)
            and not layout.is_excluded(path)
            and layout.is_shared(path)
        )

    def _named(self, name: str) -> list[str]:
        return [*self._workspace.named(name), *self._workspace.entries.named(name)]
