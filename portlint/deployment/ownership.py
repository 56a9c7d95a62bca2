"""Tells which of the things that the deployment files run are this project."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from posixpath import dirname

from portlint.deployment.assembly import assemble
from portlint.deployment.builds import Builds
from portlint.deployment.images import is_public, is_server, short_name
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Service


class Ownership:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._builds = Builds(workspace)
        self._built: dict[str, Build | None] = {}
        """By the image's name. None for one that is built from something else."""
        self.ours = [service for _, service in self._builds.images]
        self.others: list[Workload] = []

    def sort(self, workloads: Sequence[Workload]) -> None:
        for each in workloads:
            if each.build:
                service = self._builds.service(each, each.build)
                self._built |= dict.fromkeys(each.images, service and each.build)
                self._take(each, service)
        named = [(each, self._is_recognised(each)) for each in workloads if not each.build]
        is_settled = any(is_ours and each.images for each, is_ours in named)
        stranger = None if is_settled else self._only_stranger([each for each, _ in named])
        for each, is_ours in named:
            is_ours |= stranger is not None and self.unknown_image(each) == stranger
            self._take(each, self._assemble(each) if is_ours else None)

    def _take(self, workload: Workload, service: Service | None) -> None:
        """The setting has the last word on containers."""
        patterns = self._workspace.layout.services
        if patterns is not None and workload.service.is_container:
            names = (workload.service.name, *workload.aliases, *map(short_name, workload.images))
            is_named = any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
            service = (service or self._assemble(workload)) if is_named else None
        if service:
            self.ours.append(service)
        else:
            self.others.append(workload)

    def _assemble(self, workload: Workload) -> Service:
        build = workload.build or next(filter(None, map(self._built.get, workload.images)), None)
        if not build and workload.service.is_container and not any(map(is_public, workload.images)):
            build = self._builds.likely(workload)
        return assemble(self._workspace, workload, build)

    def _is_recognised(self, workload: Workload) -> bool:
        workspace, service, images = self._workspace, workload.service, workload.images
        is_own_file = not service.site.file.startswith("..")
        if built := [self._built[each] for each in images if each in self._built]:
            return any(built)
        if any(map(is_server, images)):
            return False
        if service.platform in ("procfile", "script") and is_own_file:
            return workspace.holds_source(dirname(service.site.file) or ".")
        # The image `shop.io` is the package `shopio`.
        own = {name.replace("-", "") for name in self._builds.names}
        if any(short_name(each).replace("-", "") in own for each in images or [service.name]):
            return True
        is_mounted = any(workspace.holds_source(each.source) for each in workload.bound)
        if any(map(is_public, images)) and not is_mounted:
            return False
        started = assemble(workspace, workload, None)
        return bool(started.entries) if is_own_file else self._builds.is_started_by(started)

    def unknown_image(self, workload: Workload) -> str | None:
        """The image of a container in the project's own files, if nothing speaks against it."""
        images = workload.images
        if workload.build or workload.service.site.file.startswith("..") or not images:
            return None
        is_other = any(each in self._built or is_public(each) for each in images)
        return None if is_other else short_name(images[-1])

    def _only_stranger(self, workloads: Sequence[Workload]) -> str | None:
        """A project's own manifests that run just one unknown image run the project.

        A compose file may only start what the project needs, so there the code must also name
        half of the container's variables.
        """
        likely = {
            image
            for each in workloads
            if (image := self.unknown_image(each))
            if each.service.platform != "compose" or self._is_configured(each.service)
        }
        return likely.pop() if len(likely) == 1 and not self._workspace.layout.nested else None

    def _is_configured(self, service: Service) -> bool:
        if any(
            each.platform == "compose" and each.site.file == service.site.file for each in self.ours
        ):
            return False
        named = list(map(self._workspace.code.is_quoted, service.environment))
        return any(named) and 2 * sum(named) >= len(named)
