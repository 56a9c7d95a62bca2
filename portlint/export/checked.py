"""Checks the project that is to be exported."""

from portlint.errors import PortlintError
from portlint.export.gather import gather
from portlint.export.needs import Needs
from portlint.judge import require_known
from portlint.library.examine import examiner_for, read_contract, require_contract, require_source
from portlint.library.reports import exit_status
from portlint.library.request import Request
from portlint.library.targets import find_project
from portlint.results import Diagnostic


def checked_needs(request: Request) -> tuple[Needs, list[Diagnostic]]:
    """What the project needs, and the problems that fail its check."""
    project = find_project(request)
    if project.contract is None and project.files.nested:
        raise PortlintError(f"name the project to export, such as `{project.files.nested[0]}`")
    require_contract(project)
    require_source(project)
    examiner = examiner_for(project, request.severity)
    require_known(request.severity, examiner.rulebook.infos)
    contract = read_contract(project)
    inventory = examiner.inventory(request.options)
    verdict = examiner.judge(inventory, contract)
    fail_on = project.settings.fail_on
    failures = [each for each in verdict.diagnostics if exit_status([each], fail_on)]
    return gather(project, contract, inventory, verdict.findings), failures
