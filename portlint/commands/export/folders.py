"""Plans a read-only file system: the folders that stay writable, and whether they are enough."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from portlint.commands.export.caveats import blind_spots, describe, some
from portlint.commands.export.needs import Deployment, Needs
from portlint.commands.export.paths import Grant, absolute, grants, is_within

DEFAULT_WORKDIR = "/app"
TEMPORARY = "/tmp"

_KERNEL_FOLDERS = ("/dev", "/proc", "/sys")
_IMAGE_FOLDER = re.compile(r"/(?:bin|etc|home|lib|lib64|opt|sbin|var|var/lib|usr(?:/.*)?)?")


class Plan(NamedTuple):
    folders: tuple[str, ...]
    """Absolute, and none inside another."""
    read_only: bool
    """False if a read-only root would break a write that the contract allows."""
    notes: tuple[str, ...]


def plan_folders(needs: Needs, deployment: Deployment, *, mounts: bool) -> Plan:
    """With `mounts`, each folder is replaced by an empty one, which hides what was there."""
    workdir = deployment.workdir or DEFAULT_WORKDIR
    notes: list[str] = []
    obstacles: list[str] = []
    folders = {TEMPORARY}  # libraries use it unasked
    for grant in grants(needs, deployment, notes, folders=True):
        folder = absolute(grant, workdir)
        if grant.root.startswith(".") and deployment.workdir is None:
            notes.append(f"Assumed: the project is at `{workdir}`. Change that with --workdir.")
        if folder is None:
            _unplaced(grant, needs, notes, obstacles)
        elif any(is_within(folder, each) for each in _KERNEL_FOLDERS):
            notes.append(f"Left out: `{grant.write.path}`, which is not on the root file system.")
        elif obstacle := _obstacle(folder, workdir, needs, mounts):
            obstacles.append(f"`{grant.write.path}` needs `{folder}`, and {obstacle}")
        else:
            folders.add(folder)
            if mounts:
                notes += _losses(grant, folder, workdir, needs)
    outermost = [f for f in folders if not any(is_within(f, other) for other in folders - {f})]
    verdicts = [f"NOT READ-ONLY: {obstacle}." for obstacle in obstacles]
    for unknown in needs.unknown("writes"):
        verdicts.append(f"Unknown: {describe(unknown)}. It fails outside the writable folders.")
    notes = [*verdicts, *notes, *blind_spots(needs, "writes")]
    return Plan(tuple(sorted(outermost)), not obstacles, tuple(notes))


def _unplaced(grant: Grant, needs: Needs, notes: list[str], obstacles: list[str]) -> None:
    path, name = grant.write.path, grant.variable
    if grant.root.endswith(":"):
        notes.append(f"Left out: `{path}`, a Windows path.")
    elif name is None:
        obstacles.append(f"the place of `{path}` is not known")
    elif any(v.name == name and v.defaults and "*" not in v.defaults for v in needs.variables):
        notes.append(
            f"Unknown: `{path}` is writable only while `{name}` keeps its default. "
            f"If you set it, pass --set {name}=PATH."
        )
    else:
        obstacles.append(f"the place of `{path}` is not known. Pass --set {name}=PATH")


def _obstacle(folder: str, workdir: str, needs: Needs, mounts: bool) -> str | None:
    advice = "Write to a folder of its own"
    if not folder.isprintable() or ":" in folder:
        return "that name cannot be given to a mount"
    if folder == "/":
        return f"that is everything. {advice}"
    if not mounts:
        return None
    code = (posixpath.normpath(f"{workdir}/{path}") for path in needs.project.files.paths)
    if any(is_within(path, folder) for path in code):
        return f"a mount there would hide the code. {advice}"
    if _IMAGE_FOLDER.fullmatch(folder):
        return f"a mount there would hide the image's own files. {advice}"
    return None


def _losses(grant: Grant, folder: str, workdir: str, needs: Needs) -> list[str]:
    """What an empty, short-lived folder costs."""
    if is_within(folder, TEMPORARY) and not grant.write.has_database:
        return []
    what = "holds a database, but starts" if grant.write.has_database else "starts"
    notes = [
        f"Data: `{folder}` {what} empty each time. Give it a lasting volume to keep its files."
    ]
    if is_within(folder, workdir):
        here = needs.project.folder / posixpath.relpath(folder, workdir)
        with suppress(OSError, UnicodeEncodeError):
            ignored = needs.project.tree.ignored(needs.project.folder.as_posix()) or frozenset()
            shipped = sorted(
                name
                for name in needs.project.tree.entries(here.as_posix())
                if not name.startswith(".") and ignored.isdisjoint(map(str, (here, here / name)))
            )
            if shipped:
                notes.append(f"Data: the mount at `{folder}` hides {some(shipped)}.")
    return notes
