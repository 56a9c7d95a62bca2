"""Finds the sites that need a value."""

from portlint.contract import DYNAMIC, GRAMMARS, POLICY_KINDS
from portlint.model.records import Finding
from portlint.model.results import Report
from portlint.model.spelling import did_you_mean


def needing(value: str, scanned: Report) -> Report:
    """A scan's findings that `value` names or would cover as an entry. With none, status 1."""
    projects = tuple(
        project._replace(findings=tuple(each for each in project.findings if _needs(each, value)))
        for project in scanned.projects
    )
    if any(project.findings for project in projects):
        return scanned._replace(projects=projects)
    values = {each.value for project in scanned.projects for each in project.findings}
    miss = f"found no use of `{value}`{did_you_mean(value, sorted(values))}"
    last = projects[-1]._replace(remarks=(*projects[-1].remarks, miss))
    return scanned._replace(projects=(*projects[:-1], last), status=scanned.status or 1)


def blind_spots(listed: Report) -> Report:
    """With none, status 1."""
    is_found = any(project.findings for project in listed.projects)
    return listed._replace(status=listed.status or int(not is_found))


def _needs(finding: Finding, value: str) -> bool:
    if value == finding.value or (finding.kind in POLICY_KINDS and value == finding.kind):
        return True
    if finding.kind not in GRAMMARS:
        return False
    if finding.rule == "fs.dynamic" and value == DYNAMIC:
        return True
    grammar = GRAMMARS[finding.kind]
    entry, found = grammar.clean(value), grammar.clean(finding.value)
    if finding.rule == "net.dynamic":
        return finding.value == f"${{{value}}}"
    if grammar.is_vague(entry) or grammar.is_vague(found):
        return False
    # Any word is also a relative path, and `./*` could be that path; only a path asks about it.
    could_be = "*" in found and (finding.kind != "writes" or "/" in value)
    return grammar.covers(entry, found) or (could_be and grammar.could_cover(entry, found))
