"""Answers questions about a final image. Its build is gone through only when one is asked."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, join, normpath, relpath

from portlint.deployment import references
from portlint.deployment.image import tables
from portlint.deployment.image.context import Context, is_copied
from portlint.deployment.image.installed import Installed
from portlint.deployment.image.owners import HOME_OPTIONS, Owners
from portlint.deployment.image.stages import Stage
from portlint.deployment.image.steps import Ran, commands_of
from portlint.deployment.startup.locate import Locator
from portlint.deployment.startup.programs import operands, option
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Place, is_within
from portlint.model.records import Site, Step

_ADD_NO_FILES = (
    "cd",
    "mkdir",
    "install",
    "rm",
    "rmdir",
    "chown",
    "chgrp",
    "chmod",
    "ls",
    "[",
    "test",
)
_ADD_A_USER = ("useradd", "adduser")
_ACCOUNT_OPTIONS = (
    *HOME_OPTIONS,
    *("-u", "--uid", "-g", "--gid", "-G", "--groups", "--ingroup", "-s", "--shell"),
    *("-c", "--comment", "--gecos", "-p", "--password"),
)


class FinalImage:
    """See `Image` for what each answer means."""

    def __init__(
        self,
        workspace: Workspace,
        stage: Stage,
        folder: str,
        dockerfile: str,
        copies: Sequence[Place],
    ) -> None:
        """`folder` is the build's context."""
        self._workspace, self._stage, self._folder, self._copies = workspace, stage, folder, copies
        self._context = Context(workspace, folder, dockerfile, copies)
        self.ignoring = self._context.ignoring
        self._stages: dict[Site, _Built] = {}

    @property
    def site(self) -> Site:
        return self._stage.site

    @property
    def doubt(self) -> Step | None:
        return self._final.doubt or self._final.installed.doubt

    def has_program(self, name: str) -> bool | None:
        if name in self._final.installed.programs:
            return True
        return False if name in tables.judged() and not self.doubt else None

    def installing(self, program: str) -> str | None:
        if program not in tables.judged():
            return None
        manager = self._final.base.manager
        package = next(tables.packages_for(manager, program), None)
        return f"{tables.INSTALL[manager]} {package}" if package else ""

    def has_file(self, path: str) -> bool | None:
        if self._context.has_file(path):
            return True
        # A step may mount the source. An image that copies nothing gets it from elsewhere.
        return None if self._mounts_source or not self._copies else False

    def keeps(self, path: str) -> bool:
        placed = (each.source for each in self._copies if each.target)
        taken = (each.paths[:-1] for each in self._stage.layers if "--from" in each.flags)
        names = {basename(source.rstrip("/")) for sources in taken for source in sources}
        is_named = any(fnmatchcase(part, name) for part in path.split("/") for name in names)
        return is_named or is_copied(path, placed)

    def has_folder(self, path: str, *, copied: bool = True) -> bool:
        above = (p for p in self._copies if copied and p.target and is_within(path, p.target))
        sources = (self._workspace.inside(p.source, relpath(path, p.target)) for p in above)
        return path in self._final.owners.folders or any(map(self._is_shipped, sources))

    def filling(self, folder: str) -> Site | None:
        for layer in self._stage.layers:
            is_copy = layer.instruction.keyword in ("COPY", "ADD")
            if is_copy and is_within(normpath(layer.paths[-1]), folder):
                return layer.instruction.site
        for command, start, _ in self._final.steps:
            name, *words = command.words
            paths = (normpath(join(start, each.rpartition("=")[2])) for each in words)
            if name not in (*_ADD_NO_FILES, *_ADD_A_USER) and any(
                is_within(p, folder) for p in paths
            ):
                return command.site
        return None

    def homes(self) -> dict[str, str]:
        homes = {basename(each): each for each in self._final.base.homes}
        homes |= {"root": "/root", "0": "/root"} if tables.base_named(self._stage.base) else {}
        for program, *words in (each.command.words for each in self._final.steps):
            names = operands(words, _ACCOUNT_OPTIONS) if program in _ADD_A_USER else []
            # Debian's `adduser --system` gives no home.
            has_home = not (program == "adduser" and "--system" in words)
            given = option(words, *HOME_OPTIONS) or [f"/home/{name}" for name in names if has_home]
            if names and given:
                homes |= dict.fromkeys([names[0], *option(words, "-u", "--uid")], given[0])
        return homes

    def has_shell(self) -> bool | None:
        """A base that has no package manager is distroless."""
        if self._final.base.manager:
            return True
        return False if tables.base_named(self._stage.base) else None

    def adds_account(self) -> bool:
        return any(each.command.words[0] in _ADD_A_USER for each in self._final.steps)

    def lets_user_write(self, path: str) -> bool | None:
        return self._final.owners.lets_write(path) or (None if self._final.doubt else False)

    def ran(self, *words: str) -> list[Command]:
        stages = [self._final, *self._stages.values()]
        commands = (step.command for each in stages for step in each.steps)
        return [each for each in commands if each.words[: len(words)] == words]

    def _is_shipped(self, path: str) -> bool:
        return self._workspace.exists(path) and not self.ignoring(path)

    @cached_property
    def _mounts_source(self) -> bool:
        stages, seen = [self._stage], {self._stage.site}
        for stage in stages:
            for instruction, *_, origin in stage.layers:
                mounts = (each for each in instruction.flags if each.startswith("--mount"))
                if any("type=bind" in m and not _is_of_one_file(m) for m in mounts):
                    return True
                if origin and origin.site not in seen:
                    stages.append(origin)
                    seen.add(origin.site)
        return False

    @cached_property
    def _final(self) -> "_Built":
        built = self._built(self._stage)
        built.installed.add_libraries(sorted(references.dependencies(self._workspace, ())))
        return built

    def _built(self, stage: Stage) -> "_Built":
        if stage.site not in self._stages:
            workspace = self._workspace
            base = tables.base_named(stage.base)
            owners = Owners(
                base or tables.Base(), lambda p: self._is_shipped(join(self._folder, p))
            )
            built = self._stages[stage.site] = _Built(base or tables.Base(), owners)
            if not base:
                built.doubt = Step(
                    stage.site, f"what `{stage.base.partition('@')[0]}` holds is not known"
                )
            places = [Place(workspace.inside(self._folder, s), t) for s, t in stage.copies]
            for layer in stage.layers:
                origin = self._built(layer.origin) if layer.origin else None
                if layer.instruction.keyword == "WORKDIR":
                    owners.enter(layer)
                elif layer.instruction.keyword != "RUN":
                    built.installed.copy(layer, origin.installed if origin else None)
                    owners.copy(layer, origin.owners if origin else None)
                else:
                    locator = Locator(workspace, places, "/", stage.heredocs)
                    for ran in commands_of(layer, workspace.open(stage.site.file), locator):
                        built.steps.append(ran)
                        built.installed.run(ran)
                        owners.run(ran, layer.user)
                        if not (ran.is_plain or built.doubt):
                            note = f"what `{ran.command.words[0]}` does here is not known"
                            built.doubt = Step(ran.command.site, note)
        return self._stages[stage.site]


class _Built:
    def __init__(self, base: tables.Base, owners: Owners) -> None:
        self.base, self.owners, self.installed = base, owners, Installed(base)
        self.steps: list[Ran] = []
        self.doubt: Step | None = None


def _is_of_one_file(mount: str) -> bool:
    """As for a lock file, or for a folder of another stage."""
    options = dict(each.partition("=")[::2] for each in mount.removeprefix("--mount=").split(","))
    source = options.get("source") or options.get("src") or "."
    return "from" in options or "." in source.rpartition("/")[2].strip(".")
