"""Finds a project's workspace packages, and theirs in turn. Their code is first-party."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from portlint.model.records import Site, Unreadable
from portlint.model.spelling import first_few
from portlint.project import declarations, names
from portlint.project.declarations import MANIFESTS, PYTHON_MANIFESTS, Dependency
from portlint.project.members import Members
from portlint.project.partial import SPARSE
from portlint.project.settings import Settings
from portlint.project.tree import Tree, join, relative
from portlint.project.walk import Candidate, Walk

_ARCHIVES = (".tgz", ".tar", ".gz", ".bz2", ".whl", ".zip")
_IMPORT = r"""(?:from|import|require)\s*\(?\s*["'](((?:@[\w.-]+/)?\w[\w.-]*)[^"'\n]*)["']"""
_NO_CODE = r"\.(?:css|s[ac]ss|less|json|svg|png|jpe?g|webp|woff2?)$|\?|/styles?$"


class Packages:
    def __init__(self, tree: Tree, folder: Path, settings: Settings, own: Walk) -> None:
        """`own` has been through the project's roots."""
        self._tree, self._folder, self._settings = tree, folder, settings
        self._top = tree.repository or folder
        self._members = Members(tree, self._top)
        self._own = own
        self._walk = Walk(tree, settings, split_nested=False)
        self._ignored: frozenset[str] | None = None
        self._entered = {folder, *(self._at(folder / each).parent for each in own.manifests)}
        self._imports: dict[str, str] = {}
        """Each import of a package by its name, with a file that has it."""
        self._imports_in = cache(lambda p: re.findall(_IMPORT, self._members.text(folder / p)))
        self.needed: set[Path] = set()
        """The packages that some other depends on."""
        self.candidates: list[Candidate] = []
        self.unreadable: set[Unreadable] = set()
        self.remarks: list[str] = []
        listed = (
            *own.manifests,
            *(each for each in MANIFESTS if each in self._members.entries(folder)),
        )
        self._manifests = sorted({self._at(folder / each) for each in listed})
        tree.preload(map(Path.as_posix, self._manifests))
        for file in self._manifests:  # It grows by those of each package.
            self._follow(file)
        self.unreadable |= self._walk.unlistable
        if lost := self._without_source():
            listing = first_few(f"`{each}`" for each in lost)
            self.remarks.append(f"no source was found for the workspace's {listing}")

    def _at(self, path: Path) -> Path:
        """With its links followed, since one may lead out of the repository."""
        return Path(self._tree.resolve(path.as_posix().replace("\0", "?")))

    def _follow(self, file: Path) -> None:
        members, is_node = self._members, file.name == "package.json"
        manifest = file.name if is_node else "pyproject.toml"
        known = members.around(file.parent, manifest)
        if not (known or re.search(declarations.MENTIONS_A_PACKAGE, members.text(file))):
            return
        if (document := members.document(file)) is None:
            self._report(file, "", "it cannot be parsed, so its workspace packages are not known")
        self._add_manifests(file.parent / each for each in declarations.included(document))
        wanted = list((declarations.of_node if is_node else declarations.of_python)(document))
        if is_node:  # npm and Yarn let a member import any other, whether it declares that or not.
            # A name that the manifest takes from elsewhere, such as a URL, is no member's.
            elsewhere = {*re.findall(r'"([^"]+)"\s*:', members.text(file))}
            elsewhere -= {each.name for each in wanted}
            local = {*known, *(each.name for each in wanted if each.path or each.is_member)}
            wanted += map(Dependency, self._imported(file.parent, local - elsewhere))
        for each in dict.fromkeys(wanted):
            if each.path is None:
                self._follow_name(file, each, known, manifest)
            elif not each.path.endswith(_ARCHIVES):
                self._follow_path(file, each.path, manifest)

    def _follow_name(
        self, file: Path, wanted: Dependency, known: dict[str, Path], manifest: str
    ) -> None:
        name = wanted.name
        found = known.get(name)
        nameless = known.get(name.rpartition("/")[2])
        if nameless and not found and self._members.document(nameless / manifest) is None:
            found = nameless
        if wanted.is_member and not found:  # A tool such as Rush lists the members its own way.
            found = self._members.named(self._top, manifest, "**").get(name)
        if found:
            self._follow_path(file, relative(found, file.parent), manifest)
        elif wanted.is_member and self._tree.repository:
            self._report(file, name, f"the workspace package `{name}` was not found")
        elif wanted.is_member:
            self.remarks.append(f"the workspace package `{name}` is not looked for outside git")

    def _follow_path(self, file: Path, path: str, manifest: str) -> None:
        # pip starts a path where it is run, which may be above a list of requirements.
        starts = (
            [file.parent]
            if file.suffix not in (".txt", ".in")
            else self._members.upwards(file.parent)
        )
        places = [self._at(each / path.replace("\\", "/")) for each in starts or [file.parent]]
        inside = [each for each in places if each.is_relative_to(self._top)]
        if found := next(filter(self._members.entries, inside), None):
            self.needed |= {found} - {*file.parents[:2]}
            self._enter(found, manifest)
        elif places[0] in inside and {self._folder, file.parent}.isdisjoint(places[0].parents):
            self._report(file, path, f"the package at `{path}` was not found")
        else:  # No checkout has what lies outside, and a build may make what is missing inside.
            self.remarks.append(f"the package at `{path}` is not in the repository, nor scanned")

    def _enter(self, package: Path, manifest: str) -> None:
        if package in self._entered:
            return
        self._entered.add(package)
        path, walk = relative(package, self._folder), self._walk
        if self._settings.excludes.verdict(f"{path}/"):
            return
        if self._ignored is None:  # Asking git once is quicker than once for each package.
            self._ignored = self._tree.ignored(self._top.as_posix())
        walk.candidates.clear()
        walk.add_root(package.as_posix(), path, self._ignored)
        # A package that holds the project comes upon the project's own files again.
        own = f"{path}/{relative(self._folder, package)}/"
        found = [
            each
            for each in walk.candidates
            if each.language and not each.path.startswith(own)
            if not each.is_link or self._at(self._folder / each.path).is_relative_to(self._top)
        ]
        self._tree.preload(join(self._folder.as_posix(), each.path) for each in found)
        self.candidates += (each._replace(reserve=True) for each in found)
        entries = self._members.entries(package)
        if manifest in entries and self._tree.is_left_out((package / manifest).as_posix()):
            self._report(package, "", SPARSE)
        elif manifest in entries and self._members.document(package / manifest) is None:
            self._report(
                package / manifest, "", "this workspace package's manifest cannot be parsed"
            )
        else:
            same_kind = [manifest] if manifest == "package.json" else PYTHON_MANIFESTS
            self._add_manifests(package / each for each in same_kind if each in entries)

    def _add_manifests(self, files: Iterable[Path]) -> None:
        for file in map(self._at, files):
            if file.is_relative_to(self._top) and file not in self._manifests:
                self._manifests.append(file)

    def _imported(self, package: Path, local: set[str]) -> Iterator[str]:
        """Which of the `local` packages this one's code imports."""
        prefix = "" if package == self._folder else f"{relative(package, self._folder)}/"
        paths = [
            each.path
            for each in (self.candidates + self._own.candidates if local else ())
            if each.language == "javascript" and each.path.startswith(prefix)
            if not names.is_test(each.path.removeprefix(prefix))
        ]
        self._tree.preload(join(self._folder.as_posix(), each) for each in paths)
        for path in paths:
            for module, name in self._imports_in(path):
                if name in local:
                    self._imports.setdefault(module, path)
                    yield name

    def _without_source(self) -> list[str]:
        """Such an import would pass for one of a third party's package."""
        wanted = {m: path for m, path in self._imports.items() if not re.search(_NO_CODE, m)}
        if not wanted:
            return []
        from portlint.languages.javascript.semantics.modules import ModuleResolver

        paths = (each.path for each in self.candidates + self._own.candidates)
        resolver = ModuleResolver(paths, lambda p: self._tree.read((self._folder / p).as_posix()))
        return sorted(
            module for module, path in wanted.items() if not resolver.resolve(path, module)
        )

    def _report(self, file: Path, word: str, reason: str) -> None:
        path, text = relative(file, self._folder), self._members.text(file)
        line = text.count("\n", 0, max(0, text.find(word))) + 1
        if not self._settings.excludes.verdict(path):
            self.unreadable.add(Unreadable(Site(path, line, 1, line, 1), reason))
