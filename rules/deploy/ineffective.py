"""Variables that somebody sets with care, and that never reach the code."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname

from portlint.api import Problem, Sample, Service, Site, Step, Survey, first_few, project_rule

from .names import Spellings
from .scope import may_run, served_reads
from .wording import named, place

_INLINED = ("NEXT_PUBLIC_", "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_", "EXPO_PUBLIC_")
_BUNDLES_AS_IT_STARTS = re.compile(r"\b(?:build|dev|develop|vite$|react-scripts start)\b")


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
            beside = (s for s in survey.deployment.samples if dirname(s.file) == dirname(file))
            found = (problem for sample in beside for problem in _lost(sample, services, survey))
            yield from filter(None, [next(found, None)])


def _lost(sample: Sample, services: list[Service], survey: Survey) -> Iterator[Problem]:
    variables = [each for service in services for each in service.variables]
    taken = {name for each in variables for name in each.comes_from}
    if taken.isdisjoint(each.name for each in sample.variables):
        return
    reads, handled = served_reads(survey), {*(v.name for v in variables), *taken}
    handled |= survey.deployment.interpolated
    # `deploy.unread` reports a name that is passed on misspelt.
    spellings = Spellings({each.name for each in variables} - reads.keys())
    lost = [
        (variable, read, service)
        for variable in sample.variables
        if variable.name not in handled and not spellings.near_miss(variable.name, only_typos=True)
        for read in reads.get(variable.name, ())
        for service in services
        # `deploy.missing` reports one that is required, and only a build gives one to a browser.
        if not read.required and "browser" not in read.traits and may_run(service, read, survey)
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
            trace=(Step(variable.site, "it is documented here"), Step(read.site, "and read here")),
        )


@project_rule("deploy.build-time", severity="warning")
def build_time(survey: Survey) -> Iterator[Problem]:
    """A variable that the build fixes in the browser's code is set only at run time.

    A bundler replaces each `NEXT_PUBLIC_*` or `VITE_*` with the value that it has during the
    build. Setting it on the container later changes nothing in the browser. Pass it as a build
    argument, and declare it with `ARG` above the build step.
    """
    reads, judged = served_reads(survey), set[Site]()
    for service in survey.deployment.services:
        commands = (" ".join(each.words) for each in service.commands)
        if not service.build_step or any(map(_BUNDLES_AS_IT_STARTS.search, commands)):
            continue
        # A script that names it may put its value into the built files.
        handled = {*service.built_with, *survey.deployment.expanded}
        handled.update(each.value for each in service.startup)
        for name, variable in service.environment.items():
            is_in_build = service.may_hold_env_file and (
                variable.origin == "env_file" or variable.comes_from or not variable.value
            )
            if not name.startswith(_INLINED) or name in handled or is_in_build:
                continue
            bundled = (f for f in reads.get(name, ()) if "browser" in f.traits)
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
