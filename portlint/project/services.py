"""Tells the services of a monorepo apart, by the files that build or start each one."""

import re
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path

from portlint.deployment.manifests import at, strings
from portlint.deployment.names import SHARED_FOLDERS, is_for_development, kind_of
from portlint.project import names
from portlint.project.members import Members
from portlint.project.packages import Packages
from portlint.project.settings import Settings
from portlint.project.tree import Tree, relative
from portlint.project.walk import Walk

_STARTS_NO_SERVER = re.compile(
    r"\b(?:turbo|nx|lerna|tsc|tsup|tsdx|tsdown|rollup|storybook|docusaurus|expo|react-native)\b"
    r"|--(?:filter|workspaces|recursive)\b"
)
_RUNS_A_SERVER = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun|deno) ")
_ENTRY_POINT = re.compile(
    r"(?:src/|[^/]+/)?(?:__main__|app|asgi|wsgi|main|server|worker|handler|lambda_function)\.py"
    r"|(?:src/)?(?:server|worker)\.[cm]?[jt]s"
)


def find_services(tree: Tree, root: Path, settings: Settings) -> dict[Path, str]:
    """Each service's folder, with the file that shows it to be one. The innermost come first."""
    return _Survey(tree, root, settings).services()


class _Survey:
    def __init__(self, tree: Tree, root: Path, settings: Settings) -> None:
        self._tree, self._root, self._settings = tree, root, settings
        self._members = Members(tree, root)
        walk = self._walk = Walk(tree, settings, split_nested=False)
        walk.add_root(root.as_posix(), ".")
        self._sources = [root / c.path for c in walk.candidates if c.language and not c.reserve]
        folders = ((root / each).parent for each in walk.manifests)
        self._packages = {each.parent if each.name == "requirements" else each for each in folders}

    def services(self) -> dict[Path, str]:
        found = dict(self._deployed())
        if possible := {folder: file for folder, file in self._runnable() if folder not in found}:
            libraries = Packages(self._tree, self._root, self._settings, self._walk).needed
            found |= {
                folder: file
                for folder, file in possible.items()
                if folder not in libraries and not is_for_development(relative(folder, self._root))
            }
        found |= {
            self._root / each: self._root / each / names.CONTRACT_NAME for each in self._walk.nested
        }
        services, sources = dict[Path, str](), self._sources
        for folder in sorted(found, key=lambda each: (-len(each.parts), each)):
            holds_services = any(each.is_relative_to(folder) for each in services)
            rest = [each for each in sources if not each.is_relative_to(folder)]
            if len(rest) < len(sources) and (not holds_services or self._is_one_package(folder)):
                services[folder], sources = relative(found[folder], self._root), rest
        return services

    def _is_one_package(self, folder: Path) -> bool:
        """A Dockerfile beside other services, with no such package, is there to build those."""
        is_private_root = self._members.patterns(folder, "package.json")
        return folder in self._packages and not is_private_root

    def _deployed(self) -> Iterator[tuple[Path, Path]]:
        """These make a service even of a package that another depends on."""
        for path in (*self._walk.manifests, *self._walk.others):
            file, kind = self._root / path, kind_of(path)
            if file.name == "package.json":
                start = str(at(self._members.document(file), "scripts", "start") or "")
                if start and (_RUNS_A_SERVER.search(start) or not _STARTS_NO_SERVER.search(start)):
                    yield file.parent, file
            elif kind in ("dockerfile", "procfile") and not is_for_development(file.name):
                yield self._home(file.parent), file
            elif kind == "compose":
                yield from ((folder, file) for folder in self._built_by(file))

    def _home(self, folder: Path) -> Path:
        """`api/docker/Dockerfile` builds `api`."""
        is_aside = folder.name.lstrip(".") in SHARED_FOLDERS and folder not in self._packages
        return folder.parent if is_aside and folder != self._root else folder

    def _built_by(self, compose: Path) -> Iterator[Path]:
        services = at(self._members.document(compose), "services")
        for service in services.values() if isinstance(services, dict) else ():
            if build := at(service, "build"):
                context = build if isinstance(build, str) else at(build, "context") or "."
                folder = Path(normpath(compose.parent / str(context)))
                # A context that many share says nothing, and their Dockerfiles speak for them.
                if folder != self._root and folder.is_relative_to(self._root):
                    yield self._home(folder)

    def _runnable(self) -> Iterator[tuple[Path, Path]]:
        """A library may have these too."""
        for folder in self._packages:
            document = self._members.document(folder / "pyproject.toml")
            if any(
                strings(
                    [at(document, "project", "scripts"), at(document, "tool", "poetry", "scripts")]
                )
            ):
                yield folder, folder / "pyproject.toml"
        for file in self._sources:
            package = next(filter(self._packages.__contains__, file.parents), None)
            if file.name == "manage.py" and "__init__.py" not in self._members.entries(file.parent):
                yield (package if package and file.parent == package / "src" else file.parent), file
            elif package and _ENTRY_POINT.fullmatch(relative(file, package)):
                yield package, file
