"""Takes one project through analysis and judgement."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from portlint.commands.check.inspected import Inspected, outdated, read_inspected, with_inspected
from portlint.commands.check.past import GitPast
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.contract import Contract, parse_contract
from portlint.contract.parse import MAX_CONTRACT_BYTES
from portlint.driver.request import Knowledge, Options, Sources
from portlint.judge import Severities, Surroundings, Verdict, judge
from portlint.model.decoding import decode_text
from portlint.model.deployment import Deployment, Starts
from portlint.model.errors import PortlintError
from portlint.model.records import Inventory, Step, Unreadable
from portlint.model.results import Diagnostic
from portlint.model.spelling import first_few
from portlint.project import CONTRACT_NAME, Override, ProjectFolder, relative
from portlint.project.deployment import starts_of, unscanned_of
from portlint.project.mentions import Mentions
from portlint.project.shipped import shipped_files
from portlint.project.started import with_started_files
from portlint.rulebook import Rulebook, load_rulebook


class Job(NamedTuple):
    """What an inventory is made from. It can be run again after an edit to the code."""

    sources: Sources
    knowledge: Knowledge
    deployment: Deployment | None
    """None if there is no source."""
    unlistable: tuple[Unreadable, ...]
    inspected: Inspected
    outdated: tuple[Step, ...]

    def run(
        self, analyse: Callable[[Sources, Knowledge, Options], Inventory], options: Options
    ) -> Inventory:
        found = Inventory((), (), (), ())
        if self.deployment:
            found = with_inspected(analyse(self.sources, self.knowledge, options), self.inspected)
            found = self.deployment.added_to(found)._replace(outdated=self.outdated)
        return found._replace(unreadable=tuple(sorted(found.unreadable + self.unlistable)))


class Checker(NamedTuple):
    """A project with the rules that apply to it."""

    project: ProjectFolder
    rulebook: Rulebook
    severities: Severities

    def inventory(
        self, options: Options, on_unread: Callable[[Sequence[Diagnostic]], None] | None = None
    ) -> Inventory:
        """Analyse the project's source. `on_unread` hears of errors before any evaluation."""
        from portlint.driver import analyse

        def outlined(unreadable: tuple[Unreadable, ...]) -> None:
            if on_unread and (unreadable := unreadable + self.project.files.unlistable):
                so_far = Inventory((), (), (), unreadable)
                if errors := unread_in(self.judge(so_far, empty_contract(self.project))):
                    on_unread(errors)

        return self.job().run(analyse, options._replace(outlined=outlined if on_unread else None))

    def inventory_for(self, request: Request) -> Inventory:
        """Warns early of the files that will leave the run incomplete."""

        def warn(errors: Sequence[Diagnostic]) -> None:
            files = (relative(self.project.folder / each.site.file, ".") for each in errors)
            if request.warn:
                request.warn(f"cannot read {first_few(files, 10)}; going on with the rest")

        return self.inventory(request.options, warn if request.warn else None)

    def job(self) -> Job:
        """Reads the deployment files."""
        project, settings = self.project, self.project.settings
        rows_file = relative(settings.file, ".") if settings.file else ""
        modules, fingerprint = self.rulebook.modules, self.rulebook.fingerprint
        knowledge = Knowledge(modules, settings.rows, rows_file, fingerprint)
        project, deployment = (
            with_started_files(project) if project.files.paths else (project, None)
        )
        starts = starts_of(project, deployment) if deployment else Starts()
        sources = project.sources()._replace(
            starts=starts, unscanned=partial(unscanned_of, project)
        )
        inspected = read_inspected(project)
        stale = tuple(outdated(project, inspected).values())
        return Job(sources, knowledge, deployment, project.files.unlistable, inspected, stale)

    def judge(
        self,
        inventory: Inventory,
        contract: Contract,
        uncovered: Iterable[tuple[str, tuple[str, ...]]] = (),
    ) -> Verdict:
        if self.project.isolated:
            inventory, contract = inventory._replace(comments=()), contract.without_external()
        marks, readers = Marks(contract), self.project.settings.env_readers
        around = Surroundings(
            # The contract counts even before `init` has written it.
            shipped=lambda: sorted({CONTRACT_NAME, *shipped_files(self.project)}),
            may_be_needed=Mentions(self.project, inventory).may_need,
            past=GitPast(self.project),
            may_read_env=readers.verdict if readers else None,
        )
        verdict = judge(
            marks.conceal(inventory), contract, self.rulebook, self.severities, around, uncovered
        )
        # Again, since an `assume` comment may have given a finding a marked name.
        return verdict._replace(findings=marks.without_defaults(verdict.findings))


def checker_for(
    project: ProjectFolder, severity: Sequence[Override] = (), *, plugins: bool = True
) -> Checker:
    """Load the project's rules. Without `plugins`, none of its own code is run."""
    settings = project.settings
    rulebook = load_rulebook(settings.plugins if plugins else (), installed=not project.isolated)
    severities = Severities(rulebook.infos, settings, severity, strict=plugins)
    return Checker(project, rulebook, severities)


def unread_in(verdict: Verdict) -> list[Diagnostic]:
    failing = (each for each in verdict.diagnostics if each.severity == "error")
    return [each for each in failing if each.rule == "source.unreadable"]


def read_contract(project: ProjectFolder) -> Contract:
    """The project's contract; an empty one if it has none."""
    if project.contract is None:
        return empty_contract(project)
    return parse_own_contract(project, project.contract, contract_text(project, project.contract))


def contract_text(project: ProjectFolder, file: str) -> str:
    path = project.folder / file
    shown = relative(path, ".")
    try:
        content = project.tree.read(path.as_posix(), MAX_CONTRACT_BYTES)
    except OSError as error:
        raise PortlintError(f"{shown}: cannot be read: {error.strerror}") from None
    return decode_text(content, shown)


def parse_own_contract(project: ProjectFolder, file: str, text: str) -> Contract:
    shown = relative(project.folder / file, ".")
    return parse_contract(text, file, shown=shown, ambient_env=project.settings.ambient_env)


def empty_contract(project: ProjectFolder, text: str = "{}") -> Contract:
    return parse_contract(text, CONTRACT_NAME, ambient_env=project.settings.ambient_env)


def require_contract(project: ProjectFolder) -> None:
    if project.contract is None:
        raise PortlintError(
            f"no {CONTRACT_NAME} in or above {project.folder}\nRun `portlint init` to write one."
        )


def require_source(project: ProjectFolder) -> None:
    """Nothing to read must not pass for nothing to declare."""
    files = project.files
    if not (files.paths or files.unlistable):
        causes = list(files.remarks)
        if files.reserve:
            causes.append(f"{files.reserve[0]} and its like are left out by a default name")
        raise PortlintError("\n".join([f"no source to scan in {project.folder}", *causes]))
