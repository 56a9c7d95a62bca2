"""Keeps one project's check up to date, and does again only the steps that a change concerns.

The steps are: list the files and load the rules; read the deployment files; analyse; judge. A
change on disk or to the settings starts at the first, and a keystroke in code at the third.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from posixpath import basename

from portlint.commands.check.checker import (
    Checker,
    Job,
    contract_text,
    empty_contract,
    parse_own_contract,
    require_source,
)
from portlint.commands.check.reports import refusal_of
from portlint.contract import Contract
from portlint.driver.request import Options, Preview
from portlint.driver.session import Session
from portlint.judge import Verdict
from portlint.model.deployment import Deployment, Service
from portlint.model.errors import PortlintError
from portlint.model.records import Inventory, Site, Unreadable
from portlint.model.results import Diagnostic
from portlint.project import CONTRACT_NAME, ProjectFolder, open_project, relative
from portlint.server.buffers import Buffer, Fault, language_of
from portlint.server.lines import Drift
from portlint.server.overlay import Edit, Overlay
from portlint.server.result import Result, failure
from portlint.server.rules import Rules
from portlint.server.tree import EditorTree

_SETTINGS = ("portlint.toml", "pyproject.toml")
_NEED_EVERY_RULE = ("contract.unused", "comment.invalid", "comment.unused")


class Project:
    """A folder that has a contract, or could have. Without one it is only listed."""

    def __init__(self, folder: Path, is_trusted: bool) -> None:
        self.folder = folder
        self.is_trusted = is_trusted
        self.result = Result()
        self.is_stale = True
        self.previewed = ""
        """The file for which `result` is in the text that is shown, even while it is stale."""
        self._texts: dict[str, Buffer] = {}
        """The open files, as `result` has them."""
        self._tree = EditorTree(folder)
        self._overlay = Overlay(self._tree)
        self._rules = Rules(self._tree, is_trusted)
        self._session = Session()
        self._must_list = True
        self._listing: ProjectFolder | None = None
        self._checker: Checker | None = None
        self._bad_settings: str | None = None
        self._job: Job | None = None
        self._unread: Collection[str] = ()
        """The deployment files that had faults in the last job."""
        self._contract: Contract | None = None
        self._contract_checker: Checker | None = None
        self._judged: tuple[tuple[Inventory, Contract], Verdict] | None = None

    @property
    def services(self) -> tuple[Service, ...]:
        return self._job.deployment.services if self._job and self._job.deployment else ()

    def close(self) -> None:
        self._session.close()

    def has_read(self, path: str) -> bool:
        return self._tree.has_read(path)

    def path(self, file: str) -> str:
        """The real path of a file that a site names."""
        return self._tree.resolve(f"{self.folder.as_posix()}/{file}")

    def file(self, path: str) -> str:
        """What sites call the file at a real path."""
        if path == self.path(CONTRACT_NAME):
            return CONTRACT_NAME
        return relative(path, self.folder) if Path(path).anchor == self.folder.anchor else path

    def text(self, file: str) -> str:
        """As the editor shows it."""
        if buffer := self._overlay.buffers.get(self.path(file)):
            return buffer.text
        return (self._listing and self._listing.text(file)) or ""

    def follow_disk(self, suspects: Collection[str]) -> None:
        if self._tree.refresh(suspects):
            self._must_list = self.is_stale = True

    def follow_buffers(self, buffers: Mapping[str, Buffer]) -> None:
        for edit in self._overlay.follow(buffers):
            self.is_stale, self.previewed = True, ""
            if edit.before != edit.after:
                self._forget_what_rests_on(edit)

    def listing(self) -> ProjectFolder | None:
        """While the settings are broken, the last that could be made."""
        if self._must_list:
            self._must_list = False
            self._job = self._judged = self._bad_settings = None
            try:
                self._listing = open_project(self._tree, self.folder)
                if self._listing.contract:
                    self._checker = self._rules.checker_for(self._listing)
            except PortlintError as error:
                self._bad_settings = str(error)
        return self._listing

    def check(
        self, checkpoint: Callable[[], None], active: str, publish: Callable[[], None]
    ) -> None:
        """Brings `result` up to date, unless `checkpoint` raises an exception.

        If that is a long job, what is new in the `active` file is published first.
        """
        self.listing()
        options = Options(progress=lambda *_: checkpoint())
        if active in self._texts and active not in self._overlay.held:
            show = partial(self._preview, active, publish)
            options = options._replace(preview=Preview(self.file(active), show))
        faults = [self._failure(self._bad_settings)] if self._bad_settings else []
        result = Result()
        if not self._tree.exists((self.folder / CONTRACT_NAME).as_posix()):
            self._contract = None
        elif self._checker:
            try:
                result = self._result(self._checker, options)
            except PortlintError as error:
                faults.append(self._failure(str(error)))
        self.result, self.is_stale = result._replace(faults=[*faults, *result.faults]), False
        self._texts = dict(self._overlay.buffers)

    def fail(self, message: str) -> None:
        """After an internal error, the next change starts afresh."""
        self.result, self.is_stale = Result([self._failure(message)]), False
        self._session.close()
        self._session, self._job = Session(), None

    def _failure(self, message: str) -> Diagnostic:
        return failure(message, self._tree, self.folder)

    def _forget_what_rests_on(self, edit: Edit) -> None:
        path, before, after = edit
        if before is None or after is None or basename(path) in _SETTINGS:
            self._must_list = True
        elif self._job and self._job.deployment and self.file(path) != CONTRACT_NAME:
            survives = self._job.deployment.survives
            if not (language_of(path, after) and survives(self.file(path), before, after)):
                self._job = None

    def _result(self, checker: Checker, options: Options) -> Result:
        project, earlier = checker.project, {}
        left_out = list(self._rules.left_out(project))
        faults = [*refusal_of(checker), *left_out]
        try:
            contract = self._read_contract(checker)
        except PortlintError as error:
            faults.append(self._failure(str(error)))
            if self._contract is None:
                return Result(faults)
            contract, earlier[CONTRACT_NAME] = self._contract, self._contract.document.text
        if not project.files.has_projects:
            require_source(project)
        job = self._job = self._job or self._new_job(checker)
        inventory = job.run(self._session.analyse, options)
        verdict = self._verdict(checker, inventory, contract)
        if left_out:
            sure = (each for each in verdict.diagnostics if each.rule not in _NEED_EVERY_RULE)
            verdict = verdict._replace(diagnostics=tuple(sure))
        held = {self.file(path): fault for path, fault in self._overlay.held.items()}
        earlier |= {file: project.text(file) or "" for file in held}
        faults += _half_typed(checker, inventory, held) if held else ()
        drift = Drift({file: (text, self.text(file)) for file, text in earlier.items()})
        return Result(faults, drift.verdict(verdict), contract, drift)

    def _preview(self, path: str, publish: Callable[[], None], inventory: Inventory) -> None:
        """Adds errors to those that are shown. Only the whole analysis takes any away."""
        file, buffer = self.file(path), self._overlay.buffers.get(path)
        if not (buffer and self._checker and self._contract):
            return
        kept = Drift({file: (self._texts[path].text, buffer.text)}).verdict(self.result.verdict)
        shown = {(each.site, each.rule) for each in kept.diagnostics}
        sites = {each.site for each in inventory.findings}
        # The other files are still unread, so no entry is searched for as if it were unused.
        partial_inventory = inventory._replace(unreadable=(Unreadable(Site("", 1, 1, 1, 1), ""),))
        judged = self._checker.judge(partial_inventory, self._contract).diagnostics
        if new := [d for d in judged if d.site in sites and (d.site, d.rule) not in shown]:
            verdict = kept._replace(diagnostics=(*kept.diagnostics, *new))
            self.result, self._texts[path] = self.result._replace(verdict=verdict), buffer
            self.previewed = path
            publish()

    def _read_contract(self, checker: Checker) -> Contract:
        """The same object while it is unchanged, for it remembers what its entries cover."""
        text, old = contract_text(checker.project, CONTRACT_NAME), self._contract
        if old and old.document.text == text and self._contract_checker is checker:
            return old
        self._contract = parse_own_contract(checker.project, CONTRACT_NAME, text)
        self._contract_checker = checker
        return self._contract

    def _new_job(self, checker: Checker) -> Job:
        job = checker.job()
        faults = self._faults_of(job)
        if self._overlay.withdraw({p: f for p, f in faults.items() if p not in self._unread}):
            job = checker.job()
        self._unread = self._faults_of(job).keys()
        return job

    def _faults_of(self, job: Job) -> dict[str, Fault]:
        unreadable = job.deployment.unreadable if job.deployment else ()
        return {self.path(site.file): (why, site.line, site.column) for site, why in unreadable}

    def _verdict(self, checker: Checker, inventory: Inventory, contract: Contract) -> Verdict:
        if self._judged is None or self._judged[0] != (inventory, contract):
            self._judged = (inventory, contract), checker.judge(inventory, contract)
        return self._judged[1]


def _half_typed(
    checker: Checker, inventory: Inventory, held: Mapping[str, Fault]
) -> Iterator[Diagnostic]:
    """What a check would say of these faults, if the files were saved."""

    def among(files: Collection[str]) -> tuple[Unreadable, ...]:
        return tuple(
            Unreadable(Site(file, line, column, line, column + 1), reason)
            for file, (reason, line, column) in held.items()
            if file in files
        )

    deployment = Deployment(unreadable=among((inventory.deployment or Deployment()).files))
    unread = Inventory((), (), (), among(inventory.files), deployment=deployment)
    verdict = checker.judge(unread, empty_contract(checker.project))
    return (each for each in verdict.diagnostics if each.rule.endswith(".unreadable"))
