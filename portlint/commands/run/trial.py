"""Holds one run of a command against the contract."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from portlint.commands.check.checker import checker_for, read_contract, require_contract
from portlint.commands.check.reports import exit_status
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.commands.check.targets import find_project
from portlint.commands.confine.gather import deployed, gather
from portlint.commands.confine.needs import Needs
from portlint.commands.run import summary
from portlint.commands.run.effects import Conditions, Effect, Effects
from portlint.commands.run.environment import withheld
from portlint.commands.run.foresight import Foresight
from portlint.commands.run.judgement import Judgement
from portlint.commands.run.observation import observe
from portlint.commands.run.peers import Peers
from portlint.commands.run.process import Ending, Job
from portlint.contract import GRAMMARS, Contract, families
from portlint.judge import Verdict
from portlint.model.records import Inventory
from portlint.model.results import ProjectReport, Report
from portlint.model.spelling import counted

# No run could show that these are needed, and no export takes them from the image.
_READ_NATIVELY = re.compile(r"(?:PYTHON|NODE_|UWSGI_|LD_|MALLOC_)\w+|TZ")


class Trial(NamedTuple):
    report: Report
    ending: Ending
    files_run: tuple[str, ...]
    caveats: tuple[str, ...]
    """What could not be observed. The report's remarks include these."""


