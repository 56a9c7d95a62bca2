"""The two functions that `portlint` exports."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from portlint.commands.check.reports import run_check, run_scan
from portlint.commands.check.request import Request
from portlint.driver.request import Options
from portlint.model.errors import PortlintError
from portlint.model.results import Report, Severity
from portlint.model.spelling import unknown
from portlint.project import Override
from portlint.project.settings import FAIL_ON, SEVERITIES


def check(
    *paths: str | PathLike[str],
    contract: str | PathLike[str] | None = None,
    fail_on: Severity | None = None,
    severity: Mapping[str, Severity] | None = None,
    since: str | None = None,
    tracked: bool = False,
    isolated: bool = False,
    cache: bool = True,
) -> Report:
    """Hold the code at `paths` (default: the working directory) against its contract.

    Raises PortlintError if the check cannot be made, as with no contract or a malformed one.
    """
    levels = severity or {}
    for level, known in [
        (fail_on or "error", FAIL_ON),
        *((v, SEVERITIES) for v in levels.values()),
    ]:
        if level not in known:
            raise PortlintError(unknown("level", level, known))
    request = Request(
        paths=tuple(map(Path, paths)),
        contract=None if contract is None else Path(contract),
        fail_on=fail_on,
        severity=tuple(Override(rule, level, "severity") for rule, level in levels.items()),
        since=since,
        tracked=tracked,
        isolated=isolated,
        options=Options(cache=cache),
    )
    return run_check(request)


def scan(
    *paths: str | PathLike[str], tracked: bool = False, isolated: bool = False, cache: bool = True
) -> Report:
    """List what the code at `paths` (default: the working directory) assumes. Needs no contract."""
    request = Request(tuple(map(Path, paths)), tracked=tracked, isolated=isolated)
    return run_scan(request._replace(options=Options(cache=cache)))
