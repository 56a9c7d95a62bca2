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
        if finding.kind != "writes" or finding.shape != "folder" or not self._settings:
            return False
        lines = self._workspace.peek(finding.site.file).split("\n")
        line = "".join(lines[finding.site.line - 1 : finding.site.line])
        return any(re.match(rf"\W*{setting}\b", line) for setting in self._settings)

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
            and not any(map(code.is_quoted, row["unless-in-code"]))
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