class Subject:
    """A project, analysed once, whose commands can then be run and judged."""

    def __init__(self, request: Request, *, dev: bool = True) -> None:
        """Without `dev`, it is the deployed service, which lacks the entries so marked."""
        self.project = find_project(request)
        require_contract(self.project)
        self._whole, self._dev = read_contract(self.project), dev
        self._request = request
        self._examiner = checker_for(self.project, request.severity)
        self._static: tuple[Inventory, Verdict] | None = None

    @cached_property
    def contract(self) -> Contract:
        return self._whole if self._dev else self._deployed

    @cached_property
    def _deployed(self) -> Contract:
        return deployed(self._whole, self.analyse()[1].findings, dev=False)

    @property
    def roots(self) -> list[Path]:
        """The project's folder, then any shared code outside it."""
        folder = self.project.folder
        named = (Path(os.path.normpath(folder / name)) for name in self.project.settings.roots)
        return [folder, *(root for root in named if not root.is_relative_to(folder))]

    @property
    def families(self) -> list[str]:
        """The variables that pass from an env file with no entry."""
        natives = (name for name, _ in self.image_variables if _READ_NATIVELY.fullmatch(name))
        return [*families(self.analyse()[0].findings), *natives]

    @property
    def image_variables(self) -> set[tuple[str, str | None]]:
        """The names and values that the project's Dockerfiles set."""
        deployment = self.analyse()[0].deployment
        given = (v for each in (deployment.services if deployment else ()) for v in each.variables)
        return {(each.name, each.value) for each in given if each.origin == "image"}

    def needs(self) -> Needs:
        """Only what an entry or an `allow` comment covers, since the check may well be failing."""
        inventory, verdict = self.analyse()
        allowed = {(each.site, each.rule, each.value) for each in verdict.silenced}
        findings = [
            each
            for each in verdict.findings
            if each.kind != "writes"
            or self._whole.writes.covers(each.value)
            or (each.site, each.rule, each.value) in allowed
        ]
        return gather(self.project, self._whole, inventory, findings, dev=self._dev)

    def analyse(self) -> tuple[Inventory, Verdict]:
        if self._static is None:
            inventory = self._examiner.inventory(self._request.options)
            self._static = inventory, self._examiner.judge(inventory, self._whole)
        return self._static

    def run(
        self,
        job: Job,
        variables: Mapping[str, str],
        folder: Path,
        moved: Mapping[Path, Path] | None = None,
        result_file: Path | None = None,
        offered: Iterable[str] = (),
    ) -> Trial:
        """Run in `folder`. If the roots were copied, `moved` says where to.

        The command was asked for `result_file`, so writing it needs no entry. `offered` are
        the variables of the env files.
        """
        inventory, verdict = self.analyse()
        foresight, moved = Foresight(verdict), moved or {}
        roots = [moved.get(root, root) for root in self.roots]
        peers = Peers(self.contract, verdict, folder)
        if job.writable:
            job = job._replace(is_undeclared=peers.is_undeclared)
        ending, observation = observe(job, variables, folder, roots, moved)
        project = self.project._replace(folder=roots[0])
        conditions = Conditions(
            folder, variables, peers, withheld(offered, variables), job.writable, result_file
        )
        seen = Effects(observation, project, inventory.files, self.contract, conditions)
        found = {foresight.settle(each) for each in seen}
        effects = sorted(found, key=lambda each: each.finding)
        judgement = Judgement(effects, self._examiner, self.contract, self._deployed, foresight)
        diagnostics = judgement.diagnostics(inventory)
        observed = judgement.observed(seen.is_from_tests)

        files = tuple(seen.files_run())
        caveats = tuple(summary.caveats(observation, files))
        notes = [*filter(None, [summary.failure(job, ending)]), *caveats]
        if summary.is_anything_observed(observation):
            notes += summary.extent(observation, job, peers)
            notes += summary.withheld_from_libraries(effects)
            unforeseen = [each for each in effects if self._is_news(each, foresight)]
            notes += summary.missed(judgement.folded(unforeseen))
            notes += summary.unexercised(self.contract, effects, observation)
        if any(each.is_name_lost for each in effects):
            notes.append("an address whose look-up could not be read is not refused or learned")
        if observed:
            entries = counted(len(observed), "entry", "entries")
            notes.append(f"`portlint update --from` can add {entries}, given this report as JSON")
        if any(each.is_withheld and each.finding.rule == "env.static" for each in effects):
            notes.append("without what was withheld, the program may have taken another path")
        if databases := [f"`{each}`" for each in judgement.databases_among_code()]:
            notes.append(
                f"move {summary.listing(databases)} to a folder of its own before you lock the "
                "service down: SQLite needs a writable folder, and this one holds tracked files"
            )
        if judgement.allowed:
            notes.append(f"{counted(judgement.allowed, 'effect')} explained by `allow` comments")
        if seen.borrowed:
            places = counted(
                len(seen.borrowed), "temporary path or port", "temporary paths or ports"
            )
            notes.append(f"not judged: the use of {places} that the tests provided")
        if ports := [f"localhost:{each}" for each in sorted(seen.called_itself)]:
            notes.append(f"not judged: calls to its own servers at {summary.listing(ports)}")
        if programs := sorted(f"`{each}`" for each in seen.started_by_tests):
            notes.append(f"not judged: what the tests ran: {summary.listing(programs)}")
        if inventory.unreadable:
            unread = counted(len(inventory.unreadable), "file")
            notes.append(f"static analysis could not read {unread}; `portlint check` names them")

        fail_on = self._request.fail_on or project.settings.fail_on
        failed = exit_status(diagnostics, fail_on)
        incomplete = 2 if summary.is_incomplete(observation) else 0
        status = 1 if failed or ending.timed_out else ending.status or incomplete
        findings = tuple(dict.fromkeys(each.finding for each in effects))
        own = self.project
        source = Marks(self.contract).source(own, inventory.findings)
        result = ProjectReport(
            own.folder, own.contract, files, findings, diagnostics, {}, tuple(notes), source
        )._replace(fail_on=fail_on, observed=observed)
        rules, repository = self._examiner.rulebook.infos, own.tree.repository
        report = Report((result,), rules, status, repository, command_status=ending.status)
        report = report._replace(is_partly_observed=bool(observation.gaps))
        return Trial(report, ending, files, caveats)

    def _is_news(self, effect: Effect, foresight: Foresight) -> bool:
        finding = effect.finding
        is_basic = finding.kind == "env" and self.contract.ambient_env.covers(finding.value)
        entries = self.contract.entries(finding.kind) if finding.kind in GRAMMARS else None
        if entries and any(each.external for each in entries.covering(finding.value)):
            return False  # an earlier run has already told of it
        return not (
            is_basic or finding.rule in ("env.whole", "env.library") or foresight.foresaw(effect)
        )
