"""Hides the defaults of secret variables, and the values that are built from them.

Reports mask by a variable's name and know no contract, so the marks are applied before them: to
the findings, and to the source that a report may quote.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from portlint.contract import GRAMMARS, Contract, Entries
from portlint.model.records import Finding, Inventory
from portlint.model.secrecy import RedactedSource, looks_secret, redact_urls, shown_default
from portlint.model.secrecy.derived import SHORTEST_SECRET, without_derived_secrets
from portlint.model.secrecy.names import hides_default
from portlint.model.secrecy.source import mask_literals
from portlint.project import ProjectFolder


class Marks:
    def __init__(self, *contracts: Contract | None) -> None:
        """None is a contract that could not be read, and may mark any variable."""
        marked = (entry for each in contracts if each for entry in each.env if entry.secret)
        self._entries = Entries(GRAMMARS["env"], marked)
        lists = (each.entries(kind) for each in contracts if each for kind in GRAMMARS)
        self._public = {entry.value for entries in lists for entry in entries}
        self._all = None in contracts
        self.is_secret = cache(self._is_secret)

    def conceal(self, inventory: Inventory) -> Inventory:
        return inventory._replace(findings=self.without_defaults(inventory.findings))

    def without_defaults(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        kept = without_derived_secrets(findings, self.is_secret, self._public)
        return tuple(map(self._with_shown_default, kept))

    def source(
        self, project: ProjectFolder, findings: Iterable[Finding]
    ) -> Callable[[str], str | None]:
        """Reads the project's files with secret defaults masked. `findings` are as analysed."""
        found = list(findings)
        defaults = {
            each.default
            for each in found
            if each.kind == "env" and each.default and len(each.default) >= SHORTEST_SECRET
            if self.is_secret(each.value) or hides_default(each.value, each.default)
        }

        has_marks = bool(self._entries or self._all)
        shown = self.without_defaults(found) if has_marks else ()

        def read(file: str) -> str | None:
            text = project.text(file)
            if text is None or file == project.contract:
                return text
            if has_marks:
                text = RedactedSource(file, text, shown, self.is_secret).text()
            return mask_literals(file, text, defaults)

        return cache(read)

    def _with_shown_default(self, finding: Finding) -> Finding:
        name = finding.value
        if finding.kind == "env" and (finding.description or finding.choices):
            finding = self._with_shown_details(finding)
        if finding.kind != "env" or finding.default is None:
            return finding
        shown = "*" if self.is_secret(name) else shown_default(name, finding.default)
        return finding._replace(default=shown)

    def _with_shown_details(self, finding: Finding) -> Finding:
        """A comment may repeat a secret's default, and its choices are its possible values."""
        name, default, text = finding.value, finding.default or "", finding.description
        if text and len(default) >= SHORTEST_SECRET:
            is_hidden = self.is_secret(name) or hides_default(name, default)
            text = text.replace(default, "*") if is_hidden else text
        choices = () if self.is_secret(name) or looks_secret(name) else finding.choices
        return finding._replace(description=text and redact_urls(text), choices=choices)

    def _is_secret(self, name: str) -> bool:
        """A name that is only partly known is secret if it could be a marked one."""
        entries = self._entries
        if self._all or not entries:
            return self._all
        return len(entries.unused([name])) < len(entries) if "*" in name else entries.covers(name)
