"""Holds one run of a command against the contract."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from portlint.api.rules import FindingRule
from portlint.commands.check.checker import checker_for, read_contract, require_contract
from portlint.commands.check.reports import exit_status
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.commands.check.targets import find_project
from portlint.commands.run import summary
from portlint.commands.run.effects import Effect, Effects
from portlint.commands.run.foresight import Foresight
from portlint.commands.run.observation import observe
from portlint.commands.run.process import Ending, Job
from portlint.contract import entry_for, families
from portlint.contract.edit import quote
from portlint.model.records import Inventory
from portlint.model.results import Diagnostic, ProjectReport, Report
from portlint.model.spelling import counted


class Trial(NamedTuple):
    report: Report
    ending: Ending
    files_run: tuple[str, ...]
    caveats: tuple[str, ...]
    """What could not be observed. The report's remarks include these."""


class Subject:
    """A project, analysed once, whose commands can then be run and judged."""

    def __init__(self, request: Request) -> None:
        self.project = find_project(request)
        require_contract(self.project)
        self.contract = read_contract(self.project)
        self._request = request
        self._examiner = checker_for(self.project, request.severity)
        self._static: tuple[Inventory, Foresight] | None = None

    @property
    def roots(self) -> list[Path]:
        """The project's folder, then any shared code outside it."""
        folder = self.project.folder
        named = (Path(os.path.normpath(folder / name)) for name in self.project.settings.roots)
        return [folder, *(root for root in named if not root.is_relative_to(folder))]

    @property
    def families(self) -> list[str]:
        return families(self.analyse()[0].findings)

    def analyse(self) -> tuple[Inventory, Foresight]:
        if self._static is None:
            inventory = self._examiner.inventory(self._request.options)
            self._static = inventory, Foresight(self._examiner.judge(inventory, self.contract))
        return self._static

    def run(
        self,
        job: Job,
        variables: Mapping[str, str],
        folder: Path,
        moved: Mapping[Path, Path] | None = None,
        result_file: Path | None = None,
    ) -> Trial:
        """Run in `folder`. If the roots were copied, `moved` says where to.

        The command was asked for `result_file`, so writing it needs no entry.
        """
        inventory, foresight = self.analyse()
        moved = moved or {}
        roots = [moved.get(root, root) for root in self.roots]
        ending, observation = observe(job, variables, folder, roots, moved)
        project = self.project._replace(folder=roots[0])
        seen = Effects(observation, project, inventory.files, self.contract, variables, result_file)
        effects = sorted({foresight.settle(each) for each in seen}, key=lambda each: each.finding)
        unforeseen = [each for each in effects if self._is_news(each, foresight)]
        judged = [each for each in effects if not foresight.is_allowed(each)]
        diagnostics = self._judge(judged, unforeseen, inventory)

        files = tuple(seen.files_run())
        caveats = tuple(summary.caveats(observation, files))
        notes = [*filter(None, [summary.failure(job, ending)]), *caveats]
        if observation.values("started"):
            notes.append(summary.extent(observation))
            notes += [*summary.missed(unforeseen), *summary.unexercised(self.contract, effects)]
        if allowed := len({each.finding for each in effects} - {each.finding for each in judged}):
            notes.append(f"{counted(allowed, 'effect')} explained by `allow` comments")
        if seen.borrowed:
            places = counted(
                len(seen.borrowed), "temporary path or port", "temporary paths or ports"
            )
            notes.append(f"not judged: the use of {places} that the tests provided")
        if inventory.unreadable:
            unread = counted(len(inventory.unreadable), "file")
            notes.append(f"static analysis could not read {unread}; `portlint check` names them")

        fail_on = self._request.fail_on or project.settings.fail_on
        failed = exit_status(diagnostics, fail_on)
        incomplete = 2 if observation.values("fault") else 0
        status = 1 if failed or ending.timed_out else ending.status or incomplete
        findings = tuple(dict.fromkeys(each.finding for each in effects))
        own = self.project
        source = Marks(self.contract).source(own, inventory.findings)
        result = ProjectReport(
            own.folder, own.contract, files, findings, diagnostics, {}, tuple(notes), source
        )._replace(fail_on=fail_on)
        rules, repository = self._examiner.rulebook.infos, own.tree.repository
        report = Report((result,), rules, status, repository, command_status=ending.status)
        return Trial(report, ending, files, caveats)

    def _is_news(self, effect: Effect, foresight: Foresight) -> bool:
        finding = effect.finding
        is_basic = finding.kind == "env" and self.contract.ambient_env.covers(finding.value)
        return not (
            is_basic or finding.rule in ("env.whole", "env.library") or foresight.foresaw(effect)
        )

    def _judge(
        self, effects: Sequence[Effect], unforeseen: Sequence[Effect], static: Inventory
    ) -> tuple[Diagnostic, ...]:
        """One run proves no entry or comment unused, so only the rules about findings apply."""
        allows = tuple(each for each in static.comments if each.text.lstrip().startswith("allow"))
        seen = Inventory(static.files, tuple(each.finding for each in effects), allows, ())
        rules = self._examiner.rulebook.rules
        unseen_entries = {
            (finding.rule, finding.value): entry_for(finding)
            for finding, *_ in unforeseen
            if finding.rule in ("env.static", "net.literal", "fs.write")
        }
        return tuple(
            _advise_external(each, unseen_entries.get((each.rule, each.value)))
            for each in self._examiner.judge(seen, self.contract).diagnostics
            if isinstance(rules[each.rule], FindingRule)
        )


def _advise_external(diagnostic: Diagnostic, entry: str | None) -> Diagnostic:
    """`check` would call a plain entry unused, and `update --prune` would drop it."""
    if entry is None:
        return diagnostic
    spelled = f'{{"value": {quote(entry)}, "external": true, "reason": "..."}}'
    return diagnostic._replace(help=f'if this is intended, add {spelled} to "{diagnostic.kind}"')
