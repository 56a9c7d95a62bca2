"""Makes a service of a workload: adds what its image supplies, and follows its start command."""

from collections.abc import Iterable
from posixpath import basename, join, normpath

from portlint.deployment.image.final import FinalImage
from portlint.deployment.image.stages import Stage
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.startup.follow import Follower
from portlint.deployment.startup.locate import Locator
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Mount, Place, Service


def assemble(workspace: Workspace, workload: Workload, build: Build | None) -> Service:
    own = workload.service
    image = (build and build.image) or Stage(own.site)
    copied = copies(workspace, build)
    places = [*workload.bound, *copied]
    final = None
    if build and build.image and build.dockerfile not in workspace.unreadable:
        final = FinalImage(workspace, image, build.context, build.dockerfile, copied)
    kept = [] if final and final.ignoring(".env") else copied
    entrypoint = workload.entrypoint or image.entrypoint
    arguments = workload.arguments or (None if workload.entrypoint else image.command)
    parts = [each for each in (entrypoint, arguments) if each and each.words]
    words = tuple(word for each in parts for word in each.words)
    is_all = not copied or any(each.is_whole_project or "*" in each.source for each in places)
    is_image_broken = bool(build and (not build.image or build.dockerfile in workspace.unreadable))
    mounts = _visible((*image.volumes, *(own.mounts or ())))
    service = own._replace(
        variables=(*image.variables, *own.variables),
        lists_environment=own.lists_environment and not is_image_broken,
        may_hold_env_file=own.may_hold_env_file or _holds_env_file(workload, kept),
        workdir=own.workdir or image.workdir,
        home=_home(workspace, places),
        command=Command(words, parts[0].site) if parts else None,
        mounts=None if own.mounts is None or is_image_broken else mounts,
        sources=() if is_all else tuple(sorted({each.source for each in places})),
        base=image.base,
        build_step=image.build_step,
        built_with=image.built_with,
        contents=final,
        user=own.user or image.user,
        ports=own.ports or image.ports,
        bound=workload.bound,
        unscanned=_unscanned(workspace, places),
        copies=tuple(each for each in copied if each.target),
    )
    workdir = service.workdir.path if service.workdir else "/"
    follower = Follower(workspace, service, Locator(workspace, places, workdir, image.heredocs))
    # An entry-point script ends by running its arguments, as `exec "$@"`.
    follower.start([*filter(None, [service.command]), *parts[1:]])
    for hook in workload.hooks:
        follower.start([hook])
    checks = [image.healthcheck] if workload.healthchecks is None else workload.healthchecks
    for check in filter(None, checks):
        follower.start([check], is_healthcheck=True)
    return follower.result()


def _visible(mounts: Iterable[Mount]) -> tuple[Mount, ...]:
    """At one path, the later mount takes the place of the earlier."""
    return tuple({each.path: each for each in mounts}.values())


def copies(workspace: Workspace, build: Build | None) -> list[Place]:
    if build is None or build.image is None:
        return []
    inside = (Place(workspace.inside(build.context, s), t) for s, t in build.image.copies)
    return sorted(inside, key=str)


def _home(workspace: Workspace, places: list[Place]) -> str | None:
    names = workspace.layout.folder.split("/")
    for each in places:
        if each.is_whole_project and each.target:
            return normpath(join(each.target, *names[len(names) - each.source.count("..") :]))
    return None


def _unscanned(workspace: Workspace, places: list[Place]) -> str | None:
    """Code that it is given from outside the project, or from a project nested in it."""
    for each in places:
        name = basename(each.source)
        is_code = name.endswith((".py", ".js", ".ts")) or "." not in name.strip(".")
        if is_code and each.source.startswith(".."):
            if each.is_whole_project or not workspace.holds_source(each.source):
                return each.source
        elif each.is_whole_project and workspace.layout.nested:
            return workspace.layout.nested[0]
    return None


def _holds_env_file(workload: Workload, copied: list[Place]) -> bool:
    places = [*workload.bound, *copied]
    paths = [*(each.source for each in places), *(m.path for m in workload.service.mounts or ())]
    return any(each.is_whole_project for each in places) or any(
        basename(path).rstrip("*").endswith(".env") for path in paths
    )
