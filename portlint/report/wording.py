"""The sentences that several formats share."""

from collections import Counter

from portlint.report.projects import worth_listing
from portlint.results import ProjectReport, Report

SIZE_HEADINGS = ("", "declared", "found", "sites", "unused", "comments")


def count(number: int, noun: str) -> str:
    """`1 file`, `2 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(report: Report) -> str:
    """How the check ended: `Failed: 2 errors and 1 note in 12 files.`"""
    severities = Counter(
        item.severity for project in report.projects for item in project.diagnostics
    )
    *most, last = [
        count(severities[severity], severity)
        for severity in ("error", "warning", "note")
        if severities[severity]
    ] or ["no problems"]
    totals = f"{', '.join(most)} and {last}" if most else last
    outcome = {0: "Passed", 1: "Failed"}.get(report.status, "Incomplete")
    return f"{outcome}: {totals} in {scope(report)}."


def scope(report: Report) -> str:
    """`12 files`, or `40 files of 3 projects`."""
    files = count(sum(len(project.files) for project in report.projects), "file")
    projects = len(worth_listing(report))
    return f"{files} of {projects} projects" if projects > 1 else files


def next_steps(report: Report) -> list[str]:
    """What to do about a check that did not pass. Commands are in backticks."""
    if report.status == 0:
        return []
    diagnostics = [item for project in report.projects for item in project.diagnostics]
    # Warnings fail a check only under `fail-on`; beside an error, they are not the reason.
    failing = [item for item in diagnostics if item.severity == "error"] or diagnostics
    steps = []
    if any(item.rule == "source.unreadable" for item in failing):
        steps.append("Repair each file that could not be read, or list it in `extend-exclude`.")
    if fixable := [item for item in failing if item.fix is not None]:
        stale = any(item.rule.startswith("contract.") for item in fixable)
        steps.append(
            f"If the code is right, run `portlint update{' --prune' if stale else ''}` "
            "and commit the contract with it."
        )
    if others := [item for item in failing if item.rule != "source.unreadable"]:
        steps.append(
            f"{'Otherwise follow' if fixable else 'Follow'} the help for each problem; "
            f"`portlint rules {others[0].rule}` explains that rule."
        )
    return steps


def size_rows(project: ProjectReport) -> list[tuple[str, ...]]:
    """The contract's size against the code's, under `SIZE_HEADINGS`."""
    return [
        (kind, *map(str, (size.entries, size.values, size.sites, size.unused, size.suppressions)))
        for kind, size in project.sizes.items()
    ]
