"""The files of the repository that a build copies, after `.dockerignore`."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import join, normpath, relpath

from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Place, is_within
from portlint.model.records import Site


def is_copied(path: str, sources: Iterable[str]) -> bool:
    """Whether one of the files, folders or globs that `COPY` names takes a path."""
    return any(
        is_within(path, source)
        or (not source.strip("./") and path.count("../") <= source.count(".."))
        or fnmatchcase(path, source)
        or fnmatchcase(path, f"{source}/*")
        for source in sources
    )


class Context:
    def __init__(
        self, workspace: Workspace, folder: str, dockerfile: str, copies: Sequence[Place]
    ) -> None:
        self._workspace, self._folder, self._dockerfile = workspace, folder, dockerfile
        self._sources = list({each.source for each in copies})

    def has_file(self, path: str) -> bool:
        return is_copied(path, self._sources) and not self.ignoring(path)

    def ignoring(self, path: str) -> Site | None:
        """The last line that matches decides."""
        if not self._lines:
            return None
        project = self._workspace.layout.folder
        inner = relpath(join(project, path), join(project, self._folder))
        for pattern, is_excluded, site in self._lines if self._any_line.match(inner) else ():
            if pattern.match(inner):
                return site if is_excluded else None
        return None

    @cached_property
    def _any_line(self) -> re.Pattern[str]:
        """Most files match no line, and one search shows that."""
        patterns = (re.sub(r"\?P<\w+>", "?:", each.pattern) for each, _, _ in self._lines)
        return re.compile("|".join(patterns))

    @cached_property
    def _lines(self) -> list[tuple[re.Pattern[str], bool, Site]]:
        """From the last to the first."""
        workspace = self._workspace
        names = (
            f"{self._dockerfile}.dockerignore",
            workspace.inside(self._folder, ".dockerignore"),
        )
        if not (file := next(filter(workspace.exists, names), None)):
            return []
        from pathspec import GitIgnoreSpec  # slow to import

        lines = []
        for number, line in enumerate(map(str.strip, workspace.peek(file).split("\n")), 1):
            if line and not line.startswith("#"):
                # Unlike git's, every pattern starts at the root, and a last slash means nothing.
                rooted = "/" + normpath(line.removeprefix("!").strip()).lstrip("/")
                try:
                    [pattern] = GitIgnoreSpec.from_lines([rooted], backend="simple").patterns
                except ValueError:
                    continue
                if pattern.regex:
                    site = Site(file, number, 1, number, len(line) + 1)
                    lines.append((pattern.regex, not line.startswith("!"), site))
        return lines[::-1]
