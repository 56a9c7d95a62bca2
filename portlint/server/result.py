"""What the server knows of a project at one moment."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from portlint.contract import Contract
from portlint.judge import Verdict
from portlint.model.records import Site
from portlint.model.results import Diagnostic, Severity
from portlint.project import CONTRACT_NAME, Tree, relative
from portlint.server.lines import Drift

_PLACED = re.compile(r"(.+?):(\d+)(?::(\d+))?: (.*)", re.DOTALL)


class Result(NamedTuple):
    """Every site is in the text that the editor shows, except the contract's own."""

    faults: Sequence[Diagnostic] = ()
    """What was not checked, and why."""
    verdict: Verdict = Verdict((), (), {}, (), ())
    contract: Contract | None = None
    drift: Drift = Drift({})

    def by_file(self) -> dict[str, list[Diagnostic]]:
        files: dict[str, list[Diagnostic]] = {}
        for each in (*self.faults, *self.verdict.diagnostics):
            files.setdefault(each.site.file, []).append(each)
        return files


def unchecked(site: Site, why: str, advice: str, severity: Severity = "error") -> Diagnostic:
    return Diagnostic(site, "source.unreadable", severity, "source", site.file, why, advice)


def failure(message: str, tree: Tree, folder: Path) -> Diagnostic:
    """What the command line would stop with, at the place that it names, or on the contract."""
    site = Site(CONTRACT_NAME, 1, 1, 1, 1)
    placed = _PLACED.fullmatch(message)
    if placed and tree.exists(Path(os.path.abspath(placed[1])).as_posix()):
        line, column, message = int(placed[2]), int(placed[3] or 1), placed[4]
        site = Site(relative(placed[1], folder), line, column, line, column)
    why, _, advice = message.partition("\n")
    return unchecked(site, why, advice.replace("\n", "; "))
