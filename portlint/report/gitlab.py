"""GitLab's Code Quality report."""

from portlint.model.results import Report
from portlint.report.fingerprints import fingerprinted
from portlint.report.paths import from_repository
from portlint.report.safe import dump_json, printable

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(report: Report) -> str:
    issues = [
        {
            "description": printable(item.why),
            "check_name": item.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[item.severity],
            "location": {
                "path": from_repository(report, project, item.site.file),
                "lines": {"begin": item.site.line, "end": item.site.end_line},
            },
        }
        for project in report.projects
        for item, fingerprint in fingerprinted(report, project)
    ]
    return dump_json(issues)
