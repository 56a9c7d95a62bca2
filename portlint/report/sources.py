"""Reads a project's files as lines, each file once."""

import re

from portlint.results import ProjectReport
from portlint.secrecy import redact_source, redact_urls

# Not str.splitlines: a form feed or U+2028 does not start a line.
_LINE_END = re.compile(r"\r\n?|\n")


class Sources:
    """With `redacted`, the lines are safe to quote."""

    def __init__(self, project: ProjectReport, *, redacted: bool) -> None:
        self._project = project
        self._redacted = redacted
        self._files: dict[str, list[str]] = {}

    def line(self, file: str, number: int) -> str | None:
        """The line without its ending, or None if there is no such line to read."""
        if file not in self._files:
            self._files[file] = self._read(file)
        lines = self._files[file]
        return lines[number - 1] if 0 < number <= len(lines) else None

    def _read(self, file: str) -> list[str]:
        text = self._project.source(file)
        if text is None:
            return []
        if self._redacted and file == self._project.contract:
            text = redact_urls(text)
        elif self._redacted:
            text = redact_source(file, text, self._project.findings)
        return _LINE_END.split(text)
