"""Plans the fixes for every project of a check, and applies them or prints them as a patch."""

import io
import os
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff
from pathlib import Path

from portlint.commands.check.checker import checker_for, read_contract
from portlint.commands.check.request import Request
from portlint.commands.check.targets import Target, find_targets
from portlint.commands.fix.plan import RULES, Plan, Planner
from portlint.model.errors import PortlintError
from portlint.model.results import Report
from portlint.project import relative
from portlint.project.atomic import write_atomically


def plans_for(request: Request, report: Report) -> dict[Path, Plan]:
    """By project folder. Only calls that the check reported, in the files named, are moved."""
    reports = {each.folder: each for each in report.projects}
    plans = {}
    for target in (each for each in find_targets(request) if isinstance(each, Target)):
        project, found = target.project, reports.get(target.project.folder)
        items = [d for d in (found.diagnostics if found else ()) if target.includes(d.site.file)]
        if found and any(each.rule in RULES for each in items):
            deployment = checker_for(project).job().deployment
            services = deployment.services if deployment else ()
            planner = Planner(project, read_contract(project), services)
            plans[project.folder] = planner.plan(items, found.findings)
    return plans


def apply(folder: Path, plan: Plan) -> None:
    for name, before, _ in plan.changes:
        if ((folder / name).read_bytes() if (folder / name).exists() else None) != before:
            raise PortlintError(f"{relative(folder / name, '.')} has just changed; try again")
    for name, _, after in plan.changes:
        write_atomically(folder / name, after.data)


def patch(folder: Path, plan: Plan, root: Path) -> Iterator[bytes]:
    """As `git diff` prints it, with paths from `root`."""
    for name, before, after in plan.changes:
        old, new = (_quoted(f"{side}/{relative(folder / name, root)}") for side in "ab")
        yield b"diff --git %s %s\n" % (old, new)
        if before is None:
            yield b"new file mode 100644\n"
            old = b"/dev/null"
        old_lines, new_lines = (
            io.BytesIO(each).readlines() for each in (before or b"", after.data)
        )
        for line in diff_bytes(unified_diff, old_lines, new_lines, old, new):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(path: str) -> bytes:
    """git reads a path with unusual characters only in quotes, with octal escapes."""
    name = os.fsencode(path)
    escaped = "".join(
        chr(b) if 32 < b < 127 and chr(b) not in '"\\' else f"\\{b:03o}" for b in name
    )
    return (escaped if escaped == path else f'"{escaped}"').encode()
