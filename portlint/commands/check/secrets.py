"""Hides the values of the variables that a contract marks `secret`.

Reports mask by a variable's name and know no contract, so the marks are applied before them: to
the findings, and to the source that a report may quote.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from portlint.contract import GRAMMARS, Contract, Entries
from portlint.model.records import Finding, Inventory
from portlint.model.secrecy import RedactedSource
from portlint.model.secrecy.source import mask_literals
from portlint.project import ProjectFolder

_SHORTEST_SECRET = 4
"""A shorter default, such as `0`, stands all over a program for other reasons."""


class Marks:
    def __init__(self, *contracts: Contract | None) -> None:
        """None is a contract that could not be read, and may mark any variable."""
        marked = (entry for each in contracts if each for entry in each.env if entry.secret)
        self._entries = Entries(GRAMMARS["env"], marked)
        self._all = None in contracts
        self.is_secret = cache(self._is_secret)

    def conceal(self, inventory: Inventory) -> Inventory:
        return inventory._replace(findings=self.without_defaults(inventory.findings))

    def without_defaults(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(
            each._replace(default="*")
            if each.default is not None and self.is_secret(each.value)
            else each
            for each in findings
        )

    def source(
        self, project: ProjectFolder, findings: Iterable[Finding]
    ) -> Callable[[str], str | None]:
        """Reads the project's files with the marked values masked. `findings` are as analysed."""
        if not (self._entries or self._all):
            return project.text
        found = list(findings)
        defaults = {
            each.default
            for each in found
            if each.default and len(each.default) >= _SHORTEST_SECRET and self.is_secret(each.value)
        }

        def read(file: str) -> str | None:
            text = project.text(file)
            if text is None or file == project.contract:
                return text
            masked = RedactedSource(file, text, found, self.is_secret).text()
            return mask_literals(file, masked, defaults)

        return cache(read)

    def _is_secret(self, name: str) -> bool:
        """A name that is only partly known is secret if it could be a marked one."""
        entries = self._entries
        if self._all or not entries:
            return self._all
        return len(entries.unused([name])) < len(entries) if "*" in name else entries.covers(name)
