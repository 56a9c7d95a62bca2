"""What the operator and the project's deployment files say about the place where it will run."""

from collections.abc import Mapping
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.needs import Needs
from portlint.commands.confine.paths import sqlite_path, variable_of
from portlint.model.deployment import Place, Service
from portlint.model.errors import PortlintError
from portlint.model.spelling import did_you_mean

DEFAULT_WORKDIR = "/app"


class Target(NamedTuple):
    name: str
    image: str
    workdir: str | None
    """Where the project's folder is at run time, if the operator says."""
    values: Mapping[str, str]
    """What variables will hold, for the paths and hosts that come from them."""
    allow_unknown: bool
    service: Service | None
    """How the project is run today."""


def service_for(platform: str, needs: Needs, name: str | None) -> Service | None:
    """The project's service on this platform. Of another platform's, only what carries over."""

    def distance(each: Service) -> tuple[int, ...]:
        is_placed = each.is_container, bool(each.copies or each.workdir)
        nearness = each.platform == platform, each.name == name, all(is_placed), any(is_placed)
        return *(not near for near in nearness), len(each.site.file)  # the plainest file

    services = (each for each in needs.deployment.services if each.name == name or not each.is_dev)
    service = min(services, key=distance, default=None)
    if service is None or service.platform == platform:
        return service
    has_image = platform in ("compose", "kubernetes")
    return service._replace(
        platform="image",
        variables=tuple(each for each in service.variables if has_image and each.origin == "image"),
        mounts=tuple(each._replace(source="") for each in service.mounts or () if has_image),
    )


def layout_of(needs: Needs, target: Target) -> Layout:
    service = target.service
    workdir = target.workdir or known_workdir(service) or DEFAULT_WORKDIR
    copies = (Place(".", workdir),)
    if service is None:
        return Layout(workdir, copies, target.values)
    own = [each for each in service.copies if not each.source.startswith("..")]
    own += [Place(".", service.home)] if service.home else []
    given = {name: each.value for name, each in service.environment.items() if each.value}
    values = {name: value for name, value in given.items() if is_path(name, value, needs)}
    volumes = tuple(each for each in service.mounts or () if each.is_lasting and each.is_writable)
    placed = copies if target.workdir or not own else tuple(own)
    return Layout(workdir, placed, {**values, **target.values}, volumes)


def known_workdir(service: Service | None) -> str | None:
    path = service and (service.workdir.path if service.workdir else service.home)
    return path if path and path.startswith("/") and not {*"*$"} & {*path} else None


def is_path(name: str, value: str, needs: Needs) -> bool:
    """Whether a variable's value places a write. No other value is ever shown."""
    roots = {"TMPDIR", *(variable_of(each.path) for each in needs.writes)}
    return name in roots or (needs.reads(name) and sqlite_path(value) is not None)


def require_known(values: Mapping[str, str], needs: Needs) -> None:
    """A value that changed nothing would pass for one that was provided for."""
    known = {"HOME", *(each.variable for each in needs.unknowns)}
    known.update(*(names for each in needs.hosts for names in each.fallbacks))
    known.update(*(names for each in needs.writes for names in each.fallbacks))
    for name, value in values.items():
        if not needs.reads(name):
            advice = did_you_mean(name, (each.name for each in needs.variables))
            raise PortlintError(f"--set: the program does not read `{name}`{advice}")
        if value and name not in known and not is_path(name, value, needs):
            raise PortlintError(
                f"--set: no known host or path comes from `{name}`, so it would change nothing\n"
                f"If one does, declare the host, or the path `${{{name}}}/`, as `external`."
            )
