"""Reads a project's files by line, each file once."""

import re
from collections import defaultdict

from portlint.model.records import Finding
from portlint.model.results import ProjectReport
from portlint.model.secrecy import RedactedSource, redact_urls

# Not str.splitlines: a form feed or U+2028 does not start a line.
_LINE_END = re.compile(r"\r\n?|\n")


class Sources:
    """Lines come without their endings. One that cannot be read is empty."""

    def __init__(self, project: ProjectReport) -> None:
        self._project = project
        self._lines: dict[str, list[str]] = {}
        self._redacted: dict[str, RedactedSource] = {}
        self._findings: defaultdict[str, list[Finding]] = defaultdict(list)
        for finding in project.findings:
            for file in {finding.site.file, *(step.site.file for step in finding.trace)}:
                self._findings[file].append(finding)

    def raw(self, file: str, number: int) -> str:
        """The line as it is, for measuring. It may hold a credential."""
        if file not in self._lines:
            self._lines[file] = _LINE_END.split(self._project.source(file) or "")
        lines = self._lines[file]
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def quotable(self, file: str, number: int) -> str:
        """The line with its credentials masked."""
        if file == self._project.contract:
            return redact_urls(self.raw(file, number))
        if file not in self._redacted:
            source = self._project.source(file) or ""
            self._redacted[file] = RedactedSource(file, source, self._findings[file])
        return self._redacted[file].line(number) or ""
