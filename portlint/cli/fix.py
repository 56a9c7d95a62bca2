"""`portlint check --fix` and `--diff`. A plain check does not import this."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from portlint.cli.messages import log, say
from portlint.cli.output import write_stdout
from portlint.commands.check.reports import run_check
from portlint.commands.check.request import Request
from portlint.commands.fix.plan import Plan
from portlint.commands.fix.run import apply, patch, plans_for
from portlint.model.errors import PortlintError
from portlint.model.results import Report
from portlint.model.spelling import counted, first_few
from portlint.project import relative


def fix(request: Request) -> Report:
    """Applies the fixes, and gives the report on what remains."""
    report = run_check(request)
    plans = plans_for(request, report)
    for folder, plan in plans.items():
        apply(folder, plan)
    _summarise(plans, "moved")
    return run_check(request) if any(each.changes for each in plans.values()) else report


def print_diff(request: Request, args: argparse.Namespace) -> int:
    """As with ruff, the status is 1 if there is anything to change, whatever else is wrong."""
    if args.format != "text" or args.output or args.sarif:
        raise PortlintError("--diff prints only a patch, so it takes no --format, -o or --sarif")
    report = run_check(request)
    plans, root = plans_for(request, report), report.repository or Path.cwd()
    text = b"".join(line for folder, plan in plans.items() for line in patch(folder, plan, root))
    if sys.stdout and sys.stdout.isatty():
        say(text.decode(errors="replace").expandtabs(4).splitlines())
    else:
        write_stdout(text)
    _summarise(plans, "would move")
    if report.status == 2:
        log("some of the code could not be read; `portlint check` says which")
    return 2 if report.status == 2 else int(bool(text))


def _summarise(plans: Mapping[Path, Plan], verb: str) -> None:
    """On stderr, so that stdout holds only the report or the patch."""
    left = defaultdict(list)
    for folder, plan in plans.items():
        for site, reason in plan.left.items():
            left[reason].append(f"{relative(folder / site.file, '.')}:{site.line}")
    calls = counted(sum(len(each.moved) for each in plans.values()), "call")
    files = counted(sum(len(each.changes) for each in plans.values()), "file")
    lines = [f"{verb} {calls}, changing {files}; left {sum(map(len, left.values()))}"]
    lines += (f"{len(at)} left, since {why}: {first_few(at)}" for why, at in left.items())
    if left:
        lines.append('Move those by hand, or list their files under "providers" until you do.')
    log(
        "\n".join(lines)
        if plans
        else "no direct clock or random call is reported, so none is moved"
    )
