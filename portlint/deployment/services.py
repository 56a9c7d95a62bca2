"""Tells which of the things that the deployment files run are this project."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from posixpath import basename, dirname, join, normpath

from portlint.deployment.names import is_for_development, is_start_script
from portlint.deployment.platforms.dockerfile import Image, read_image
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.references import References
from portlint.deployment.startup.follow import Follower
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Service, is_within

_GENERIC_NAMES = {"app", "api", "src", "lib", "core", "server", "backend", "web", "common", "utils"}


@cache
def _known_images() -> dict[str, list[str]]:
    import tomli

    return tomli.loads(Path(__file__).with_name("images.toml").read_text("utf-8"))


def short_name(image: str) -> str:
    """`ghcr.io/acme/Shop_API:1` is `shop-api`."""
    name = re.split("[:@]", image.partition("@")[0].rpartition("/")[2])[0]
    return re.sub(r"[_.]", "-", name.lower())


def _is_third_party(image: str) -> bool:
    return any(short_name(image) in names for names in _known_images().values())


class Sorter:
    """Sorts workloads into this project's services and others'."""

    def __init__(self, workspace: Workspace, references: References) -> None:
        self._workspace = workspace
        self._layout = workspace.layout
        self._references = references
        self._builds: dict[str, Build] = {}
        """Those that are this project, by the name of their image."""
        self._foreign: set[str] = set()
        self.ours: list[Service] = []
        self.others: list[Workload] = []

    def sort(self, workloads: Sequence[Workload]) -> None:
        pending = []
        for each in workloads:
            if each.build and (service := self._built(each, each.build)):
                self._builds |= dict.fromkeys(each.images, each.build)
                self._take(each, service)
            elif each.build:
                self._foreign.update(each.images)
                self._take(each, None)
            else:
                pending.append(each)
        self.ours += (each for _, each in self._images.values() if each not in self.ours)
        is_told = {each: self._is_recognised(pending[each]) for each in range(len(pending))}
        has_container = any(is_told[i] and each.images for i, each in enumerate(pending))
        stranger = None if has_container else self._only_stranger(pending)
        for index, each in enumerate(pending):
            is_ours = is_told[index] or (
                stranger is not None and self._image_name(each) == stranger
            )
            self._take(each, self._complete(each, self._build_for(each)) if is_ours else None)

    def _take(self, workload: Workload, service: Service | None) -> None:
        """The setting has the last word on containers."""
        patterns = self._layout.services
        if patterns is not None and workload.service.platform in ("compose", "kubernetes"):
            names = (workload.service.name, *workload.aliases, *map(short_name, workload.images))
            if not any(fnmatchcase(name, pattern) for name in names for pattern in patterns):
                service = None
            elif service is None:
                service = self._complete(workload, workload.build or self._build_for(workload))
        if service:
            self.ours.append(service)
        else:
            self.others.append(workload)

    def strangers(self) -> list[Workload]:
        """The containers of the project's own files that might be it."""
        return [each for each in self.others if self._image_name(each) is not None]

    def _built(self, workload: Workload, build: Build) -> Service | None:
        if build.image is None:
            is_here = build.context == "." and not dirname(build.dockerfile).startswith("..")
            return self._complete(workload, build) if is_here else None
        if short_name(build.image.base) in _known_images()["servers"]:
            return None
        places = self._copied(build)
        if not any(self._holds_source(source) for source, _ in (*places, *workload.bound)):
            return None
        service = self._complete(workload, build)
        # An image of a whole monorepo is each project only where its command starts that one.
        is_aimed = any(
            self._holds_source(s) and not s.endswith("..") for s, _ in (*places, *workload.bound)
        )
        is_own = not build.dockerfile.startswith("..")
        is_sibling = (
            not is_own and dirname(build.dockerfile).strip("./") and self._is_project(build)
        )
        return (
            service
            if not is_sibling and (is_own or is_aimed or self._starts_here(service))
            else None
        )

    def _is_project(self, build: Build) -> bool:
        """Whether a Dockerfile stands in another project, which only borrows this one's code."""
        names = ("pyproject.toml", "package.json", "requirements.txt", "runtime.contract.json")
        return any(self._workspace.exists(join(dirname(build.dockerfile), name)) for name in names)

    def _starts_here(self, service: Service) -> bool:
        """For a file above the project, `main.py` alone could be any project's."""
        words = " ".join([*(service.command.words if service.command else ()), service.name])
        folder = service.workdir.path if service.workdir else ""
        named = set(map(short_name, re.split(r"[\s/.:]+", f"{words} {folder}")))
        return bool(service.entries) and not named.isdisjoint(self._names)

    @cached_property
    def _images(self) -> dict[str, tuple[Build, Service]]:
        """The Dockerfiles that build this project, the plainest first."""
        found = {}
        paths = self._workspace.of_kind("dockerfile")
        for path in sorted(paths, key=lambda p: (is_for_development(p), p.count("/"), len(p), p)):
            if image := read_image(self._workspace, path):
                build = Build(image, self._context(path, image), path)
                service = Service("image", path, image.site, is_dev=is_for_development(path))
                if built := self._built(Workload(service), build):
                    found[path] = build, built
        return found

    def _context(self, path: str, image: Image) -> str:
        """Of the folders at and above a Dockerfile, the one that has most of what it copies."""
        folders = [dirname(path) or "."]
        while (
            self._workspace.exists(above := self._workspace.inside(folders[-1], ".."))
            and above not in folders
        ):
            folders.append(above)
        sources = {copy.source for copy in image.copies}

        def merit(folder: str) -> tuple[int, bool]:
            found = (self._workspace.exists(self._workspace.inside(folder, s)) for s in sources)
            is_bare = not any(is_within(p, folder) for p in self._code) and folder != "."
            return sum(found), not is_bare

        return max(folders, key=merit)

    @cached_property
    def _code(self) -> list[str]:
        manifests = ("package.json", "go.mod", "Cargo.toml")
        return [
            *self._layout.sources,
            *(p for name in manifests for p in self._workspace.named(name)),
        ]

    def _copied(self, build: Build) -> list[tuple[str, str | None]]:
        copies = build.image.copies if build.image else ()
        return sorted(
            ((self._workspace.inside(build.context, c.source), c.target) for c in copies), key=str
        )

    def _holds_source(self, path: str) -> bool:
        if "*" in path:
            return any(fnmatchcase(each, path) for each in self._layout.sources)
        return not path.strip("./") or any(is_within(each, path) for each in self._layout.sources)

    @cached_property
    def _names(self) -> set[str]:
        """What an image of this project may be called."""
        manifests = self._workspace.entries.manifests
        packages = {
            basename(dirname(p))
            for p in self._layout.sources
            if re.fullmatch(r"(?:src/)?\w+/__init__\.py", p)
        }
        names = {basename(self._layout.folder), *manifests.names, *(packages - _GENERIC_NAMES)}
        return set(map(short_name, names))

    def _is_recognised(self, workload: Workload) -> bool:
        service, images = workload.service, workload.images
        is_own_file = not service.site.file.startswith("..")
        if any(each in self._builds for each in images):
            return True
        if any(
            each in self._foreign or short_name(each) in _known_images()["servers"]
            for each in images
        ):
            return False
        if not self._names.isdisjoint(map(short_name, images or [service.name])):
            return True
        if service.platform in ("procfile", "script"):
            folder = dirname(service.site.file) or "."
            return is_own_file and self._holds_source(folder)
        is_mounted = any(self._holds_source(source) for source, _ in workload.bound)
        if any(map(_is_third_party, images)) and not is_mounted:
            return False
        started = self._complete(workload, None)
        return bool(started.entries) if is_own_file else self._starts_here(started)

    def _image_name(self, workload: Workload) -> str | None:
        """Of a container in the project's own files that nothing speaks against."""
        images = workload.images
        if workload.build or workload.service.site.file.startswith("..") or not images:
            return None
        is_other = any(each in self._foreign or _is_third_party(each) for each in images)
        return None if is_other else short_name(images[-1])

    def _only_stranger(self, workloads: Sequence[Workload]) -> str | None:
        """A project's own manifests that run just one unknown image run the project.

        A compose file may only start what the project needs, so there the code must also name
        most of the container's variables.
        """
        named = [(self._image_name(each), each.service) for each in workloads]
        likely = {
            name
            for name, service in named
            if name is not None and (service.platform != "compose" or self._is_configured(service))
        }
        return likely.pop() if len(likely) == 1 and not self._layout.nested else None

    def _is_configured(self, service: Service) -> bool:
        named = [self._references.is_quoted(name) for name in service.environment]
        return bool(named) and 2 * sum(named) >= len(named) and not self._has_built_service

    @property
    def _has_built_service(self) -> bool:
        return any(each.platform == "compose" for each in self.ours)

    def _build_for(self, workload: Workload) -> Build | None:
        if workload.service.platform not in ("compose", "kubernetes"):
            return None
        if any(map(_is_third_party, workload.images)):
            return None
        named = (self._builds[each] for each in workload.images if each in self._builds)
        return next(named, None) or next((build for build, _ in self._images.values()), None)

    def _complete(self, workload: Workload, build: Build | None) -> Service:
        """With what its image supplies, and what its start command leads to."""
        service = workload.service
        image = (build and build.image) or Image(service.site)
        copied = self._copied(build) if build else []
        places = [*workload.bound, *((source, target) for source, target in copied if target)]
        entrypoint = workload.entrypoint or image.entrypoint
        arguments = workload.arguments or (None if workload.entrypoint else image.command)
        parts = [each for each in (entrypoint, arguments) if each and each.words]
        command = Command(sum((each.words for each in parts), ()), parts[0].site) if parts else None
        is_container = service.platform in ("image", "compose", "kubernetes")
        is_imageless = (
            is_container
            and not (build and build.image)
            and not any(map(_is_third_party, workload.images))
        )
        sources = {*(source for source, _ in copied), *(source for source, _ in workload.bound)}
        service = service._replace(
            variables=(*image.variables, *service.variables),
            lists_environment=service.lists_environment
            and not (is_imageless and self._has_broken_image),
            may_hold_env_file=service.may_hold_env_file
            or self._holds_env_file(workload, build, copied),
            workdir=service.workdir or image.workdir,
            home=next(
                (normpath(join(t, self._way_from(s))) for s, t in places if not s.strip("./")), None
            ),
            command=command,
            mounts=None if service.mounts is None else (*image.volumes, *service.mounts),
            sources=()
            if any(not s.strip("./") or "*" in s for s in sources) or not copied
            else tuple(sorted(sources)),
        )
        # An entry-point script ends by running its arguments, as `exec "$@"`.
        commands = [*filter(None, [command]), *parts[1:]]
        return Follower(self._workspace, service, places, self._references.is_in_code).follow(
            commands
        )

    @property
    def _has_broken_image(self) -> bool:
        return not self._workspace.unreadable.keys().isdisjoint(
            self._workspace.of_kind("dockerfile")
        )

    def _way_from(self, above: str) -> str:
        """From `.`, `..` or `../..` down to the project's folder."""
        depth = above.count("..")
        return "/".join(self._layout.folder.split("/")[-depth:]) if depth else ""

    def _holds_env_file(
        self, workload: Workload, build: Build | None, copied: Sequence[tuple[str, str | None]]
    ) -> bool:
        def brings(source: str) -> bool:
            return not source.strip("./") or basename(source).startswith(".env")

        ignored = self._workspace.peek(join(build.context, ".dockerignore")) if build else ""
        is_ignored = re.search(r"^(?:\*\*/|/)?(?:\*?\.env\*?|\.\*)\s*$", ignored, re.MULTILINE)
        mounted = (mount.path for mount in workload.service.mounts or ())
        return (
            any(brings(source) for source, _ in workload.bound)
            or any(basename(path).endswith(".env") for path in mounted)
            or (not is_ignored and any(brings(source) for source, _ in copied))
        )


def conventional_scripts(workspace: Workspace) -> Iterator[Workload]:
    """With no other word on how the project starts, a `start.sh` at its top is how."""
    for path in workspace.of_kind("shell"):
        if is_start_script(path):
            with workspace.reporting(path):
                site = workspace.open(path).top
                yield Workload(
                    Service("script", path, site), entrypoint=Command((f"./{path}",), site)
                )
