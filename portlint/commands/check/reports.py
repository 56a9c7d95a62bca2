"""`check` and `scan`, over one project or a monorepo's many."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from portlint.commands.check.checker import (
    Checker,
    checker_for,
    empty_contract,
    read_contract,
    require_contract,
    require_source,
)
from portlint.commands.check.remarks import remarks, unknown_packages, unused_withheld
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.commands.check.targets import Failure, Target, find_targets
from portlint.commands.check.uncovered import find_uncovered
from portlint.contract import Contract
from portlint.deployment.masking import without_values
from portlint.judge import Verdict, at_least, measure, require_known, with_fixes
from portlint.model.errors import PortlintError
from portlint.model.records import Cause, Finding, Inventory, Site
from portlint.model.results import Diagnostic, ProjectReport, Report, RuleInfo, Severity
from portlint.model.spelling import first_few
from portlint.project import CONTRACT_NAME, Tree
from portlint.project.files import absent_remarks
from portlint.project.partial import REFUSED, SPARSE

_UNREADABLE = "source.unreadable"


def run_check(request: Request) -> Report:
    """Hold each project against its contract."""
    return _Run(request).report(_Run.check)


def run_scan(request: Request) -> Report:
    """List each project's findings. The only diagnostics are of files that were not read."""
    return _Run(request).report(_Run.scan)


def run_unresolved(request: Request) -> Report:
    """List each project's blind spots as findings, those with most sites first."""
    return _Run(request).report(_Run.unresolved)


def exit_status(diagnostics: Iterable[Diagnostic], fail_on: Severity) -> int:
    def status(item: Diagnostic) -> int:
        incomplete = (item.rule, item.severity) == (_UNREADABLE, "error")
        return 2 if incomplete else int(at_least(item.severity, fail_on))

    return max(map(status, diagnostics), default=0)


class _Run:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._targets = find_targets(request)
        self._projects = [each.project for each in self._targets if isinstance(each, Target)]
        self._base_of = cache(self._base)

    def report(self, job: "Callable[[_Run, Target, Checker], ProjectReport]") -> Report:
        reports: list[ProjectReport] = []
        rules: dict[str, RuleInfo] = {}
        status = 0
        for project in self._projects:  # a bad --since is nobody's failure but the caller's
            self._base_of(project.tree)
        for target in self._targets:
            try:
                if isinstance(target, Failure):
                    raise target.error
                checker = checker_for(target.project, self._request.severity)
                rules |= checker.rulebook.infos
                self._require_something_to_report(target)
                report = job(self, target, checker)
                report = report._replace(diagnostics=(*refusal_of(checker), *report.diagnostics))
                fail_on = self._request.fail_on or target.project.settings.fail_on
            except PortlintError as error:
                if len(self._targets) == 1:
                    raise
                report, fail_on = _failure_report(target, error), "error"
            reports.append(report._replace(fail_on=fail_on))
            status = max(status, exit_status(report.diagnostics, fail_on))
        if not rules:
            raise PortlintError(reports[0].diagnostics[0].why)
        require_known(self._request.severity, rules)
        listed = [each for each in reports if not _is_empty_root(each)] or reports
        repository = self._projects[0].tree.repository
        since, tracked = self._request.since, self._request.tracked
        return Report(tuple(listed), rules, status, repository, since, tracked=tracked)

    def check(self, target: Target, checker: Checker) -> ProjectReport:
        project = target.project
        if project.contract is None and project.files.has_projects and not project.isolated:
            return self._check_between_projects(target, checker)
        require_contract(project)
        contract = read_contract(project)
        inventory = self._inventory(checker)
        verdict = checker.judge(inventory, contract)
        diagnostics: Sequence[Diagnostic] = verdict.diagnostics
        notes = list(remarks(target, inventory, contract, verdict))
        notes += unused_withheld(inventory)
        if base := self._base_of(project.tree):
            from portlint.commands.check.since import new_since

            since, options = self._request.since, self._request.options
            diagnostics, unread = new_since(base, diagnostics, checker, contract, options)
            old = len(verdict.diagnostics) - len(diagnostics)
            notes.append(f"{old} not shown, since `{since}` already had them")
            if unread:
                files = first_few(f"`{each.site.file}`" for each in unread)
                notes.append(
                    f"{files} could not be read at `{since}`, so old problems there count as new: "
                    f"{unread[0].reason}"
                )
        shown = [each for each in diagnostics if _concerns(target, each)]
        return _report(target, checker, inventory, verdict, contract, Marks(contract))._replace(
            diagnostics=tuple(with_fixes(shown, verdict, contract)), remarks=tuple(notes)
        )

    def scan(self, target: Target, checker: Checker) -> ProjectReport:
        contract = empty_contract(target.project)
        inventory = self._inventory(checker)
        verdict = checker.judge(inventory, contract)
        notes = list(remarks(target, inventory, contract, verdict))
        try:
            marks = Marks(read_contract(target.project))
        except PortlintError as error:
            marks = Marks(None)
            notes.append(f"no default is shown, since the contract may mark it secret: {error}")
        return _report(target, checker, inventory, verdict, contract, marks)._replace(
            diagnostics=tuple(each for each in verdict.diagnostics if each.rule == _UNREADABLE),
            sizes={},
            remarks=(*notes, *unknown_packages(inventory)),
        )

    def unresolved(self, target: Target, checker: Checker) -> ProjectReport:
        contract, inventory = read_contract(target.project), self._inventory(checker)
        verdict = checker.judge(inventory, contract)
        spots = verdict.blind_spots.spots if verdict.blind_spots else {}
        findings = [
            each._replace(cause=each.cause or Cause("unknown", spot.cause))
            for spot in sorted(spots, key=lambda spot: (-len({f.site for f in spots[spot]}), spot))
            for each in spots[spot]
        ]
        packages = (each for each in verdict.diagnostics if each.rule == "package.unknown")
        findings += (Finding(each.site, each.kind, each.rule, each.value) for each in packages)
        listed = verdict._replace(findings=tuple(findings))
        return _report(target, checker, inventory, listed, contract, Marks(contract))._replace(
            diagnostics=tuple(each for each in verdict.diagnostics if each.rule == _UNREADABLE),
            sizes={},
        )

    def _check_between_projects(self, target: Target, checker: Checker) -> ProjectReport:
        """The root of a monorepo that has no contract of its own."""
        project = target.project
        uncovered = find_uncovered(project, self._projects)
        if base := self._base_of(project.tree):
            old = dict(find_uncovered(project.seen_in(base), self._projects))
            uncovered = [each for each in uncovered if each[0] not in old]
        # No contract would have held what a sparse checkout leaves out here.
        unlistable = tuple(each for each in project.files.unlistable if each.reason != SPARSE)
        unread = Inventory((), (), (), unlistable)
        verdict = checker.judge(unread, empty_contract(project), uncovered)
        shown = tuple(each for each in verdict.diagnostics if _concerns(target, each))
        notes = tuple(absent_remarks(project.files.absent_projects))
        return ProjectReport(project.folder, None, (), (), shown, {}, notes, project.text)

    def _inventory(self, checker: Checker) -> Inventory:
        if checker.project.isolated or not checker.project.files.has_projects:
            require_source(checker.project)
        return checker.inventory_for(self._request)

    def _base(self, tree: Tree) -> Tree | None:
        if self._request.since is None:
            return None
        from portlint.commands.check.since import base_tree

        return base_tree(tree, self._request.since, [each.folder for each in self._projects])

    def _require_something_to_report(self, target: Target) -> None:
        """A folder that was named but holds nothing scanned would pass unread."""
        project, files = target.project, target.project.files
        known = [
            *files.paths,
            *files.reserve,
            *files.nested,
            *(u.site.file for u in files.unlistable),
        ]
        for name in sorted(target.only or ()):
            is_folder = (project.folder / name).is_dir()
            if is_folder and not any(_within(name, path) or _within(path, name) for path in known):
                raise PortlintError(f"no scanned source in {project.folder / name}")


