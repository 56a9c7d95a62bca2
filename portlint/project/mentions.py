"""Searches the files that were not analysed for an entry of the contract."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from posixpath import normpath

from portlint.contract import Entry
from portlint.deployment.names import is_env_file
from portlint.model.deployment import Deployment
from portlint.model.records import Inventory
from portlint.project.project import ProjectFolder
from portlint.project.tree import join, relative
from portlint.project.unscanned import unscanned_files

_EXPORTED = b"Written by `portlint export"
"""An export repeats the contract, and is no evidence that an entry is needed."""


class Mentions:
    """The files are read only once an entry looks unused."""

    def __init__(self, project: ProjectFolder, inventory: Inventory) -> None:
        self._project = project
        self._scanned = inventory.files
        self._deployment = inventory.deployment or Deployment()

    def may_need(self, kind: str, entry: Entry) -> bool:
        """Whether such a file spells the longest fixed part of the entry."""
        parts = re.split(r"\*|\$\{[^}]*\}|<\w+>|^[.~]+/", entry.value)
        fixed = max((part.strip("/") for part in parts), key=len)
        if not fixed:
            return False
        whole_word = "{}" if "*" in entry.value else r"{0}(?<!\w{0})(?!\w)"
        # A path such as `./data` is a common word, so it must stand beside a slash or a quote.
        shape = r"""{0}(?:(?<=[/"'`]{0})(?!\w)|(?<!\w{0})/)""" if kind == "writes" else whole_word
        source = (whole_word if "." in fixed else shape).format(re.escape(fixed))
        pattern = re.compile(source.encode(errors="replace"))
        return any(map(pattern.search, self._contents))

    @cached_property
    def _contents(self) -> list[bytes]:
        project, contents = self._project, []
        paths = list(filter(self._counts, self._paths()))
        project.preload(paths)
        for path in paths:
            with suppress(OSError):
                contents.append(project.read(path).replace(b"\0", b""))  # UTF-16 too
        return [each for each in contents if _EXPORTED not in each]

    def _paths(self) -> Iterator[str]:
        """The project's own, and those that its image takes from the folders around it."""
        tree, folder = self._project.tree, self._project.folder
        skipped = {*self._scanned, *self._project.files.nested}
        yield from unscanned_files(tree, folder, skipped)
        yield from {*self._project.files.browser} - skipped
        for given in {each.unscanned for each in self._deployment.services if each.unscanned}:
            place = Path(normpath(join(folder.as_posix(), given)))
            inner = unscanned_files(tree, place, {relative(folder, place)})
            yield from {given, *(f"{given}/{path}" for path in inner)} - skipped

    def _counts(self, path: str) -> bool:
        """What the settings exclude is said not to run, and an env file only sets variables."""
        project, folders = self._project, [f"{each}/" for each in Path(path).parents][-2::-1]
        is_excluded = any(map(project.settings.excludes.verdict, (*folders, path)))
        is_read = path in self._deployment.files or path == project.contract
        return not (is_excluded or is_read or is_env_file(path))
