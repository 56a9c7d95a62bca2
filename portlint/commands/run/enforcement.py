"""Decides what stays writable under `--enforce`: what the contract covers, and nothing more."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.needs import Needs, Write
from portlint.commands.confine.paths import variable_of
from portlint.commands.confine.plan import Plan
from portlint.commands.run import landlock
from portlint.commands.run.observation import temporary_folder
from portlint.commands.run.writable import Writable
from portlint.model.deployment import Place
from portlint.model.spelling import first_few
from portlint.project.shipped import shipped_files

# A container has these, whatever its root is.
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")


class Enforcement(NamedTuple):
    writable: tuple[str, ...]
    variables: Mapping[str, str]
    notes: tuple[str, ...]


@contextmanager
def enforcing(needs: Needs, variables: Mapping[str, str], folder: Path) -> Iterator[Enforcement]:
    """Prepares the declared paths for a command that starts in `folder`, and tidies up after it."""
    notes = []
    if landlock.version() < 3:
        notes.append("before Linux 6.2, `truncate` is not refused")
    project = needs.project.folder
    with ExitStack() as cleanup:
        writable = Writable(cleanup, notes)
        # Libraries use the temporary folder unasked, but other programs keep their files there too.
        holds_project = project.is_relative_to(os.path.realpath(variables.get("TMPDIR") or "/tmp"))
        if holds_project or not needs.contract.writes.covers("<tmp>/*"):
            variables = {**variables, "TMPDIR": cleanup.enter_context(temporary_folder())}
            writable.paths.append(variables["TMPDIR"])
        unset = dict.fromkeys(filter(None, (variable_of(each.path) for each in needs.writes)), "")
        layout = Layout(str(folder), (Place(".", str(project)),), {**unset, **variables})
        # What earlier runs left in a declared folder is not shipped, though only git can tell.
        plan = Plan(
            needs, layout, shipped_files(needs.project, needs.contract.writes), mounts=False
        )
        notes += (
            f"read-only, though an export would not be: {each}" for each in plan.obstacles.values()
        )
        if sealed := [
            f"`{path}` (would expose `{file}`)" for path, (_, file) in plan.sealed.items()
        ]:
            notes.append(f"kept read-only, to protect the repository's files: {first_few(sealed)}")
        notes += (
            f"a rename at {place} works here, but an export mounts its two ends apart"
            for place in plan.crossings
        )
        if marked := [f"`{label}`" for _, label in needs.for_development]:
            notes.append(f"left out unless --dev is given: {first_few(marked)}")
        writable.add([each for each in plan.granted if _is_declared(each[1].write, needs)])
        paths = [*(f"/dev/{name}" for name in _DEVICES), *_redirected_streams(), *writable.paths]
        yield Enforcement(tuple(filter(os.path.exists, paths)), variables, tuple(notes))


def _is_declared(write: Write, needs: Needs) -> bool:
    """A database in a variable's URL is, if the variable stands in for a declared default."""
    fallbacks = (names for each in needs.writes for names in each.fallbacks)
    return write.named_by is None or any(write.named_by in names for names in fallbacks)


def _redirected_streams() -> Iterator[str]:
    """Opening `/dev/stdout` opens the file behind it afresh."""
    for stream in ("/dev/stdout", "/dev/stderr"):
        with suppress(OSError):
            if stat.S_ISREG(os.stat(stream).st_mode):
                yield stream
