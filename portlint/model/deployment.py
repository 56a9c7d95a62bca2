"""What a project's deployment files say, and what its entry points reach.

Sites and project paths are relative to the project's folder. Other paths are the service's own.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from portlint.model.records import Comment, Finding, Inventory, Site, Step, Unreadable

OWN_CONTAINER_PREFIX = "portlint-"
"""Begins the name of an init container that an export added, which runs none of the project."""


class Variable(NamedTuple):
    """A variable that a deployment sets, or a sample documents."""

    name: str
    site: Site
    value: str | None = None
    """None if it is not known. It may be a credential, so no output shows it."""
    origin: Literal["service", "env_file", "image", "script", "sample"] = "service"
    may_serve_others: bool = False
    """A build step, or a container that is not this project, is given it too."""
    comes_from: tuple[str, ...] = ()
    """The variables of the developer's machine that Compose fills into its value."""
    may_be_empty: bool = False
    """Its value is empty when those are not set."""


class Folder(NamedTuple):
    """An absolute path on the service's machine, and the line that gives it."""

    path: str
    site: Site


class Mount(NamedTuple):
    path: str
    site: Site
    is_writable: bool = True
    is_lasting: bool = False
    """A volume, whose files outlive the container."""
    source: str = ""
    """The volume, claim or host's path behind it, as its file writes it."""


class Place(NamedTuple):
    """A file or folder of the repository, and where a service has it, if that is known."""

    source: str
    target: str | None

    @property
    def is_whole_project(self) -> bool:
        """`.`, or a folder above it."""
        return not self.source.strip("./")


class Command(NamedTuple):
    """A program and its arguments. A variable is `${NAME}`, and any other unknown part `*`."""

    words: tuple[str, ...]
    site: Site
    is_conditional: bool = False
    """It stands in a branch of a script."""


class Given(NamedTuple):
    """A user or a port, and the line that gives it. `*` is an unknown part."""

    text: str
    site: Site


class Image(Protocol):
    """A service's final image. Each answer is yes, no, or None for unknown."""

    @property
    def site(self) -> Site:
        """Its `FROM` line."""

    @property
    def doubt(self) -> Step | None:
        """The first line whose effect on its programs and owners cannot be told."""

    def has_program(self, name: str) -> bool | None: ...

    def installing(self, program: str) -> str | None:
        """The command that would add a program. None if it is none that portlint knows of."""

    def has_file(self, path: str) -> bool | None:
        """Whether a file of the project is copied into any stage that the image draws on."""

    def keeps(self, path: str) -> bool:
        """Whether such a file may also reach the last stage, under its own name."""

    def ignoring(self, path: str) -> Site | None:
        """The line of `.dockerignore` that leaves out a file of the project."""

    def has_folder(self, path: str, *, copied: bool = True) -> bool:
        """Whether the build is seen to make it, or else to copy it from this working tree."""

    def filling(self, folder: str) -> Site | None:
        """A line of the build that is seen to put files into a folder."""

    def homes(self) -> Mapping[str, str]:
        """The home of each user that it is known to have."""

    def has_shell(self) -> bool | None: ...

    def adds_account(self) -> bool: ...

    def lets_user_write(self, path: str) -> bool | None:
        """For any user but root."""

    def ran(self, *words: str) -> list[Command]:
        """The build's commands that start with these words."""


class Service(NamedTuple):
    """One way in which this project is run: a compose service, a container, a unit, an image."""

    platform: Literal["image", "compose", "kubernetes", "systemd", "procfile", "script", "cron"]
    name: str
    site: Site
    variables: tuple[Variable, ...] = ()
    """From the weakest source to the strongest: image, env files, service, start-up scripts."""
    lists_environment: bool = False
    """Nothing else supplies it with variables, unless `may_hold_env_file`."""
    may_hold_env_file: bool = False
    """A `.env` that is not read here may lie beside the code."""
    workdir: Folder | None = None
    home: str | None = None
    """Where the project's folder lies."""
    command: Command | None = None
    """The entry point and its arguments."""
    read_only: Site | None = None
    """The line that makes its root read-only."""
    mounts: tuple[Mount, ...] | None = ()
    """None if they cannot all be told."""
    sources: tuple[str, ...] = ()
    """The project's files and folders that it holds. Empty if that is not known."""
    entries: tuple[str, ...] = ()
    """The source files that its start command leads to."""
    startup: tuple[Finding, ...] = ()
    """What its start command, scripts and servers read, connect to and write."""
    is_followed: bool = True
    """Every script that starts it was found, and names the variables that it reads."""
    is_dev: bool = False
    base: str = ""
    """The outside image that its own descends from."""
    unscanned: str | None = None
    """Code that it is given, and that is not scanned with this project."""
    image: str = ""
    """The image that it names."""
    copies: tuple[Place, ...] = ()
    """What its image takes from the repository."""
    commands: tuple[Command, ...] = ()
    """Everything that its start-up runs."""
    adjustments: tuple[Finding, ...] = ()
    """The accounts, owners and modes that its start-up may change. They need no entry."""
    owner: str = ""
    """The name of the Kubernetes workload that it is a container of."""
    is_template: bool = False
    """Its file is a Helm template, which is only known in part."""
    links: tuple[Variable, ...] = ()
    """What Kubernetes sets to `tcp://…`, each at the name of the Service that it stands for."""
    build_step: Site | None = None
    """The line of its Dockerfile that bundles JavaScript."""
    built_with: frozenset[str] = frozenset()
    """The variables that this step may be given."""
    contents: Image | None = None
    """None if its image is not built from a Dockerfile that was read."""
    bound: tuple[Place, ...] = ()
    """What is mounted into it from the repository."""
    user: Given | None = None
    ports: tuple[Given, ...] = ()
    """Those that are exposed or published, as the container numbers them."""
    shares_network: bool = False
    """Its loopback is also the host's, or another container's."""
    listeners: tuple[Given, ...] = ()
    """The addresses on which its start-up's servers listen."""

    @property
    def is_container(self) -> bool:
        return self.platform in ("compose", "kubernetes")

    @property
    def environment(self) -> dict[str, Variable]:
        """The variable that wins under each name."""
        return {each.name: each for each in self.variables}

    def lacks(self, path: str) -> bool:
        """Whether a file of the project is surely neither in its image nor mounted into it."""
        is_bound = any(each.is_whole_project or is_within(path, each.source) for each in self.bound)
        return bool(self.contents and not is_bound and self.contents.has_file(path) is False)

    def holds(self, path: str) -> bool:
        """Whether a file of the project is part of it."""
        return not self.sources or any(is_within(path, each) for each in self.sources)


