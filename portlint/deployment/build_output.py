"""Tells the folders that a build fills, such as Django's `STATIC_ROOT`, from the service's own.

Taken for the service's, such a folder would get an empty mount over what the build put there.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from portlint.deployment.document import Document
from portlint.deployment.names import kind_of
from portlint.deployment.startup.programs import rows
from portlint.deployment.syntax.dockerfile import Dockerfile
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Service
from portlint.model.records import Finding

# Text that a build step may put into a script or a cron table, to be run later.
_WRITTEN_OUT = re.compile(
    r"""\b(?:cat|tee)\b[^\n]*<<.*|<<[^\n]*\b(?:cat|tee)\b.*"""
    r"""|\b(?:echo|printf|sed)\b(?:"[^"]*"|'[^']*'|[^;&|\n])*""",
    re.DOTALL,
)


class BuildOutput:
    def __init__(self, workspace: Workspace, services: Sequence[Service]) -> None:
        self._workspace = workspace
        self._services = [each for each in services if not each.is_dev]

    def holds(self, finding: Finding) -> bool:
        """Whether only the build writes there."""
        return finding.shape == "folder" and self._is_one_of(self._settings, finding)

    def is_prefilled(self, finding: Finding) -> bool:
        built = (row["setting"] for row in rows()["step"] if row["command"] in self._built_words)
        return finding.shape == "folder" and self._is_one_of(list(built), finding)

    def _is_one_of(self, settings: Sequence[str], finding: Finding) -> bool:
        lines = self._workspace.peek(finding.site.file).split("\n") if settings else []
        line = "".join(lines[finding.site.line - 1 : finding.site.line])
        return any(re.match(rf"\W*{setting}\b", line) for setting in settings)

    @cached_property
    def _built_words(self) -> set[str]:
        """Those of the commands that the images' builds run."""
        images = (each.contents for each in self._services if each.contents)
        return {word for image in images for command in image.ran() for word in command.words}

    @cached_property
    def _settings(self) -> list[str]:
        """Those whose command only the image's build can be running."""
        services, code = self._services, self._workspace.code
        if not any(each.command for each in services) or not all(s.is_followed for s in services):
            return []
        run = {word for each in services for command in each.commands for word in command.words}
        return [
            row["setting"]
            for row in rows()["step"]
            if row["command"] not in run
            and code.has_word(row["setting"])
            # Such a library writes there while it serves, unless the build has done its work.
            and all(
                not code.is_quoted(library) or (command in self._built_words and command not in run)
                for library, command in row["also-written-by"].items()
            )
            and not self._is_mentioned(row["command"])
        ]

    def _is_mentioned(self, command: str) -> bool:
        """A cron table, a Makefile or any other file that names a command may be running it."""
        workspace, layout = self._workspace, self._workspace.layout
        if workspace.code.has_outside_comments(command):
            return True
        for path in layout.unscanned():
            try:
                content = layout.read(path).replace(b"\0", b"")  # UTF-16 too
            except (FileNotFoundError, IsADirectoryError):  # a link to nothing, or to a folder
                continue
            except OSError:
                return True
            if command.encode() in content and command in _runnable(path, workspace.peek(path)):
                return True
        return False


def _runnable(path: str, text: str) -> str:
    """A file's text without its comment lines, and a Dockerfile's without what the build runs."""
    if kind_of(path) != "dockerfile":
        return re.sub(r"(?m)^[ \t]*#.*", "", text)
    kept: list[str] = []
    for each in Dockerfile(Document(path, text)).instructions():
        whole = "\n".join([each.text, *(body.text for body in each.heredocs.values() if body)])
        kept += _WRITTEN_OUT.findall(whole) if each.keyword == "RUN" else [whole]
    return "\n".join(kept)
