"""Walks a project's roots and sorts what it meets."""

from contextlib import suppress
from typing import NamedTuple

from portlint.deployment.names import is_cron_table, kind_of
from portlint.model.records import Site, Unreadable
from portlint.project import names
from portlint.project.declarations import is_manifest
from portlint.project.partial import LeftOut
from portlint.project.patterns import Patterns, read_gitignore
from portlint.project.settings import Settings
from portlint.project.tree import Tree, join


class Candidate(NamedTuple):
    """A source file, or with no language an extensionless file that may be a script."""

    path: str
    language: names.Language | None
    reserve: bool
    is_link: bool


class _Place(NamedTuple):
    """A folder to visit, and what it inherits from those above."""

    absolute: str
    prefix: str
    """Its path from the project's folder, ending in `/`; empty for that folder itself."""
    is_root: bool
    reserve: bool
    ignored: frozenset[str] | None
    gitignores: tuple[tuple[str, Patterns], ...]


class Walk:
    """What lies under a project's roots. Paths are relative to the project's folder."""

    def __init__(self, tree: Tree, settings: Settings, split_nested: bool) -> None:
        self._tree = tree
        self._settings = settings
        self._split_nested = split_nested
        self.candidates: list[Candidate] = []
        self.others: list[str] = []
        """Deployment files and configuration."""
        self.manifests: list[str] = []
        """The files that list a package's dependencies."""
        self.nested: set[str] = set()
        self.absent_projects: set[str] = set()
        self.linked: set[str] = set()
        """The folders that links lead to, as absolute paths. They are not entered."""
        self.vendored: set[str] = set()
        self.notebooks: set[str] = set()
        self.unlistable: set[Unreadable] = set()
        self.guessed_ignores = False
        """Whether .gitignore files left something out with no git to say if it is tracked."""

    def add_root(self, absolute: str, path: str, ignored: frozenset[str] | None = None) -> None:
        """A root is scanned whatever its name. `ignored` is what git ignores, if that is known."""
        if not self._tree.is_folder(absolute):
            self.candidates.append(Candidate(path, names.language_of(path), False, False))
            return
        prefix = "" if path == "." else f"{path}/"
        ignored = self._tree.ignored(absolute) if ignored is None else ignored
        pending = [_Place(absolute, prefix, True, False, ignored, ())]
        while pending:  # not recursive: folders may nest deeper than Python's stack
            pending += self._visit(pending.pop())

    def _visit(self, place: _Place) -> list[_Place]:
        try:
            entries = self._tree.entries(place.absolute)
        except OSError as error:
            self._meet_unlistable(place, error)
            return []
        if not place.is_root:
            if any(marker in entries for marker in names.ENVIRONMENT_MARKERS):
                return []
            if names.CONTRACT_NAME in entries and self._starts_project(place):
                is_absent = self._tree.is_left_out(place.absolute) and self._split_nested
                (self.absent_projects if is_absent else self.nested).add(place.prefix.rstrip("/"))
                if self._split_nested:
                    return []
            if ".git" in entries:  # a submodule has its own ignore rules
                place = place._replace(ignored=self._tree.ignored(place.absolute), gitignores=())
        if place.ignored is None and ".gitignore" in entries:
            with suppress(OSError):  # unread, it ignores nothing: more is scanned, never less
                patterns = read_gitignore(self._tree.read(join(place.absolute, ".gitignore")))
                place = place._replace(gitignores=((place.prefix, patterns), *place.gitignores))
        below = []
        for name, kind in entries.items():
            if kind == "link" and self._tree.is_folder(join(place.absolute, name)):
                self._meet_linked_folder(place, name)
            elif kind != "folder":
                self._meet_file(place, name, kind == "link")
            elif folder := self._meet_folder(place, name):
                below.append(folder)
        return below

    def _meet_unlistable(self, place: _Place, error: OSError) -> None:
        site = Site(place.prefix.rstrip("/") or ".", 1, 1, 1, 1)
        if isinstance(error, LeftOut):
            # Vendored code is there to be imported, and with no list of its files no import shows.
            if not place.reserve or place.prefix.startswith(tuple(self.vendored)):
                self.unlistable.add(Unreadable(site, str(error.strerror)))
        elif not place.reserve:
            self.unlistable.add(Unreadable(site, f"cannot list the folder: {error.strerror}"))

    def _starts_project(self, place: _Place) -> bool:
        """Contracts among test fixtures or in shared code are not this folder's services."""
        return not place.reserve and not place.prefix.startswith("../")

    def _meet_folder(self, place: _Place, name: str) -> _Place | None:
        prefix = f"{place.prefix}{name}/"
        excluded = self._settings.excludes.verdict(prefix)
        if excluded or name == ".git" or (excluded is None and names.is_foreign_folder(name)):
            return None
        if self._is_ignored(place, name, prefix):
            return None
        reserve = self._by_default(excluded, place, names.is_reserve_folder(name, place.is_root))
        reserve |= excluded is None and names.is_hidden_folder(name)
        if reserve and not place.reserve and name in names.VENDORED_FOLDERS:
            self.vendored.add(prefix)
        absolute = join(place.absolute, name)
        return _Place(absolute, prefix, False, reserve, place.ignored, place.gitignores)

    def _meet_linked_folder(self, place: _Place, name: str) -> None:
        folder = self._meet_folder(place, name)
        if folder and not folder.reserve and not self._is_ignored(place, name, place.prefix + name):
            self.linked.add(self._tree.resolve(folder.absolute))

    def _meet_file(self, place: _Place, name: str, is_link: bool) -> None:
        language = names.language_of(name)
        is_notebook = name.endswith(".ipynb")
        path = place.prefix + name
        # A file with no suffix may be a script, whatever else it is taken for.
        is_other = language is None and bool(kind_of(name) or ("." in name and is_cron_table(path)))
        is_listing = language is None and is_manifest(path)
        is_wanted = is_notebook or is_other or is_listing or "." not in name
        if language is None and (place.reserve or not is_wanted):
            return
        excluded = self._settings.excludes.verdict(path)
        if excluded or self._is_ignored(place, name, path):
            return
        if is_listing:
            self.manifests.append(path)
        if is_notebook:
            self.notebooks.add(path)
        elif is_other:
            self.others.append(path)
        elif not is_listing:
            reserve = self._by_default(excluded, place, names.is_reserve_file(name))
            self.candidates.append(Candidate(path, language, reserve, is_link))

    def _by_default(self, excluded: bool | None, place: _Place, named_so: bool) -> bool:
        """Whether a default name leaves this out. A `!pattern` takes it back."""
        return excluded is None and (
            place.reserve or (self._settings.default_excludes and named_so)
        )

    def _is_ignored(self, place: _Place, name: str, path: str) -> bool:
        if place.ignored is not None:
            return join(place.absolute, name) in place.ignored
        for prefix, patterns in place.gitignores:
            verdict = patterns.verdict(path.removeprefix(prefix))
            if verdict is not None:
                self.guessed_ignores |= verdict
                return verdict
        return False
