"""Runs a command under the observer and the probe, and reads back what they recorded."""

import ast
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from portlint.commands.run.observer.records import Contact, Gap, Record, Started, Write
from portlint.commands.run.process import Ending, Job, execute
from portlint.model.errors import PortlintError

# Any Python may import this, so it is valid in all of them.
_SITECUSTOMIZE = """\
import sys
if sys.version_info >= (3, 9):
    from _portlint_probe.start import start
    start(*{arguments!a})
"""


class Origin(NamedTuple):
    """Whose effect something is. The probe's `stack` module has the details."""

    file: str
    span: tuple[int, int, int, int]
    dependency: str
    generated: bool
    is_program: bool = False
    """Only the observer saw it, and `dependency` is the program that did it."""


class Observation:
    """The observer's records by their type, and the probe's by their first field."""

    def __init__(self, lines: Iterable[str], observed: Sequence[Record]) -> None:
        self.writes = [each for each in observed if isinstance(each, Write)]
        self.contacts = [each for each in observed if isinstance(each, Contact)]
        self.programs = sorted(each.program for each in observed if isinstance(each, Started))
        self.gaps = [each for each in observed if isinstance(each, Gap)]
        self._records: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        for line in dict.fromkeys(lines):
            try:
                tag, *fields = ast.literal_eval(line)
            except (SyntaxError, ValueError):
                tag, fields = "fault", ["a record was cut short"]
            self._records[tag].append(tuple(fields))

    def records(self, tag: str) -> list[tuple[Any, ...]]:
        return self._records[tag]

    def values(self, tag: str) -> set[Any]:
        """For the records that have one field."""
        return {value for (value,) in self._records[tag]}

    def effects(self, kind: str) -> list[tuple[Origin, list[Any]]]:
        return [(Origin(*origin), details) for origin, *details in self._records[kind]]


def observe(
    job: Job,
    variables: Mapping[str, str],
    folder: Path,
    roots: Sequence[Path],
    moved: Mapping[Path, Path],
) -> tuple[Ending, Observation]:
    """Run in `folder`. Code under `roots` is the project's; `moved` maps originals to copies."""
    with temporary_folder() as name:
        try:
            home = Path(tempfile.mkdtemp(dir=name)).resolve()
            copies = {str(a): str(b) for a, b in moved.items()}
            _install_probe(home, (str(home), list(map(str, roots)), copies))
        except OSError as error:
            raise PortlintError(f"cannot write to {name}: {error.strerror}") from None
        if job.writable is not None:
            job = job._replace(writable=(*job.writable, str(home)))
        if job.is_undeclared:
            job = job._replace(is_undeclared=partial(_is_undeclared, job.is_undeclared, home))
        search = os.pathsep.join(filter(None, [str(home), variables.get("PYTHONPATH")]))
        ending, observed = execute(job, {**variables, "PYTHONPATH": search}, folder, home)
        try:
            with open(home / "journal", encoding="ascii", errors="replace") as journal:
                return ending, Observation(journal, observed)
        except OSError as error:
            is_gone = isinstance(error, FileNotFoundError)
            cause = f"{home.parents[1]} filled up, or was emptied" if is_gone else error.strerror
            raise PortlintError(f"the record of the run is lost: {cause}") from None


def _is_undeclared(judge: Callable[[Contact], bool], home: Path, contact: Contact) -> bool:
    """Only the probe knows of a variable that Python has set for itself."""
    if not judge(contact):
        return False
    with open(home / "journal", encoding="ascii", errors="replace") as journal:
        probed = Observation((line for line in journal if line.startswith("('hosts'")), ())
    sources = (
        name
        for _, (host, port, names, _) in probed.effects("hosts")
        if host in contact.names and port in (0, contact.port)
        for name in names
    )
    return judge(contact._replace(sources=tuple(sources)))


def temporary_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="portlint-", ignore_cleanup_errors=True)
    except OSError as error:
        raise PortlintError(f"cannot make a temporary folder: {error.strerror}") from None


def _install_probe(home: Path, arguments: tuple[object, ...]) -> None:
    (home / "_portlint_probe").mkdir()
    for module in Path(__file__).with_name("probe").glob("*.py"):
        shutil.copyfile(module, home / "_portlint_probe" / module.name)
    (home / "sitecustomize.py").write_text(_SITECUSTOMIZE.format(arguments=arguments))
    (home / "journal").touch()
    if sys.platform != "win32" and os.geteuid() == 0:
        # A server that root starts may change its user. Only the command knows the folder's name.
        for path in (home, *home.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o666 if path.name == "journal" else 0o644)
        home.parent.chmod(0o711)
