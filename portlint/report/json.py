"""The report for scripts. Keys may be added, but never changed: see docs/output.md."""

from portlint.model.records import Cause, Finding
from portlint.model.results import Diagnostic, ProjectReport, Report
from portlint.model.secrecy import redact_urls, shown_default
from portlint.report import View
from portlint.report.paths import from_cwd
from portlint.report.safe import dump_json

_Object = dict[str, object]


def render(report: Report, view: View) -> str:
    findings = [(project, item) for project in report.projects for item in project.findings]
    document: _Object = {
        "version": 1,
        "status": report.status,
        "scanned": sum(len(project.files) for project in report.projects),
        "findings": len(findings) if view == "check" else [_finding(*pair) for pair in findings],
    }
    for severity in ("error", "warning", "note"):
        document[f"{severity}s"] = [
            _diagnostic(project, item)
            for project in report.projects
            for item in project.diagnostics
            if item.severity == severity
        ]
    document["projects"] = [_project(project) for project in report.projects]
    return dump_json(document)


def _finding(project: ProjectReport, finding: Finding) -> _Object:
    item = _common_keys(project, finding)
    if finding.kind == "env":
        item["required"] = finding.required
        item["default"] = shown_default(finding.value, finding.default)
    elif finding.kind in ("clock", "random"):
        item["injected"] = finding.injected
    elif finding.contact:
        item["contact"] = finding.contact
    item["dev"] = finding.dev
    item |= _cause(project, finding.cause)
    if finding.kind == "env":
        item |= {
            key: getattr(finding, key) for key in ("type", "choices", "description", "required_if")
        }
    return item


def _diagnostic(project: ProjectReport, diagnostic: Diagnostic) -> _Object:
    wording = {"why": redact_urls(diagnostic.why), "help": redact_urls(diagnostic.help)}
    accepted = {"accepted": True} if diagnostic.accepted else {}
    return (
        _common_keys(project, diagnostic) | wording | _cause(project, diagnostic.cause) | accepted
    )


def _cause(project: ProjectReport, cause: Cause | None) -> _Object:
    if cause is None:
        return {}
    file = from_cwd(project, cause.site.file)
    return {"cause": {"kind": cause.kind, "file": file, "line": cause.site.line}}


def _common_keys(project: ProjectReport, item: Finding | Diagnostic) -> _Object:
    return item.site._asdict() | {
        "file": from_cwd(project, item.site.file),
        "kind": item.kind,
        "rule": item.rule,
        "value": redact_urls(item.value),
        "trace": [
            {"file": from_cwd(project, site.file), "line": site.line, "note": redact_urls(note)}
            for site, note in item.trace
        ],
        "project": from_cwd(project),
    }


def _project(project: ProjectReport) -> _Object:
    summary: _Object = {
        "folder": from_cwd(project),
        "contract": project.contract and from_cwd(project, project.contract),
        "scanned": len(project.files),
        "sizes": {kind: size._asdict() for kind, size in project.sizes.items()},
        "remarks": [redact_urls(remark) for remark in project.remarks],
    }
    if project.observed is not None:
        summary["observed"] = [each._asdict() for each in project.observed]
    return summary
