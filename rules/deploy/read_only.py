"""Writes that a deployment leaves no room for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from posixpath import dirname, join, normpath

from portlint.api import Finding, Mount, Problem, Service, Site, Step, Survey, project_rule

from .scope import may_run
from .wording import named

_VARIABLE = re.compile(r"\$\{(\w+)\}")


@project_rule("deploy.read-only", severity="warning")
def read_only(survey: Survey) -> Iterator[Problem]:
    """A write would land on a read-only root, outside every writable mount.

    The service fails there with "Read-only file system". A relative path starts at the working
    directory, which is often not where the mount was put. Mount a volume or a tmpfs at the folder,
    or write under one that is mounted. A path is not judged if its place cannot be told.
    """
    writes = [each for each in survey.findings if each.rule == "fs.write"]
    defaults = [each for each in survey.findings if each.kind == "env" and each.default]
    for service in survey.deployment.services:
        if service.read_only and service.mounts is not None:
            own = [each for each in writes if may_run(service, each, survey)]
            own += (each for each in service.startup if each.kind == "writes")
            yield from _problems(service, service.read_only, own, defaults)


def _problems(
    service: Service, lock: Site, writes: list[Finding], defaults: list[Finding]
) -> Iterator[Problem]:
    variables = defaultdict(set)
    for each in writes:
        variables[each.site].update(_VARIABLE.findall(each.value))
    judged = set()
    for each in writes:
        # Beside `${DATA}/x` stands its fallback, which counts only where DATA is not set.
        overriding = set() if "${" in each.value else variables[each.site]
        places = list(_places(service, each.value))
        is_replaced = not overriding.isdisjoint(service.environment)
        for read in filter(partial(_is_default_of, each), defaults):
            overriding = overriding | {read.value}
            if variable := service.environment.get(read.value):
                is_replaced |= variable.value != read.default
        if is_replaced or not places or each.value in judged:
            continue
        if not any(_is_writable(path, each, service.mounts or ()) for path in places):
            judged.add(each.value)
            doubtful = bool(overriding) and not service.lists_environment
            yield _problem(service, lock, each, places[0])._replace(doubtful=doubtful)


def _is_default_of(write: Finding, read: Finding) -> bool:
    """A default that is a URL, such as `sqlite:///a.db`, is found as a write where it stands."""
    is_beside = read.site.file == write.site.file
    is_beside &= read.site.line <= write.site.line <= read.site.end_line
    path = write.value.removeprefix("./")
    return is_beside and "://" in (read.default or "") and path in (read.default or "")


def _places(service: Service, value: str) -> Iterator[str]:
    """Where a path may land. `./` is the working directory, or for `__file__` the project's."""
    values = {"TMPDIR": "/tmp"} | {n: each.value or "*" for n, each in service.environment.items()}
    path = re.sub("^~(?=/|$)", "${HOME}", value.replace("<tmp>", "${TMPDIR}"))
    if path.startswith("${HOME}") and "HOME" not in values:
        starts, path = ["/root", "/home/*"], "." + path.removeprefix("${HOME}")
    else:
        starts = [service.workdir.path, *filter(None, [service.home])] if service.workdir else []
    path = _VARIABLE.sub(lambda match: values.get(match[1], "*"), path)
    found = [path] if path.startswith("/") else [join(start, path) for start in starts]
    if not path.startswith("*") and all(re.match(r"/(?!\*|dev/|proc/|sys/)", p) for p in found):
        yield from map(normpath, found)


def _is_writable(path: str, finding: Finding, mounts: tuple[Mount, ...]) -> bool:
    """The deepest mount decides. An unknown part of either path is taken to match."""
    names, above = path.split("/"), []
    for mount in mounts:
        own = mount.path.rstrip("/").split("/")
        pairs = zip(names, own, strict=False)
        may_be_anywhere = mount.path.startswith("*") and mount.is_writable
        if may_be_anywhere or all(fnmatchcase(a, b) or fnmatchcase(b, a) for a, b in pairs):
            if len(own) <= len(names):
                above.append((len(own), mount.is_writable))
            elif finding.shape == "folder" or ("*" in path and mount.is_writable):
                return True  # The folder is there already, or the path may lead into the mount.
    return max(above, default=(0, False))[1]


def _problem(service: Service, lock: Site, finding: Finding, path: str) -> Problem:
    # A path that was built from a variable would show that variable's value.
    is_shown = finding.value.startswith(("/", ".")) and "${" not in finding.value
    is_shown |= finding.value.startswith("<tmp>") and "TMPDIR" not in service.environment
    shown = path if is_shown else finding.value
    steps = list(finding.trace)
    if service.workdir and finding.value.startswith("."):
        steps.append(
            Step(service.workdir.site, f"the working directory is `{service.workdir.path}`")
        )
    steps.append(Step(lock, "the root is made read-only here"))
    writable = [each for each in service.mounts or () if each.is_writable]
    steps += (Step(each.site, f"`{each.path}` is writable") for each in writable[:3])
    folder = shown if finding.shape == "folder" else dirname(shown) or shown
    is_code = service.workdir is not None and folder == service.workdir.path
    return Problem(
        f"writes `{shown}`, which is read-only for {named(service)} in {lock.file}",
        "write under a writable mount" + ("" if is_code else f", or mount one at `{folder}`"),
        site=finding.site,
        kind="writes",
        value=finding.value,
        trace=tuple(steps),
    )
