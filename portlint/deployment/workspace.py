"""The files that the readers may look at, and what went wrong with them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from portlint.deployment.code import Code
from portlint.deployment.document import Document, ParseError
from portlint.deployment.entries import Entries
from portlint.deployment.names import Kind, is_env_file, kind_of
from portlint.model.deployment import is_within
from portlint.model.records import Site, Unreadable

LARGEST_FILE = 2 << 20


class Layout(NamedTuple):
    """A project as the readers are given it. Paths are relative to its folder."""

    folder: str
    """Absolute."""
    depth: int
    """How far that is below the repository's root."""
    sources: Sequence[str]
    others: Sequence[str]
    """Deployment files, scripts, configuration, and code that is not scanned."""
    nested: Sequence[str]
    read: Callable[[str], bytes]
    exists: Callable[[str], bool]
    is_shared: Callable[[str], bool]
    """Whether an env file is the repository's, and not one person's."""
    services: Sequence[str] | None = None
    """The setting that names this project's services."""
    is_excluded: Callable[[str], bool] = lambda path: False
    """Whether the settings exclude a file."""
    unscanned: Callable[[], Sequence[str]] = tuple
    """Lists the files of any type that could tell the service what to run."""


class Workspace:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.entries = Entries(layout.sources, layout.read)
        self.used: dict[str, Document] = {}
        """The files that were read as deployment files."""
        self.unreadable: dict[str, Unreadable] = {}
        self.skipped: dict[str, str] = {}
        """The valid files whose containers were not read, each with a remark that says so."""
        self._kinds = {path: kind_of(path) for path in layout.others}
        self._texts: dict[str, str] = {}
        unscanned = [path for path, kind in self._kinds.items() if kind in (None, "shell")]
        self.code = Code(layout.sources, unscanned, layout.read)

    def holds_source(self, path: str) -> bool:
        """Whether a file, folder or glob has any scanned file in it."""
        if "*" in path:
            return any(fnmatchcase(each, path) for each in self.layout.sources)
        return not path.strip("./") or any(is_within(each, path) for each in self.layout.sources)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [path for path, kind in self._kinds.items() if kind in kinds]

    def named(self, name: str) -> list[str]:
        """The files other than source that have this name."""
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.layout.others:
            by_name[basename(path)].append(path)
        return by_name

    def beside(self, file: str, path: str) -> str:
        """The project's name for a path that is written in a file."""
        return self.inside(dirname(file), path)

    def inside(self, folder: str, path: str) -> str:
        """A path that leaves the project and comes back, `../api/x`, is plain `x`."""
        own = self.layout.folder.rstrip("/").split("/")
        names = normpath(join("/".join(own) or "/", folder, path)).rstrip("/").split("/")
        shared = next((i for i, (a, b) in enumerate(zip(own, names, strict=False)) if a != b), None)
        shared = min(len(own), len(names)) if shared is None else shared
        return "/".join([".."] * (len(own) - shared) + names[shared:]) or "."

    def exists(self, path: str) -> bool:
        """Nothing outside the repository does."""
        return path.split("/").count("..") <= self.layout.depth and self.layout.exists(path)

    def is_private(self, path: str) -> bool:
        """Someone's own env file, which is never read."""
        return is_env_file(path) and not self.layout.is_shared(path)

    def peek(self, path: str) -> str:
        """The text of a file that may be no deployment file, whatever its size and encoding.

        If the text shows that it is one, `open` then says what is wrong with it.
        """
        if path not in self._texts:
            try:
                self._texts[path] = _decoded(self._content(path), "replace")
            except ParseError as error:
                self._texts[path] = ""
                if self._kinds.get(path) == "yaml":  # Nothing shows that it is no manifest.
                    self.report(error.site, error.reason)
        return self._texts[path]

    def open(self, path: str) -> Document:
        """Raises ParseError."""
        if path not in self.used:
            self.used[path] = Document(path, self._text(path))
        return self.used[path]

    def _text(self, path: str) -> str:
        content = self._content(path)
        if len(content) > LARGEST_FILE:
            reason = f"larger than the limit of {LARGEST_FILE >> 20} MiB"
            raise ParseError(Site(path, 1, 1, 1, 1), reason)
        # Docker, shells and systemd take any bytes. The readers of YAML and env files do not.
        is_strict = kind_of(path) in ("compose", "yaml", "sample") or is_env_file(path)
        try:
            return _decoded(content, "strict" if is_strict else "replace")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            reason = "not UTF-8; save the file as UTF-8"
            raise ParseError(Site(path, line, 1, line, 1), reason) from None

    def _content(self, path: str) -> bytes:
        try:
            return b"" if self.is_private(path) else self.layout.read(path)
        except OSError as error:
            raise ParseError(Site(path, 1, 1, 1, 1), error.strerror or "it is missing") from None

    def survives(self, path: str, before: bytes, after: bytes) -> bool:
        """Whether all that was learnt still holds after an edit to a file of code."""
        was_read = path in self.used or path in self._texts or path in self.unreadable
        return not was_read and self.code.survives(before, after)

    def report(self, site: Site, reason: str) -> None:
        """A file's first fault is the one worth showing."""
        self.unreadable.setdefault(site.file, Unreadable(site, reason))

    @contextmanager
    def reporting(self, path: str) -> Iterator[None]:
        """A file that cannot be parsed is reported, and the others are still read."""
        try:
            yield
        except ParseError as error:
            self.report(error.site, error.reason)
        except RecursionError:
            self.report(Site(path, 1, 1, 1, 1), "it is nested too deeply")


def _decoded(content: bytes, errors: str) -> str:
    """A byte that is replaced becomes `*`, which stands for unknown text."""
    text = content.decode(json.detect_encoding(content), errors)
    return re.sub(r"\r\n?", "\n", text).replace("\N{REPLACEMENT CHARACTER}", "*")
