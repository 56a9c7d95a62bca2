"""Turns declared writes into paths that Landlock can name, without opening their neighbours.

Landlock grants a folder with everything in it, or one file that already exists. It has no way to
say "this name may be created here".
"""

import glob
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from portlint.commands.confine.paths import Grant
from portlint.contract import GRAMMARS
from portlint.model.deployment import is_within

_MADE_AND_REMOVED = (".sock", ".socket", ".pid", ".lock")
_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore")
JOURNAL = re.compile(r"-(?:journal|wal|shm)$")
_STAND_IN = ".portlint-"


class Writable:
    def __init__(self, cleanup: ExitStack, notes: list[str]) -> None:
        self.paths: list[str] = []
        self._cleanup, self._notes = cleanup, notes
        self._declared: list[str] = []

    def add(self, granted: Sequence[tuple[str, Grant]]) -> None:
        """Each grant comes with its place on this machine."""
        self._declared = [os.path.join(path, *grant.rest) for path, grant in granted]
        # Outer folders go first, since nothing has to be made inside them.
        for path, grant in sorted(granted, key=lambda each: (len(each[0]), bool(each[1].rest))):
            try:
                if not any(is_within(path, each) for each in self.paths):
                    self._add(path, grant)
                elif grant.is_folder:
                    self._add_folder(path)
            except OSError as error:
                self._notes.append(f"`{path}` could not be made: {error.strerror}")

    def _add(self, path: str, grant: Grant) -> None:
        if not grant.is_folder:
            is_replaced = path.endswith(_MADE_AND_REMOVED) or grant.write.renamed_at
            if not (is_replaced and self._widen(os.path.dirname(path))):
                self._add_file(path)
        elif not grant.rest:
            self._add_folder(path)
        elif not self._widen(path):  # a wildcard, or a database with its journal
            pattern = "*".join(map(glob.escape, os.path.join(path, *grant.rest).split("*")))
            self.paths += glob.glob(pattern, include_hidden=True)
            self._notes.append(
                f"no file can be made for `{grant.write.path}`, since its folder also holds "
                f"`{next(self._undeclared_in(path), '')}`, which is not declared. "
                "Give it a folder of its own"
            )

    def _widen(self, folder: str) -> bool:
        """Opens a whole folder, unless that would expose a file."""
        if any(self._undeclared_in(folder)):
            return False
        self._add_folder(folder)
        return True

    def _undeclared_in(self, folder: str) -> Iterator[str]:
        covers = GRAMMARS["writes"].covers
        for parent, _, names in os.walk(folder):
            for path in (os.path.join(parent, n) for n in names if n not in _PLACEHOLDERS):
                spellings = (path, JOURNAL.sub("", path))
                if not any(covers(entry, each) for entry in self._declared for each in spellings):
                    yield path

    def _add_folder(self, path: str) -> None:
        if not os.path.isfile(path):
            self._make_folders(Path(path))
        self.paths.append(path)

    def _add_file(self, path: str) -> None:
        """A file that is missing must stay so, or the program would take it for its own.

        Its name becomes a link into a new, writable folder beside it. Nothing is found there until
        the program writes through the link, and what it wrote then takes the link's place.
        """
        file = Path(os.path.realpath(path))
        if file.exists():
            self.paths.append(path)
            return
        self._make_folders(file.parent)
        folder = Path(tempfile.mkdtemp(prefix=_STAND_IN, dir=file.parent))
        self._cleanup.callback(_remove_if_empty, folder)
        folder.chmod(file.parent.stat().st_mode)  # the command may change its user
        file.symlink_to(Path(folder.name, file.name))
        self._cleanup.callback(_replace_link, file, folder / file.name)
        self.paths.append(str(folder))

    def _make_folders(self, folder: Path) -> None:
        for each in (*reversed(folder.parents), folder):
            if not each.is_dir():
                each.mkdir()
                self._cleanup.callback(_remove_if_empty, each)


def without_stand_in(path: str) -> str:
    """The declared file, for a program that has followed the link in its place."""
    folder, name = os.path.split(path)
    parent, stand_in = os.path.split(folder)
    return os.path.join(parent, name) if stand_in.startswith(_STAND_IN) else path


def _replace_link(link: Path, written: Path) -> None:
    with suppress(OSError):  # the link then still leads to what was written
        if link.is_symlink() and written.exists():
            written.replace(link)
        elif link.is_symlink():
            link.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
