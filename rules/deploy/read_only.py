"""Writes that a deployment leaves no room for."""

from collections.abc import Iterator
from posixpath import dirname

from portlint.api import Problem, Service, Site, Step, Survey, project_rule

from .places import Write, mount_of, writes_of
from .wording import named


@project_rule("deploy.read-only", severity="warning")
def read_only(survey: Survey) -> Iterator[Problem]:
    """A write would land on a read-only root, outside every writable mount.

    The service fails there with "Read-only file system". A relative path starts at the working
    directory, which is often not where the mount was put. Mount a volume or a tmpfs at the folder,
    or write under one that is mounted. A path is not judged if its place cannot be told.
    """
    for service in survey.deployment.services:
        if not service.read_only or service.mounts is None:
            continue
        judged = set()
        for write in writes_of(service, survey):
            mounts = (mount_of(path, write.finding, service.mounts) for path in write.places)
            is_writable = any(each and each.is_writable for each in mounts)
            if not is_writable and write.finding.value not in judged:
                judged.add(write.finding.value)
                yield _problem(service, service.read_only, write)


def _problem(service: Service, lock: Site, write: Write) -> Problem:
    finding, shown = write.finding, write.shown
    steps = [*write.trace, Step(lock, "the root is made read-only here")]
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
        doubtful=write.is_doubtful(service),
        trace=tuple(steps),
    )
