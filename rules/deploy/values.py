"""Values that a deployment or a sample gives, and that the code cannot parse."""

import json
import re
from collections.abc import Iterator

from portlint.api import (
    Finding,
    Problem,
    Service,
    Step,
    Survey,
    Variable,
    is_switch_word,
    project_rule,
)

from .scope import may_run, served_reads
from .wording import named, place

_WANTED = {"int": "a whole number", "float": "a number", "bool": "a boolean", "json": "JSON"}
_WANTED["list"] = "a JSON list"


@project_rule("deploy.value", severity="warning")
def unparsable(survey: Survey) -> Iterator[Problem]:
    """A deployment or the sample gives a variable a value that the code cannot parse.

    The service fails as it reads it. An empty value is the usual case: it takes the place of the
    default, and Compose passes one for `${NAME}` or `${NAME:-}` when `NAME` is not set. Kubernetes
    sets `NAME_PORT` to `tcp://…` for each Service in the namespace. The value is never shown.
    """
    reads, judged = served_reads(survey), set[tuple[object, str]]()
    for problem in (*_in_services(survey, reads), *_in_samples(survey, reads)):
        if (problem.site, problem.value or "") not in judged:
            judged.add((problem.site, problem.value or ""))
            yield problem


def _in_services(survey: Survey, reads: dict[str, list[Finding]]) -> Iterator[Problem]:
    filled = {v.name for sample in survey.deployment.samples for v in sample.variables if v.value}
    for service in survey.deployment.services:
        environment = service.environment
        for name, variable in environment.items():
            is_filled = not filled.isdisjoint(variable.comes_from)
            for read in (f for f in reads.get(name, ()) if may_run(service, f, survey)):
                if variable.may_be_empty and not is_filled and _needs_its_default(read):
                    when = f"arrives empty when Compose finds no `{variable.comes_from[0]}`"
                    advice = f"give it a default here, or write `{name}` alone, with no value"
                    yield _emptied(variable, read, when, advice)
                elif variable.value == "" and _needs_its_default(read):
                    yield _emptied(variable, read, "is set to nothing", "remove the line")
                elif variable.value and (wanted := _wanted_instead(variable.value, read)):
                    why = f"`{name}` is not {wanted} here, so the read at {place(read.site)} fails"
                    yield _problem(variable, read, why, f"give it {wanted}")
        for link in service.links:
            # A link takes the place of the image's own `ENV`.
            if link.name not in environment or environment[link.name].origin == "image":
                own = (f for f in reads.get(link.name, ()) if may_run(service, f, survey))
                unaware = (f for f in own if f.type != "url" and "examined" not in f.traits)
                yield from (_linked(service, link, each) for each in unaware)


def _in_samples(survey: Survey, reads: dict[str, list[Finding]]) -> Iterator[Problem]:
    """Any other value in a sample may be a placeholder."""
    for sample in survey.deployment.samples:
        for variable in (each for each in sample.variables if each.value == ""):
            for read in reads.get(variable.name, ()):
                if sample.covers(read.site.file) and _needs_its_default(read):
                    yield _emptied(variable, read, "is empty in a copy of this", "comment it out")


def _needs_its_default(read: Finding) -> bool:
    return "not-empty" in read.traits and not read.required and read.default is not None


def _wanted_instead(value: str, read: Finding) -> str | None:
    if "parsed" not in read.traits:
        return None
    if read.choices:
        is_chosen = value.strip().lower() in map(str.lower, read.choices)
        return None if is_chosen else f"one of its {len(read.choices)} choices"
    return None if _parses(value.strip(), read.type) else _WANTED[read.type or ""]


def _parses(value: str, kind: str | None) -> bool:
    if kind == "bool":
        return is_switch_word(value)
    if kind == "int":
        return re.fullmatch(r"[+-]?[\d_]+(?:\.0*)?", value) is not None
    try:
        if kind in ("float", "json", "list"):
            float(value) if kind == "float" else json.loads(value)
    except ValueError:
        return False
    return True


def _emptied(variable: Variable, read: Finding, when: str, advice: str) -> Problem:
    outcome = f"so {place(read.site)} skips its default and fails to parse it"
    return _problem(variable, read, f"`{variable.name}` {when}, {outcome}", advice)


def _problem(variable: Variable, read: Finding, why: str, advice: str) -> Problem:
    trace = (Step(read.site, "it is read here"),)
    return Problem(why, advice, None, variable.site, "env", variable.name, trace=trace)


def _linked(service: Service, link: Variable, read: Finding) -> Problem:
    return Problem(
        f"Kubernetes sets `{link.name}` to `tcp://…` in {named(service)}, "
        f"for the Service at {place(link.site)}",
        f"give the pod `enableServiceLinks: false`, or set `{link.name}` in its `env`",
        site=read.site,
        kind="env",
        value=link.name,
        doubtful=not service.lists_environment,
        trace=(*read.trace, Step(link.site, "the Service"), Step(service.site, "the container")),
    )
