"""Finds the members of the npm, Yarn, pnpm and uv workspaces that a folder lies in."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from portlint.deployment.manifests import at, strings
from portlint.project import declarations, names
from portlint.project.tree import Kind, Tree


class Members:
    """`manifest` is `package.json` or `pyproject.toml`, and says which kind of package is meant."""

    def __init__(self, tree: Tree, top: Path) -> None:
        """Nothing above `top` is looked at."""
        self._tree = tree
        self._top = top
        self.text = cache(self._text)
        self.document = cache(self._document)
        self.around = cache(self._around)
        self.named = cache(self._named)

    def entries(self, folder: Path) -> Mapping[str, Kind]:
        with suppress(OSError, ValueError):
            return self._tree.entries(folder.as_posix())
        return {}

    def _text(self, file: Path) -> str:
        with suppress(OSError, ValueError):
            return self._tree.read(file.as_posix()).decode("utf-8-sig", "replace")
        return ""

    def _document(self, file: Path) -> Any:
        """None if it cannot be parsed."""
        with suppress(ValueError, RecursionError):
            return declarations.parse(file.name, self.text(file))
        return None

    def upwards(self, folder: Path) -> list[Path]:
        return [each for each in (folder, *folder.parents) if each.is_relative_to(self._top)]

    def patterns(self, root: Path, manifest: str) -> list[str]:
        """The globs of the workspace that starts at this folder, if one does."""
        own = self.document(root / manifest) if "workspace" in self.text(root / manifest) else None
        if manifest != "package.json":
            table = at(own, "tool", "uv", "workspace")
            excluded = (f"!{each}" for each in strings(at(table, "exclude")))
            return [*strings(at(table, "members")), *excluded]
        pnpm, listed = root / "pnpm-workspace.yaml", at(own, "workspaces")
        more = at(self.document(pnpm), "packages") if self.text(pnpm) else None
        return list(strings([at(listed, "packages") or listed, more]))

    def _around(self, folder: Path, manifest: str) -> dict[str, Path]:
        """By name. The nearest workspace wins."""
        found: dict[str, Path] = {}
        for root in reversed(self.upwards(folder)):
            if patterns := self.patterns(root, manifest):
                found |= self.named(root, manifest, ".", *patterns)
                # uv gives every member the sources of the root.
                sources = at(self.document(root / manifest), "tool", "uv", "sources")
                found |= {d.name: root / d.path for d in declarations.sources_in(sources) if d.path}
        return found

    def _named(self, root: Path, manifest: str, *patterns: str) -> dict[str, Path]:
        """One whose manifest gives no name, as in a sparse checkout, goes by its folder's."""
        folders = set[Path]()
        for pattern in sorted(patterns, key=lambda each: each.startswith("!")):
            matched = set(self._matching(root, pattern.lstrip("!").split("/")))
            folders = folders - matched if pattern.startswith("!") else folders | matched
        files = [each / manifest for each in folders if manifest in self.entries(each)]
        self._tree.preload(map(Path.as_posix, files))
        found = {}
        for file in sorted(files, key=lambda each: (-len(each.parts), each)):
            document = self.document(file)
            name = str(at(document, "name") or at(document, "project", "name") or file.parent.name)
            is_node = manifest == "package.json"
            found[name if is_node else declarations.python_name(name)] = file.parent
        return found

    def _matching(self, folder: Path, parts: list[str]) -> Iterator[Path]:
        pending = [(folder, parts)]
        for place, rest in pending:
            if not rest:
                yield place
            elif rest[0] in ("", ".", ".."):
                above = self.upwards(place.parent if rest[0] == ".." else place)
                pending += [(each, rest[1:]) for each in above[:1]]
            else:
                is_deep, choice = rest[0] == "**", re.fullmatch(r"(.*)\{(.*)\}(.*)", rest[0])
                globs = (
                    [choice[1] + c + choice[3] for c in choice[2].split(",")]
                    if choice
                    else rest[:1]
                )
                pending += [(place, rest[1:])] * is_deep
                pending += [
                    (place / name, rest if is_deep else rest[1:])
                    for name, kind in self.entries(place).items()
                    if kind == "folder" and not names.is_foreign_folder(name)
                    if any(fnmatchcase(name, each) for each in globs)
                ]