class Sample(NamedTuple):
    """A file such as `.env.example`."""

    file: str
    folder: str
    """The part of the project that it documents."""
    variables: tuple[Variable, ...]
    is_whole: bool
    unscanned: str | None = None
    """A project of its own under `folder`, which the sample may document too."""

    def covers(self, path: str) -> bool:
        return is_within(path, self.folder)


class Deployment(NamedTuple):
    """A project's deployment files, once read."""

    files: tuple[str, ...] = ()
    services: tuple[Service, ...] = ()
    samples: tuple[Sample, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Those of the services' `startup` that the contract must declare."""
    comments: tuple[Comment, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()
    remarks: tuple[str, ...] = ()
    other_images: frozenset[str] = frozenset()
    """The short names of the images that run beside this project."""
    sites: tuple[Service, ...] = ()
    """The web servers that only hand out what a build step made of this project."""
    dependencies: frozenset[str] = frozenset()
    dev_dependencies: frozenset[str] = frozenset()
    """Those that an install for production leaves out."""
    exists: Callable[[str], bool] = lambda path: False
    """Whether the repository has a file or folder."""
    expanded: frozenset[str] = frozenset()
    """The variables that configuration inside a service refers to."""
    interpolated: frozenset[str] = frozenset()
    """The variables that compose files and other tools take from the developer's machine."""
    passed_on: frozenset[str] = frozenset()
    """The variables that manifests and charts set, for whichever container."""
    is_quoted: Callable[[str, bool], bool] = lambda name, unscanned: False
    """Whether the scanned code, or also any other, has a name in quotes or after `$`."""
    is_built: Callable[[Finding], bool] = lambda finding: False
    """Whether only a build step, which no service's start-up runs, makes this write."""
    is_prefilled: Callable[[Finding], bool] = lambda finding: False
    """Whether a build step fills this folder, whoever else writes to it."""
    survives: Callable[[str, bytes, bytes], bool] = lambda path, before, after: True
    """Tells it of an edit to a file of code, and says whether it still holds."""
    skipped: tuple[str, ...] = ()
    """The valid files whose containers were not read, such as a template that needs rendering."""

    def added_to(self, inventory: Inventory) -> Inventory:
        own = (f._replace(dev=True) if self.is_built(f) else f for f in inventory.findings)
        return inventory._replace(
            findings=(*own, *self.findings),
            comments=inventory.comments + self.comments,
            deployment=self,
        )


class Starts(NamedTuple):
    """What the deployment files and the settings tell the analysis about reach."""

    entries: tuple[str, ...] = ()
    """The files that start commands lead to."""
    dev: tuple[str, ...] = ()
    """Those that the `dev` setting lists."""
    service: tuple[str, ...] = ()
    """Those that it takes back."""
    is_deployed: bool = False
    """There is a service or a sample to judge."""
    left_out: tuple[str, ...] = ()
    """The source files that some service's image lacks."""


class Need(NamedTuple):
    """What the code asks of its image, beside the programs that it runs."""

    kind: str
    """`imports` a file that is `left_out`, `reads` a path, or `listens` on an address."""
    value: str
    site: Site


class EarlyRead(NamedTuple):
    """A read that runs before the env file is loaded."""

    site: Site
    steps: tuple[Step, ...]
    """The imports and calls that lead to it, and last the call that loads the file."""


class Reach(NamedTuple):
    """When the code behind the findings runs."""

    loads: Mapping[str, Sequence[str]] = {}
    """For each entry point, the files with findings or needs that it imports."""
    conditional: frozenset[Site] = frozenset()
    """The reads that fail without their variable, and that a run may never come to."""
    early: tuple[EarlyRead, ...] = ()
    loads_env_file: bool = False
    needs: tuple[Need, ...] = ()

    def to_json(self) -> list[Any]:
        return [self.loads, sorted(self.conditional), self.early, self.loads_env_file, self.needs]

    @staticmethod
    def from_json(row: list[Any]) -> "Reach":
        loads, conditional, early, loads_env_file, needs = row
        reads = (
            EarlyRead(Site(*site), tuple(Step(Site(*where), note) for where, note in steps))
            for site, steps in early
        )
        sites = frozenset(Site(*each) for each in conditional)
        needs = tuple(Need(kind, value, Site(*site)) for kind, value, site in needs)
        return Reach(loads, sites, tuple(reads), loads_env_file, needs)


def is_within(path: str, folder: str) -> bool:
    """Whether a path is the folder, or lies under it. `.` holds every relative path."""
    return folder == "." or f"{path}/".startswith(folder.rstrip("/") + "/")
