"""Variables that somebody sets with care, and that never reach the code."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname

from portlint.api import (
    Finding,
    Problem,
    Sample,
    Service,
    Site,
    Step,
    Survey,
    Variable,
    first_few,
    project_rule,
)

from .names import Spellings
from .scope import may_run, served_reads
from .wording import named, place

_INLINED = ("NEXT_PUBLIC_", "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_", "EXPO_PUBLIC_")
_REBUILDS = re.compile(r"\b(?:build|dev|develop|vite$|react-scripts start|sed|envsubst)\b")
"""Such a start command bundles the code again, or puts values into the built files."""


@project_rule("deploy.unpassed", severity="warning")
def unpassed(survey: Survey) -> Iterator[Problem]:
    """The sample documents a variable that the code reads, and Compose never passes it on.

    Compose reads `.env` only to fill in the `${…}` of its own file. A container gets a variable
    if its service lists it, or has `env_file`. So whoever sets this one in `.env` changes nothing.
    It is judged where the compose file takes some other value from the sample beside it.
    """
    by_file = defaultdict(list)
    for service in survey.deployment.services:
        if service.platform == "compose":
            by_file[service.site.file].append(service)
    for file, services in by_file.items():
        has_file = survey.reach.loads_env_file and any(s.may_hold_env_file for s in services)
        if not has_file and all(each.lists_environment for each in services):
            beside = _samples_for(file, survey)
            found = (problem for sample in beside for problem in _lost(sample, services, survey))
            yield from filter(None, [next(found, None)])


def _samples_for(compose_file: str, survey: Survey) -> list[Sample]:
    """Those beside it, or else those at the project's root."""
    samples = survey.deployment.samples
    beside = [each for each in samples if dirname(each.file) == dirname(compose_file)]
    return beside or [each for each in samples if not dirname(each.file)]


def _lost(sample: Sample, services: list[Service], survey: Survey) -> Iterator[Problem]:
    variables = [each for service in services for each in service.variables]
    taken = {name for each in variables for name in each.comes_from}
    if taken.isdisjoint(each.name for each in sample.variables):
        return
    reads, passed = served_reads(survey), {each.name for each in variables}
    otherwise_used = (taken | survey.deployment.interpolated) - passed
    # `deploy.unread` reports a name that is passed on misspelt.
    spellings = Spellings(passed - reads.keys())
    lost = [
        (variable, read, service)
        for variable in sample.variables
        if variable.name not in otherwise_used
        if not spellings.near_miss(variable.name, only_typos=True)
        for read in reads.get(variable.name, ())
        for service in _deprived(read, services, survey)
    ]
    if lost:
        variable, read, service = lost[0]
        names = first_few(dict.fromkeys(f"`{each.name}`" for each, *_ in lost))
        yield Problem(
            f"{named(service)} never receives {names}, which {sample.file} documents "
            f"and the code reads ({place(read.site)})",
            "add `env_file: .env` to the service, or list each name under `environment`",
            site=service.site,
            kind="env",
            value=variable.name,
            doubtful=all("branch" in each.traits for _, each, _ in lost),
            trace=(Step(variable.site, "it is documented here"), Step(read.site, "and read here")),
        )


def _deprived(read: Finding, services: list[Service], survey: Survey) -> list[Service]:
    """None, if a service that may come to the read is given the variable."""
    # `deploy.missing` reports one that is required, and only a build gives one to a browser.
    if read.required or "browser" in read.traits:
        return []
    running = [each for each in services if may_run(each, read, survey)]
    return [] if any(read.value in each.environment for each in running) else running


@project_rule("deploy.build-time", severity="warning")
def build_time(survey: Survey) -> Iterator[Problem]:
    """A variable that the build fixes in the browser's code is set only at run time.

    A bundler replaces each `NEXT_PUBLIC_*` or `VITE_*` with the value that it has during the
    build. Setting it on the container later changes nothing in the browser. Pass it as a build
    argument, and declare it with `ARG` above the build step.
    """
    reads, judged = served_reads(survey), set[Site]()
    for service in (*survey.deployment.services, *survey.deployment.sites):
        commands = (" ".join(each.words) for each in service.commands)
        if not (service.build_step and service.is_followed) or any(map(_REBUILDS.search, commands)):
            continue
        is_static = service in survey.deployment.sites
        for variable in _set_too_late(service, survey):
            name = variable.name
            bundled = (f for f in reads.get(name, ()) if is_static or "browser" in f.traits)
            read = next((each for each in bundled if service.holds(each.site.file)), None)
            if read and variable.site not in judged:
                judged.add(variable.site)
                step = place(service.build_step)
                yield Problem(
                    f"`{name}` is fixed in the browser's code at {step}, "
                    f"so setting it at run time does nothing for {place(read.site)}",
                    f"pass it as a build argument, with `ARG {name}` above {step}",
                    site=variable.site,
                    kind="env",
                    value=name,
                    trace=(Step(service.build_step, "the build"), Step(read.site, "the read")),
                )


def _set_too_late(service: Service, survey: Survey) -> Iterator[Variable]:
    """An env file that is not in the repository is taken to be a copy of the sample."""
    has_env_file = service.platform == "compose" and not service.lists_environment
    samples = _samples_for(service.site.file, survey) if has_env_file else ()
    given = {v.name: v for sample in samples for v in sample.variables if v.value}
    handled = {*service.built_with, *(each.value for each in service.startup)}
    # A script or a template that names a variable may hand it to the browser.
    in_scripts = survey.deployment.interpolated.difference(
        *(v.comes_from for v in service.variables)
    )
    for name, each in (given | service.environment).items():
        is_from_file = each.origin in ("env_file", "sample") or each.comes_from or not each.value
        is_in_build = is_from_file and service.may_hold_env_file
        is_named = name in in_scripts or name in survey.deployment.expanded
        is_handled = name in handled or (is_named and each.origin != "image")
        if name.startswith(_INLINED) and not (is_handled or is_in_build):
            yield each
