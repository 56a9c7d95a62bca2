"""One line a diagnostic, in the shape that compilers use and editors parse."""

from portlint.model.results import Report
from portlint.report.paths import position
from portlint.report.safe import printable, without_ci_commands


def render(report: Report) -> str:
    return without_ci_commands(
        "".join(
            f"{position(project, item.site)}: {item.severity}[{item.rule}]: {printable(item.why)}\n"
            for project in report.projects
            for item in project.diagnostics
        )
    )
