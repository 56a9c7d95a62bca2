"""Leaves writable on this machine what an export would leave writable in a container."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.needs import Needs
from portlint.commands.confine.paths import variable_of
from portlint.commands.confine.plan import Opening, Plan
from portlint.commands.confine.shipped import shipped_files
from portlint.commands.run import landlock
from portlint.commands.run.observation import temporary_folder
from portlint.model.deployment import Place
from portlint.model.spelling import first_few

# A container has these, whatever its root is.
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")


class Enforcement(NamedTuple):
    writable: tuple[str, ...]
    variables: Mapping[str, str]
    notes: tuple[str, ...]


@contextmanager
def enforcing(needs: Needs, variables: Mapping[str, str], folder: Path) -> Iterator[Enforcement]:
    """Makes the declared folders, for a command that starts in `folder`."""
    notes = []
    if landlock.version() < 3:
        notes.append("before Linux 6.2, `truncate` is not refused")
    project = needs.project.folder
    with ExitStack() as cleanup:
        if project.is_relative_to(os.path.realpath(variables.get("TMPDIR") or "/tmp")):
            variables = {**variables, "TMPDIR": cleanup.enter_context(temporary_folder())}
            notes.append("the project lies in the temporary folder, so TMPDIR is a new one")
        unset = dict.fromkeys(filter(None, (variable_of(each.path) for each in needs.writes)), "")
        layout = Layout(str(folder), (Place(".", str(project)),), {**unset, **variables})
        # What earlier runs left in a declared folder is not shipped, though only git can tell.
        plan = Plan(
            needs, layout, shipped_files(needs.project, needs.contract.writes), mounts=False
        )
        notes += (
            f"read-only, though an export would not be: {each}" for each in plan.obstacles.values()
        )
        if sealed := [f"`{path}` (`{file}`)" for path, file in plan.sealed.items()]:
            notes.append(f"read-only, for the files that the repository ships: {first_few(sealed)}")
        if marked := [f"`{label}`" for _, label in needs.for_development]:
            notes.append(f"left out unless --dev is given: {first_few(marked)}")
        writable = [*(f"/dev/{name}" for name in _DEVICES), *_redirected_streams()]
        for opening in plan.openings:
            try:
                _make(opening, cleanup)
                writable.append(opening.path)
            except OSError as error:
                notes.append(f"`{opening.path}` could not be made: {error.strerror}")
        yield Enforcement(tuple(filter(os.path.exists, writable)), variables, tuple(notes))


def _make(opening: Opening, cleanup: ExitStack) -> None:
    path = Path(opening.path)
    if opening.is_folder and not path.is_file():
        path.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        path.touch()
        cleanup.callback(_remove_if_empty, path)


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()


def _redirected_streams() -> Iterator[str]:
    """Opening `/dev/stdout` opens the file behind it afresh."""
    for stream in ("/dev/stdout", "/dev/stderr"):
        with suppress(OSError):
            if stat.S_ISREG(os.stat(stream).st_mode):
                yield stream
