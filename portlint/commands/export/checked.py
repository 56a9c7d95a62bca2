"""Checks the project that is to be exported."""

from portlint.commands.check.checker import (
    checker_for,
    read_contract,
    require_contract,
    require_source,
)
from portlint.commands.check.reports import exit_status
from portlint.commands.check.request import Request
from portlint.commands.check.targets import find_project
from portlint.commands.confine.gather import gather
from portlint.commands.confine.needs import Needs
from portlint.judge import require_known
from portlint.model.errors import PortlintError
from portlint.model.results import Diagnostic


def checked_needs(request: Request, *, dev: bool) -> tuple[Needs, list[Diagnostic]]:
    """What the project needs, and the problems that fail its check."""
    project = find_project(request)
    if project.contract is None and project.files.nested:
        raise PortlintError(f"name the project to export, such as `{project.files.nested[0]}`")
    require_contract(project)
    require_source(project)
    checker = checker_for(project, request.severity)
    require_known(request.severity, checker.rulebook.infos)
    contract = read_contract(project)
    inventory = checker.inventory(request.options)
    verdict = checker.judge(inventory, contract)
    fail_on = project.settings.fail_on
    failures = [each for each in verdict.diagnostics if exit_status([each], fail_on)]
    return gather(project, contract, inventory, verdict.findings, dev=dev), failures