def refusal_of(checker: Checker) -> Iterator[Diagnostic]:
    """That git refused the folder. A remark would not do: some formats hold only diagnostics."""
    refusal = checker.project.tree.refusal
    if refusal is None or checker.severities.of(_UNREADABLE, ".") == "off":
        return
    cause, _, advice = str(refusal).partition("\n")
    yield Diagnostic(
        Site(".", 1, 1, 1, 1),
        _UNREADABLE,
        "warning" if checker.project.files.is_guessed else "note",
        kind="source",
        value=".",
        why=f"{REFUSED}: {cause}",
        help=advice.replace("\n", " ") or "repair the repository, so that `git status` works here",
    )


def _is_empty_root(report: ProjectReport) -> bool:
    """A folder that merely holds a monorepo's projects, and has nothing to say."""
    return not (report.contract or report.files or report.diagnostics or report.remarks)


def _within(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _concerns(target: Target, item: Finding | Diagnostic) -> bool:
    """An unread file concerns everyone: a value in any other may have come from it."""
    sites = (item.site, *(each.site for each in (*item.trace, item.cause) if each))
    return item.rule == _UNREADABLE or any(target.includes(site.file) for site in sites)


def _report(
    target: Target,
    checker: Checker,
    inventory: Inventory,
    verdict: Verdict,
    contract: Contract,
    marks: Marks,
) -> ProjectReport:
    project = target.project
    findings = tuple(
        each
        for each in marks.without_defaults(verdict.findings)
        if checker.severities.of(each.rule, each.site.file) != "off" and _concerns(target, each)
        if each.rule != "clock.frozen"  # The call behind it is already listed.
    )
    sizes = measure(verdict, contract)
    source = marks.source(project, (*inventory.findings, *verdict.findings))
    source = without_values(source, inventory.deployment)
    return ProjectReport(
        project.folder, project.contract, inventory.files, findings, (), sizes, (), source
    )


def _failure_report(target: Target | Failure, error: PortlintError) -> ProjectReport:
    folder = target.folder if isinstance(target, Failure) else target.project.folder
    cause, _, advice = str(error).partition("\n")
    diagnostic = Diagnostic(
        Site(CONTRACT_NAME, 1, 1, 1, 1),
        _UNREADABLE,
        "error",
        kind="source",
        value=CONTRACT_NAME,
        why=f"this project was not checked: {cause}",
        help=advice.replace("\n", "; ") or "repair it; the other projects were still checked",
    )
    return ProjectReport(folder, CONTRACT_NAME, (), (), (diagnostic,), {}, (), lambda file: None)
