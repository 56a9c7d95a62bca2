"""Tells a report's projects from the folder that merely holds them."""

from portlint.results import ProjectReport, Report


def worth_listing(report: Report) -> list[ProjectReport]:
    """The projects, less a monorepo's root if it has no contract, no source and nothing to say."""
    return [
        project
        for project in report.projects
        if project.contract or project.files or project.diagnostics or project.remarks
    ] or list(report.projects)
