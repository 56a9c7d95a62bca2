"""The sentences that several formats share."""

from collections import Counter

from portlint.model.results import ProjectReport, Report, Severity
from portlint.model.spelling import counted

LEVELS: tuple[Severity, ...] = ("note", "warning", "error")
SIZE_HEADINGS = ("", "declared", "found", "sites", "unused", "comments", "unresolved")
CAUSES = {
    "input": "the value comes from outside here",
    "unknown": "the value is not known from here on",
    "lost": "portlint loses track of the value here",
}
_STOPPED = (130, 143)
"""The statuses of a command that SIGINT or SIGTERM has ended, as one ends a server."""


def fails(project: ProjectReport, severity: Severity) -> bool:
    """Whether a problem of this severity fails the project's check."""
    return LEVELS.index(severity) >= LEVELS.index(project.fail_on)


def verdict(report: Report) -> str:
    """How the check ended: `Failed: 2 errors and 1 note in 12 files.`"""
    severities = Counter(
        item.severity for project in report.projects for item in project.diagnostics
    )
    *most, last = [
        counted(severities[severity], severity)
        for severity in ("error", "warning", "note")
        if severities[severity]
    ] or ["no problems"]
    totals = f"{', '.join(most)} and {last}" if most else last
    outcome = {0: "Passed", 1: "Failed"}.get(report.status, "Incomplete")
    if report.command_status is None:
        return f"{outcome}: {totals} in {scope(report)}."
    if report.command_status == report.status and report.status in _STOPPED:
        return f"Stopped: {totals} observed."
    if report.command_status:  # The report's status may be the command's own, which can be any.
        return f"Failed: the command did not succeed; {totals} observed."
    if report.is_partly_observed and not report.status:
        return f"Partly observed: {totals} in what Python code did. Nothing else was watched."
    return f"{outcome}: {totals} observed."


def scope(report: Report) -> str:
    """`12 files`, or `40 files of 3 projects`."""
    files = counted(sum(len(project.files) for project in report.projects), "file")
    projects = len(report.projects)
    return f"{files} of {projects} projects" if projects > 1 else files


def next_steps(report: Report) -> list[str]:
    """What to do about a check that did not pass. Commands are in backticks."""
    if report.status == 0:
        return []
    # The worst comes first, since its rule is the one that is named.
    failing = [
        item
        for severity in reversed(LEVELS)
        for project in report.projects
        for item in project.diagnostics
        if item.severity == severity and fails(project, severity)
    ]
    steps = []
    if any(item.rule == "source.unreadable" for item in failing):
        steps.append("Repair each file that could not be read, or list it in `extend-exclude`.")
    if fixable := [item for item in failing if item.fix is not None]:
        stale = any(item.rule.startswith("contract.") for item in fixable)
        command = "portlint update --prune" if stale else "portlint update"
        command += " --tracked" * report.tracked  # or it would take in the scratch files too
        # `update` would also declare everything older, which `--since` was asked to leave out.
        edit = "make each edit shown" if report.since else f"run `{command}`"
        steps.append(f"If the code is right, {edit} and commit the contract with it.")
    if others := [item for item in failing if item.rule != "source.unreadable"]:
        steps.append(
            f"{'Otherwise follow' if fixable else 'Follow'} the help for each problem; "
            f"`portlint rules {others[0].rule}` explains that rule."
        )
    return steps


def size_rows(project: ProjectReport) -> list[tuple[str, ...]]:
    """The contract's size against the code's, under `SIZE_HEADINGS`."""
    return [(kind, *map(str, size)) for kind, size in project.sizes.items()]
