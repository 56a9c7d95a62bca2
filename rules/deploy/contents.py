"""Programs and files that the service needs, and that its image lacks."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Image, Need, Problem, Service, Site, Step, Survey, project_rule

from .scope import images, may_load, may_run, surely_imports
from .wording import place, unchecked

_ON_PATH = ("", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
_LOOKS_FOR = ("command", "which", "type", "hash")


@project_rule("deploy.program", severity="warning")
def missing_program(survey: Survey) -> Iterator[Problem]:
    """The code, a start-up script or a health check runs a program that the image lacks.

    It fails with "not found", often long after the start. A program that is first looked for, or
    whose absence is caught, is optional. Only common programs are judged, and only if the base
    image and every step of the build are known.
    """
    judged = set[tuple[Site, str]]()
    for service, image in images(survey):
        for name, site, trace, is_sure in _programs(service, survey):
            answer, command = image.has_program(name), image.installing(name)
            key = (image.site, name if answer is False else "")
            if answer or command is None or key in judged:
                continue
            judged.add(key)
            if answer is None:
                yield unchecked(image, f"it has the programs that are run, such as `{name}`")
                continue
            advice = f"add `RUN {command}`" if command else "install it"
            yield Problem(
                f"runs `{name}`, which the image of {image.site.file} does not have",
                f"{advice} below {place(image.site)}",
                site=site,
                kind="programs",
                value=name,
                doubtful=not is_sure,
                trace=(*trace, Step(image.site, "neither this image nor a later step has it")),
            )


def _programs(service: Service, survey: Survey) -> list[tuple[str, Site, tuple[Step, ...], bool]]:
    """Those that are sure to be run come first."""
    sought = {each.words[-1] for each in service.commands if each.words[0] in _LOOKS_FOR}
    if any(_installs(each.words) for each in service.commands):
        return []  # `deploy.download` reports that.
    found = [
        (basename(words[0]), site, tuple[Step, ...](), not is_conditional)
        for words, site, is_conditional in service.commands
        if dirname(words[0]) in _ON_PATH and words[0] not in sought
    ]
    for each in survey.findings:
        if each.kind == "programs" and each.required and may_run(service, each, survey):
            found.append((each.value, each.site, each.trace, True))
    return sorted(found, key=lambda each: not each[3])


def _installs(words: tuple[str, ...]) -> bool:
    return words[0] in ("apt", "apt-get", "apk", "dnf", "yum") and bool(
        {"install", "add"} & {*words}
    )


@project_rule("deploy.not-copied", severity="warning")
def not_copied(survey: Survey) -> Iterator[Problem]:
    """The service imports a module, or opens a file of the repository, that its image lacks.

    No `COPY` takes it, or `.dockerignore` leaves it out, so the service works only where it was
    written. This is a note in a file that the start command is not seen to load.
    """
    judged = set[tuple[Site, str]]()
    for service, image in images(survey):
        needs = [each for each in survey.reach.needs if _is_unmet(each, service, image, survey)]
        for need in sorted(needs, key=lambda n: not surely_imports(service, n.site.file, survey)):
            top = need.value.partition("/")[0]
            is_installed = top.replace("_", "-") in survey.deployment.dependencies
            if (image.site, top) not in judged and not is_installed:
                judged.add((image.site, top))
                is_sure = bool(service.entries) and surely_imports(service, need.site.file, survey)
                yield _left_out(need, image)._replace(doubtful=not is_sure)


def _is_unmet(need: Need, service: Service, image: Image, survey: Survey) -> bool:
    is_a_file = need.kind != "listens" and survey.deployment.exists(need.value)
    # A build may compile or install the files that lie with the code, but no others.
    is_apart = need.value.partition("/")[0] != need.site.file.partition("/")[0]
    is_dropped = (
        need.kind == "reads" and is_apart and not (service.bound or image.keeps(need.value))
    )
    is_dropped &= image.has_file(need.value) is True
    if not (is_a_file and (is_dropped or service.lacks(need.value))) or service.lacks(
        need.site.file
    ):
        return False
    mounted = (basename(each.path) for each in service.mounts or ())
    is_supplied = need.kind == "reads" and not {*need.value.split("/")}.isdisjoint(mounted)
    is_written = any(f.value == f"./{need.value}" for f in survey.findings if f.kind == "writes")
    return not (is_supplied or is_written) and may_load(service, need.site.file, survey)


def _left_out(need: Need, image: Image) -> Problem:
    verb = "imports" if need.kind == "imports" else "opens"
    if line := image.ignoring(need.value):
        why = f"{verb} `{need.value}`, which {place(line)} keeps out of the image"
        advice, step = f"add `!{need.value}` below that line", Step(line, "it is ignored here")
    else:
        why = f"{verb} `{need.value}`, which no `COPY` in {image.site.file} puts in the image"
        top = need.value.partition("/")[0]
        advice = f"add `COPY {top} ./{top}` beside the others, below {place(image.site)}"
        step = Step(image.site, "the image")
    return Problem(why, advice, None, need.site, None, need.value, trace=(step,))
