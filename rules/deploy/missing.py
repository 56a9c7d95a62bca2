"""Variables that the code reads, and that a deployment or a sample lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from portlint.api import Finding, Problem, Sample, Service, Site, Step, Survey, project_rule

from .names import Spellings, is_read_by_others
from .scope import may_run, surely_loads
from .wording import named

# What each platform sets by itself.
_SUPPLIED = {
    "compose": ("HOSTNAME",),
    "kubernetes": (
        "HOSTNAME",
        "KUBERNETES_*",
        "JOB_COMPLETION_INDEX",
        # For each Service in the namespace:
        *("*_SERVICE_HOST", "*_SERVICE_PORT", "*_SERVICE_PORT_*"),
        *("*_PORT_[0-9]*_TCP*", "*_PORT_[0-9]*_UDP*", "*_PORT_[0-9]*_SCTP*"),
    ),
    "systemd": (
        *("INVOCATION_ID", "NOTIFY_SOCKET", "CREDENTIALS_DIRECTORY", "JOURNAL_STREAM", "PIDFILE"),
        *("LISTEN_FDS", "LISTEN_PID", "LISTEN_FDNAMES", "SYSTEMD_EXEC_PID", "MEMORY_PRESSURE_*"),
        *("MAINPID", "SERVICE_RESULT", "EXIT_CODE", "EXIT_STATUS"),
    ),
}


@project_rule("deploy.missing", severity="warning")
def missing(survey: Survey) -> Iterator[Problem]:
    """A variable that the code cannot run without is absent from a deployment or the sample.

    The service fails as it starts, or at the first request that needs the variable. A deployment
    is judged only if it lists its whole environment, so not if it takes an untracked env file or a
    Secret from outside the repository. This is a note where the read is under a condition, or in
    a file that the service is not seen to load.
    """
    required = [each for each in _reads(survey) if _fails(each, survey)]
    defaulted = {f.value for f in _reads(survey) if f.default is not None and not f.required}
    for service in survey.deployment.services:
        if service.lists_environment:
            given = {name.upper() for name in service.environment}
            lacking = (f for f in required if not _is_given(f.value, given, service))
            own = [each for each in lacking if may_run(service, each, survey)]
            spellings = Spellings(service.environment if own else ())
            for name, findings in _by_name(own).items():
                sure = [f for f in _sure(findings, survey) if surely_loads(service, f, survey)]
                has_file = service.may_hold_env_file and survey.reach.loads_env_file
                doubtful = not sure or has_file or name in defaulted
                yield _unset(service, (sure or findings)[0], spellings)._replace(doubtful=doubtful)
    for sample, name, findings in _undocumented(survey):
        if needed := [each for each in findings if _fails(each, survey)]:
            sure = _sure(needed, survey)
            problem = _unlisted(sample, (sure or needed)[0], "needs")
            yield problem._replace(doubtful=not sure or name in defaulted)


@project_rule("deploy.undocumented", severity="note")
def undocumented(survey: Survey) -> Iterator[Problem]:
    """The code reads an optional variable that the env sample lacks.

    Whoever sets the service up from the sample cannot know of it. A line that is commented out,
    as `# NAME=value`, documents a variable too.
    """
    for sample, name, findings in _undocumented(survey):
        if not any(_fails(each, survey) for each in findings) and not is_read_by_others(name):
            yield _unlisted(sample, findings[0], "reads")


def _reads(survey: Survey) -> list[Finding]:
    return [
        each
        for each in survey.findings
        if each.kind == "env" and each.rule in ("env.static", "deploy.undeclared")
        if not (each.dev or "*" in each.value or survey.contract.ambient_env.covers(each.value))
    ]


def _is_given(name: str, given: set[str], service: Service) -> bool:
    supplied = _SUPPLIED.get(service.platform, ())
    return name.upper() in given or any(fnmatchcase(name, each) for each in supplied)


def _by_name(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_name = defaultdict(list)
    for each in findings:
        by_name[each.value].append(each)
    return by_name


def _fails(finding: Finding, survey: Survey) -> bool:
    """Whether the read raises without its variable, on any run that comes to it."""
    return finding.required or finding.site in survey.reach.conditional


def _sure(findings: Iterable[Finding], survey: Survey) -> list[Finding]:
    return [each for each in findings if each.site not in survey.reach.conditional]


def _undocumented(survey: Survey) -> Iterator[tuple[Sample, str, list[Finding]]]:
    """Samples share the work: a name that any of them has, or a deployment fixes, is in hand."""
    samples, services = survey.deployment.samples, survey.deployment.services
    if not all(each.is_whole for each in samples):
        return
    documented = {each.name.upper() for sample in samples for each in sample.variables}
    fixed = {each.name for service in services for each in service.variables if each.value}
    # An empty sample documents nothing, and one for the whole project beats one for a part.
    ordered = sorted(
        (s for s in samples if s.variables), key=lambda s: (len(s.folder), len(s.file))
    )
    for name, findings in _by_name(_reads(survey)).items():
        if name.upper() not in documented and name not in fixed:
            for sample in ordered:
                if own := [each for each in findings if sample.covers(each.site.file)]:
                    yield sample, name, own
                    break


def _unset(service: Service, finding: Finding, spellings: Spellings) -> Problem:
    name, file = finding.value, service.site.file
    alike = spellings.near_miss(name, only_typos=True)
    step = Step(service.site, f"{named(service)} " + (f"sets `{alike}`" if alike else "lacks it"))
    return Problem(
        f"needs `{name}`, which {named(service)} in {file} does not set",
        f"set `{name}` in {file}, or read it with a fallback",
        site=finding.site,
        kind="env",
        value=name,
        trace=(*finding.trace, step),
    )


def _unlisted(sample: Sample, finding: Finding, verb: str) -> Problem:
    step = Step(Site(sample.file, 1, 1, 1, 1), "the sample")
    why = f"{verb} `{finding.value}`, which {sample.file} lacks"
    # An empty value would take the place of an optional variable's default.
    default = finding.default if finding.default and "*" not in finding.default else ""
    line = f"{finding.value}=" if finding.required else f"# {finding.value}={default}"
    advice = f"add `{line}` to {sample.file}"
    return Problem(
        why, advice, None, finding.site, "env", finding.value, trace=(*finding.trace, step)
    )
