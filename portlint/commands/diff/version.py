"""One side of a comparison, analysed and judged."""

from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import Literal

from portlint.commands.check.checker import Checker
from portlint.commands.check.secrets import Marks
from portlint.commands.confine.gather import gather
from portlint.commands.confine.needs import Variable
from portlint.commands.diff.projects import without_folders
from portlint.commands.diff.records import Place
from portlint.contract import (
    DYNAMIC,
    GRAMMARS,
    POLICY_KINDS,
    Contract,
    Entries,
    Entry,
    entry_for,
    uses,
)
from portlint.contract.propose import fewest_entries
from portlint.driver.request import Options
from portlint.model.deployment import is_within
from portlint.model.records import Finding, Site
from portlint.project import Settings, relative
from portlint.project.partial import REASONS


class Version:
    def __init__(
        self,
        side: Literal["before", "after"],
        checker: Checker,
        contract: Contract,
        other_settings: Settings,
        marks: Marks,
        options: Options,
    ) -> None:
        self.side = side
        self.checker = checker
        self.project = checker.project
        self.contract = contract.without_external() if self.project.isolated else contract
        self._marks = marks
        self.inventory = marks.conceal(checker.inventory(options))
        self.verdict = checker.judge(self.inventory, contract)
        self.out_of_sight = self._seen_only_under(other_settings, options)
        self.variables = cache(self._variables)

    @cached_property
    def assumptions(self) -> list[Finding]:
        """All that the code assumes, whatever comments and settings do to hide it."""
        # Judged with no comments, so that an `assume` does not take the place of its finding.
        bare = self.checker.judge(self.inventory._replace(comments=()), self.contract).findings
        return list(dict.fromkeys((*self.verdict.findings, *bare, *self.out_of_sight)))

    def _variables(self, *, dev: bool) -> dict[str, Variable]:
        """Those with a known name, as the exports describe them."""
        needs = gather(self.project, self.contract, self.inventory, self.assumptions, dev=dev)
        return {each.name: each for each in needs.variables if "*" not in each.name}

    def could_not_read(self, finding: Finding, reasons: Collection[str] = ()) -> bool:
        """Whether the other version's finding passes through a file that is unread in this one."""
        unread = (e for e in self.inventory.unreadable if not reasons or e.reason in reasons)
        files = (finding.site.file, *(step.site.file for step in finding.trace))
        return any(is_within(file, each.site.file) for each in unread for file in files)

    def could_not_see(self, finding: Finding) -> bool:
        """Only for what git left out. A file that did not parse may since have been repaired."""
        return self.could_not_read(finding, REASONS)

    def entries_for(self, finding: Finding) -> list[tuple[str, str]]:
        """The entries that answer a finding, each as its key in the contract and its label."""
        kind, value = finding.kind, finding.value
        if not uses([finding], kind):
            return []
        if kind in POLICY_KINDS:
            policy = self.contract.policy(kind)
            provided = policy.providers and policy.providers.covers(f"./{finding.site.file}")
            allowed = policy.mode == "system" or finding.injected or provided
            return [(kind, policy.mode)] if allowed and policy.mode != "none" else []
        if finding.rule == "fs.dynamic":
            return [(kind, each.label) for each in self.contract.writes if each.value == DYNAMIC]
        if kind == "hosts" and value.startswith("${"):
            kind, value = "env", value[2:-1]
        covering = self.contract.entries(kind).covering(value) if kind in GRAMMARS else ()
        return [(kind, entry.label) for entry in covering]

    def is_assumed(self, finding: Finding) -> bool:
        """Whether only an `assume` comment gives the value."""
        found = (*self.inventory.findings, *self.out_of_sight)
        return not any((each.kind, each.value) == (finding.kind, finding.value) for each in found)

    def row_for(self, finding: Finding) -> str:
        """The entry that covers a finding, or that `update` would add; `*` if none could."""
        kind = finding.kind
        if kind not in GRAMMARS or not uses([finding], kind) or finding.rule == "env.whole":
            return ""
        if self.contract.entries(kind).is_vague(finding.value):
            return "*" if finding.rule.endswith(".dynamic") else ""
        lists = (self.contract.entries(kind), self._proposed[kind])
        return next((entry.label for each in lists for entry in each.covering(finding.value)), "")

    @cached_property
    def _proposed(self) -> dict[str, Entries]:
        proposed, excess = {}, self.verdict.excess
        for kind, grammar in GRAMMARS.items():
            bare = (each for each in uses(self.assumptions, kind) if not self.entries_for(each))
            wanted = {each for each in map(entry_for, bare) if not each.startswith("*")}
            wide = {each for each in wanted if excess(kind, each)}
            labels = [*fewest_entries(kind, wanted - wide, excess), *sorted(wide)]
            site = self.contract.document.site(0, 0)
            entries = (Entry(grammar.clean(e), site, is_folder=e.endswith("/")) for e in labels)
            proposed[kind] = Entries(grammar, entries)
        return proposed

    def unused(self, kind: str) -> list[Entry]:
        """The entries of a list that no finding needs, `external` ones included."""
        findings = uses((*self.verdict.findings, *self.out_of_sight), kind)
        return self.contract.entries(kind).unused(each.value for each in findings)

    def places(self, sites: Iterable[Site]) -> tuple[Place, ...]:
        return tuple(
            Place(relative(self.project.folder / file, "."), line, column, self.side)
            for file, line, column in sorted({site[:3] for site in sites})
        )

    def _seen_only_under(self, settings: Settings, options: Options) -> list[Finding]:
        """What this version's own excludes, roots and catalogue rows keep from the analysis."""
        own = self.project
        if _scope(settings) == _scope(own.settings):
            return []
        other = own._replace(settings=settings).seen_in(own.tree)
        other = without_folders(other, own.files.nested)
        if settings.rows == own.settings.rows and {*other.files.paths} <= {*self.inventory.files}:
            return []
        checker = self.checker._replace(project=other)
        found = checker.judge(
            self._marks.conceal(checker.inventory(options)), self.contract
        ).findings
        seen = {(each.site, each.kind) for each in self.verdict.findings}
        return [each for each in found if (each.site, each.kind) not in seen]


def _scope(settings: Settings) -> tuple[object, ...]:
    excludes = settings.excludes.lines, settings.default_excludes
    return excludes, settings.roots, settings.languages, settings.rows
