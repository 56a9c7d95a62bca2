"""Tells the folders that a build fills, such as Django's `STATIC_ROOT`, from the service's own.

Taken for the service's, such a folder would get an empty mount over what the build put there.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from portlint.deployment.startup.programs import rows
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Service
from portlint.model.records import Finding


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
        """Those whose command neither a service's start-up nor the code runs."""
        services, code = self._services, self._workspace.code
        if not any(each.command for each in services) or not all(s.is_followed for s in services):
            return []
        run = {word for each in services for command in each.commands for word in command.words}
        return [
            row["setting"]
            for row in rows()["step"]
            if row["command"] not in run
            and code.has_word(row["setting"])
            and not any(map(code.is_quoted, (row["command"], *row["unless-in-code"])))
        ]
