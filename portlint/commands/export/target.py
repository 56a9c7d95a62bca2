"""What the operator and the project's deployment files say about the place where it will run."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.needs import Needs
from portlint.commands.confine.paths import sqlite_path, variable_of
from portlint.commands.export.caveats import SIGNATURE
from portlint.deployment.image.owners import is_root
from portlint.model.deployment import Image, Mount, Place, Service, is_within

DEFAULT_WORKDIR = "/app"
COPY_NOTICE = "A locked copy of your workload."
_CONTAINERS = ("compose", "kubernetes")
_CHANGES_USER = re.compile(
    r"(?:^|[\s/])(?:gosu|su-exec|su|sudo|runuser|setpriv|(?:s6-)?setuidgid)\s"
)


class Target(NamedTuple):
    platform: str
    name: str
    image: str | None
    """The container image, if the operator names one."""
    workdir: str | None
    """Where the project's folder is at run time, if the operator says."""
    values: Mapping[str, str]
    """What variables will hold, for the paths and hosts that come from them."""
    allow_unknown: bool
    service: Service | None = None
    """How the project is run today, on this platform or else on another."""
    own: Service | None = None
    """That service, if the export adds to it. Otherwise the export is a new service."""
    env_files: tuple[Path, ...] = ()
    assumptions: tuple[str, ...] = ()
    """Notes on the values that the operator did not give one by one."""
    environment: Mapping[str, str | None] = {}
    """Every value that is known, and None for a variable that is not set. No output shows them."""


def resolve(target: Target, needs: Needs) -> Target:
    """The operator's target, with what the deployment files add. Its name may be empty so far."""
    platform = "kubernetes" if target.platform == "cilium" else target.platform
    service, name = _nearest_service(platform, target.name, needs), target.name
    if service and service.platform == platform and not service.is_template:
        # A drop-in extends a unit under any name.
        is_meant = name in ("", service.name, service.owner) or platform == "systemd"
        target = target._replace(own=service if is_meant else None)
    if target.own and platform != "kubernetes":
        name = name or target.own.name
    folder = re.sub(r"[^a-z0-9]+", "-", needs.project.folder.name.lower())[:63].strip("-")
    return target._replace(name=name or folder or "app", service=service)


def _nearest_service(platform: str, name: str, needs: Needs) -> Service | None:
    def distance(each: Service) -> tuple[int, ...]:
        is_placed = each.is_container, bool(each.copies or each.workdir)
        nearness = (
            each.platform == platform,
            not is_export(each.site.file, needs),
            bool(name) and name in (each.name, each.owner),
            not each.is_template,
            each.platform != "kubernetes" or bool(each.image),  # one with no image is a patch
            all(is_placed),
            any(is_placed),
        )
        return *(not near for near in nearness), len(each.site.file)  # the plainest file

    services = (
        each
        for each in needs.deployment.services
        if (name == each.name or not each.is_dev) and not _is_replaced(each, needs)
    )
    return min(services, key=distance, default=None)


def is_export(file: str, needs: Needs) -> bool:
    return (needs.project.text(file) or "").lstrip("\ufeff").startswith(f"# {SIGNATURE}")


def _is_replaced(service: Service, needs: Needs) -> bool:
    """The next export replaces an earlier one, unless that may stand for the manifest."""
    file = service.site.file
    return is_export(file, needs) and COPY_NOTICE not in (needs.project.text(file) or "")


def layout_of(needs: Needs, target: Target) -> Layout:
    service = target.service
    image = service.contents if service and target.platform in _CONTAINERS else None
    workdir = target.workdir or known_workdir(service) or ("/" if image else DEFAULT_WORKDIR)
    copies: tuple[Place, ...] = (Place(".", workdir),)
    values: dict[str, str] = {}
    code_mounts: tuple[Place, ...] = ()
    if service:
        if target.own:
            paths = needs.project.files.paths
            code_mounts = tuple(
                b for b in service.bound if any(is_within(p, b.source) for p in paths)
            )
        own = [each for each in service.copies if not each.source.startswith("..")]
        own += [Place(".", service.home)] if service.home else []
        copies = copies if target.workdir or not own else (*own, *code_mounts)
        if target.own or target.platform in _CONTAINERS:
            origins = () if target.own else ("image", "script")
            values = _paths_in_variables(service, needs, *origins)
    volumes, kept = _mounts(needs, target, workdir)
    values |= target.values
    homes = _homes(service, image) if service and image else ()
    return Layout(workdir, copies, values, tuple(volumes), tuple(kept), image, code_mounts, homes)


def _homes(service: Service, image: Image) -> tuple[str, ...]:
    """A start-up that changes its user may end as any that the image has.

    There are many ways for root to do so, and an account that the build added is made for that.
    """
    homes, user = image.homes(), service.user.text.partition(":")[0] if service.user else "root"
    if user not in homes:
        return ()
    may_change = changes_user(service) or (homes[user] == "/root" and image.adds_account())
    return tuple(sorted({*homes.values()})) if may_change else (homes[user],)


def changes_user(service: Service) -> bool:
    return any(_CHANGES_USER.search(" ".join(each.words)) for each in service.commands)


def unprivileged_user(target: Target) -> str | None:
    """The user that a container runs as, unless that is root."""
    user = target.service and target.service.user
    return user.text if user and not is_root(user) else None


def _mounts(needs: Needs, target: Target, workdir: str) -> tuple[list[Mount], list[Mount]]:
    """The volumes that the export must write out, and the mounts that it must leave alone."""
    present = list((target.service and target.service.mounts) or ())
    if target.platform not in _CONTAINERS:
        written = (each for each in present if not is_export(each.site.file, needs))
        return [], list(written) if target.own else []
    exported, varied = [], []
    for each in needs.deployment.services:
        if (each.platform, each.name) == (target.platform, target.name) and not each.is_dev:
            mounts = [mount for mount in each.mounts or () if mount.site.file == each.site.file]
            if is_export(each.site.file, needs):
                exported += [mount for mount in mounts if mount.source]
            elif target.own and target.platform == "compose":
                # The export may be laid over this file too. Only development mounts the source.
                varied += [mount for mount in mounts if not is_within(workdir, mount.path)]
    kept = [*varied, *present] if target.own else []
    # An image's `VOLUME` lasts only as Compose's anonymous volume, unless an export has named it.
    named = {each.path for each in exported}
    if target.own and target.platform == "kubernetes":
        kept = [each for each in kept if each.site.file == target.own.site.file]
    else:
        kept = [
            each for each in kept if each.source or not each.is_lasting or each.path not in named
        ]
    elsewhere = (each._replace(source="") for each in present if each not in kept)
    return [each for each in (*exported, *elsewhere) if each.is_lasting and each.is_writable], kept


def _paths_in_variables(service: Service, needs: Needs, *origins: str) -> dict[str, str]:
    """The values that place a write, from the given origins or else from all."""
    given = {v.name: v.value for v in service.variables if not origins or v.origin in origins}
    return {name: value for name, value in given.items() if value and is_path(name, value, needs)}


def known_workdir(service: Service | None) -> str | None:
    path = service and (service.workdir.path if service.workdir else service.home)
    return path if path and path.startswith("/") and not {*"*$"} & {*path} else None


def is_path(name: str, value: str, needs: Needs) -> bool:
    """Whether a variable's value places a write. No other value is ever shown."""
    roots = {"TMPDIR", *(variable_of(each.path) for each in needs.writes)}
    return name in roots or (needs.reads(name) and sqlite_path(value) is not None)
