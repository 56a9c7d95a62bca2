"""Tells which Dockerfiles build this project."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from portlint.deployment.assembly import assemble, copies
from portlint.deployment.image.stages import Stage, read_stage
from portlint.deployment.images import is_server, short_name
from portlint.deployment.names import is_for_development
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Service

_MANIFESTS = ("pyproject.toml", "package.json", "requirements.txt", "go.mod", "Cargo.toml")
_GENERIC_NAMES = {"api", "app", "backend", "common", "core", "lib", "server", "src", "utils", "web"}
_PACKAGE = re.compile(r"(?:src/)?(\w+)/__init__\.py")


class Builds:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def names(self) -> set[str]:
        """What an image of this project may be called."""
        layout, manifests = self._workspace.layout, self._workspace.entries.manifests
        packages = {match[1] for match in map(_PACKAGE.fullmatch, layout.sources) if match}
        names = {basename(layout.folder), *manifests.names, *(packages - _GENERIC_NAMES)}
        return set(map(short_name, names))

    def service(self, workload: Workload, build: Build) -> Service | None:
        """The workload as this project's service, if that is what its build makes."""
        workspace, folder = self._workspace, dirname(build.dockerfile)
        is_own = not folder.startswith("..")
        if build.image is None:
            return assemble(workspace, workload, build) if build.context == "." else None
        # Another project's Dockerfile may copy this one as a library.
        if is_server(build.image.base) or (
            not is_own and folder.strip("./") and self._is_project(folder)
        ):
            return None
        places = [*copies(workspace, build), *workload.bound]
        held = [each.source for each in places if workspace.holds_source(each.source)]
        if not held and (places or not is_own):
            return None
        service = assemble(workspace, workload, build)
        if not held:  # It takes the code from an image that was built before.
            return service if service.entries else None
        is_aimed = is_own or not all(source.endswith("..") for source in held)
        return service if is_aimed or self.is_started_by(service) else None

    def is_started_by(self, service: Service) -> bool:
        """In a file above the project, `main.py` alone could be any project's."""
        words = [*(service.command.words if service.command else ()), service.name]
        words += [service.workdir.path] if service.workdir else []
        named = map(short_name, re.split(r"[\s/.:]+", " ".join(words)))
        return bool(service.entries) and not self.names.isdisjoint(named)

    @cached_property
    def images(self) -> list[tuple[Build, Service]]:
        """The plainest first."""
        return list(self._images())

    def _images(self) -> Iterator[tuple[Build, Service]]:
        paths = self._workspace.of_kind("dockerfile")
        for path in sorted(paths, key=lambda p: (is_for_development(p), p.count("/"), len(p), p)):
            if image := read_stage(self._workspace, path):
                build = Build(image, self._context(path, image), path)
                alone = Service("image", path, image.site, is_dev=is_for_development(path))
                if service := self.service(Workload(alone), build):
                    yield build, service

    def likely(self, workload: Workload) -> Build | None:
        """The build of an image that is only named."""
        names = {workload.service.name, *map(short_name, workload.images)}
        builds = [build for build, service in self.images if not service.is_dev]
        folders = {dirname(each.dockerfile) for each in builds}
        named = (each for each in builds if short_name(dirname(each.dockerfile)) in names)
        plain = (each for each in builds if len(folders) == 1 or not dirname(each.dockerfile))
        paths = self._workspace.of_kind("dockerfile")
        broken = (Build(None, ".", path) for path in paths if path in self._workspace.unreadable)
        return next(named, None) or next(plain, None) or next(broken, None)

    def _is_project(self, folder: str) -> bool:
        return any(self._workspace.exists(join(folder, name)) for name in _MANIFESTS)

    def _context(self, path: str, image: Stage) -> str:
        """Of the folders at and above a Dockerfile, the nearest that has most of what it copies."""
        workspace, folders = self._workspace, [dirname(path) or "."]
        while (above := workspace.inside(folders[-1], "..")) not in folders and workspace.exists(
            above
        ):
            folders.append(above)

        def merit(folder: str) -> tuple[int, bool]:
            sources = {workspace.inside(folder, each.source) for each in image.copies}
            has_code = workspace.holds_source(folder) or self._is_project(folder)
            return sum(map(workspace.exists, sources)), has_code

        return max(folders, key=merit)
