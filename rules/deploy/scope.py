"""Which findings concern which service, where a project is run in several ways."""

from collections import defaultdict
from collections.abc import Iterator

from portlint.api import Finding, Image, Service, Survey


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
    return not finding.dev and may_load(service, finding.site.file, survey)


def may_load(service: Service, file: str, survey: Survey) -> bool:
    if not service.holds(file):
        return False
    loads = survey.reach.loads.values()
    is_anothers = bool(service.entries) and any(file in files for files in loads)
    return _imports(service, file, survey) or not is_anothers or _is_settings(file)


def as_run(survey: Survey) -> list[Service]:
    """An image is judged by itself only if no container says how it is run."""
    services = survey.deployment.services
    used = {s.contents.site for s in services if s.contents and s.is_container and not s.is_dev}
    return [s for s in services if s.is_container or not (s.contents and s.contents.site in used)]


def images(survey: Survey) -> Iterator[tuple[Service, Image]]:
    """The deployed services whose Dockerfile was read."""
    return ((each, each.contents) for each in as_run(survey) if each.contents and not each.is_dev)


def surely_loads(service: Service, finding: Finding, survey: Survey) -> bool:
    return finding.rule == "deploy.undeclared" or surely_imports(service, finding.site.file, survey)


def surely_imports(service: Service, file: str, survey: Survey) -> bool:
    if _imports(service, file, survey):
        return True
    if not service.entries:  # With no entry point to go by, a service runs all that it holds.
        return service.command is None or not any(s.entries for s in survey.deployment.services)
    # Django imports its settings by name.
    return _is_settings(file)


def _imports(service: Service, file: str, survey: Survey) -> bool:
    return any(file in survey.reach.loads.get(entry, ()) for entry in service.entries)


def _is_settings(file: str) -> bool:
    return f"/{file}".endswith("/settings.py")
