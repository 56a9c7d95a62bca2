"""The sentences that several formats share."""

from collections import Counter

from portlint.results import Report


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
    return f"{files} of {len(report.projects)} projects" if len(report.projects) > 1 else files
