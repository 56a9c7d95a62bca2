"""Which findings concern which service, where a project is run in several ways."""

from collections import defaultdict

from portlint.api import Finding, Service, Survey


def served_reads(survey: Survey) -> dict[str, list[Finding]]:
    """By name, the service's reads of the variables that no operating system sets."""
    reads = defaultdict(list)
    for each in survey.findings:
        if each.rule == "env.static" and not each.dev:
            reads[each.value].append(each)
    return {n: own for n, own in reads.items() if not survey.contract.ambient_env.covers(n)}


def may_run(service: Service, finding: Finding, survey: Survey) -> bool:
    """Code that only another service's entry point imports is not this one's."""
    if finding.rule == "deploy.undeclared":
        return finding._replace(dev=False) in service.startup
    file, loads = finding.site.file, survey.reach.loads
    if finding.dev or not service.holds(file):
        return False
    is_anothers = bool(service.entries) and any(file in files for files in loads.values())
    return _imports(service, file, survey) or not is_anothers or _is_settings(file)


def surely_loads(service: Service, finding: Finding, survey: Survey) -> bool:
    file = finding.site.file
    if finding.rule == "deploy.undeclared" or _imports(service, file, survey):
        return True
    if not service.entries:  # With no entry point to go by, a service runs all that it holds.
        return service.command is None or not any(s.entries for s in survey.deployment.services)
    # Django imports its settings by name.
    return _is_settings(file)


def _imports(service: Service, file: str, survey: Survey) -> bool:
    return any(file in survey.reach.loads.get(entry, ()) for entry in service.entries)


def _is_settings(file: str) -> bool:
    return f"/{file}".endswith("/settings.py")
