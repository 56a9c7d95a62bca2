"""Which compose files are passed together, and what a service is once they are merged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from posixpath import basename, dirname
from typing import NamedTuple

from portlint.deployment.document import ParseError
from portlint.deployment.names import is_for_development, kind_of
from portlint.deployment.platforms.env_files import env_file
from portlint.deployment.syntax import yaml
from portlint.deployment.syntax.words import substitute
from portlint.deployment.syntax.yaml import ABSENT, Node
from portlint.deployment.workspace import Workspace

_DEFAULT = re.compile(r"(?:docker-)?compose\.ya?ml")
_SHARED = re.compile(r"(?<![a-z])(?:base|common|shared)(?![a-z])")
_SERVICES = re.compile(r"^services: *(?:#.*)?$(?s:.*?)^ +(?:image|build):", re.MULTILINE)
_LONGEST_EXTENDS = 10

_Services = dict[str, Node]


def compose_files(workspace: Workspace) -> list[str]:
    unnamed = (path for path in workspace.of_kind("yaml") if "templates" not in path.split("/"))
    texts = ((path, workspace.peek(path)) for path in unnamed)
    alike = [path for path, text in texts if _SERVICES.search(text) and "{{" not in text]
    return workspace.of_kind("compose") + alike


class Merged(NamedTuple):
    """A service as one compose file runs it."""

    file: str
    name: str
    node: Node
    siblings: Mapping[str, Node]
    is_whole: bool
    """No other file adds to its variables, and none that it needs is broken."""


class ComposeFiles:
    def __init__(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self._workspace = workspace
        self._paths = sorted(paths, key=lambda path: (not _is_default(path), path.count("/")))
        self._folders: dict[str, str] = {}
        """Where a file's relative paths start, if that is not its own folder."""
        self._env_files: dict[str, list[str]] = {}
        """What fills a file's variables, weakest first, if that is not the `.env` beside it."""
        self._parts: set[tuple[str, str]] = set()
        """The services, by file and name, that run only as part of another."""
        self._lenders: set[str] = set()
        """The files that another takes services from."""
        self._root = cache(self._parse)
        self._services = cache(self._read)
        self._env_file = cache(lambda path: env_file(workspace, path) or [])

    def services(self) -> Iterator[Merged]:
        """An override is judged as laid over its base, and the base is then no whole list."""
        for path in self._paths:
            self._services(path)
        stacks = {path: self._stack(path) for path in self._paths}
        for path, stack in stacks.items():
            for base in stack[:-1]:
                self._join(stack[0], path)
                self._use(path, base, self._services(path) if _is_shared(base) else ())
        for path, stack in stacks.items():
            overrides = [each for each in stacks if path in stacks[each][:-1]]
            is_sound = self._workspace.unreadable.keys().isdisjoint([*stack, *overrides])
            merged = _overlaid([self._services(each) for each in stack])
            for name in self._services(path):
                is_added_to = path in self._lenders and not _is_default(path)
                is_added_to |= any(_adds(self._services(each).get(name)) for each in overrides)
                if (path, name) not in self._parts:
                    yield Merged(path, name, merged[name], merged, is_sound and not is_added_to)

    def text(self, node: Node, text: str | None = None) -> str:
        """The node's text, or another from its place, with its variables filled in."""
        files = map(self._env_file, self._settings(node.site.file))
        values = {each.name: each.value for file in files for each in file}
        return substitute(node.text if text is None else text, {"PWD": ".", **values})

    def path(self, node: Node, text: str | None = None) -> str:
        """The project's name for the path that a node gives."""
        folder = self._folders.get(node.site.file, dirname(node.site.file))
        return self._workspace.inside(folder, self.text(node, text))

    def secret_variables(self) -> Iterator[str]:
        """Those that fill a secret or a config."""
        for path in self._paths:
            with self._workspace.reporting(path):
                for section in ("secrets", "configs"):
                    items = self._root(path).get(section).pairs.values()
                    yield from filter(None, (each.get("environment").text for each in items))

    def _settings(self, file: str) -> list[str]:
        return self._env_files.get(file) or [self._workspace.beside(file, ".env")]

    def _join(self, first: str, path: str) -> None:
        """Files that are passed together take their folder and variables from the first."""
        self._folders[path] = self._folders.get(first, dirname(first))
        self._env_files[path] = self._settings(first)

    def _use(self, user: str, path: str, names: Sequence[str] | _Services) -> None:
        """What only a file for development uses may still be deployed by itself."""
        if is_for_development(path) or not is_for_development(user):
            self._parts |= {(path, name) for name in names}

    def _stack(self, path: str) -> list[str]:
        """The files that it is laid over, and last the file itself."""
        stack = [path]
        while base := next((b for b in self._bases(stack[0]) if b not in stack), None):
            stack.insert(0, base)
        return stack

    def _bases(self, path: str) -> Iterator[str]:
        """The likeliest first."""
        own = self._services(path)
        if any((path, name) in self._parts for name in own):
            return
        beside = [each for each in self._paths if dirname(each) == dirname(path) and each != path]
        for base in beside:
            is_usual = _is_default(base) or (_is_shared(base) and base not in self._lenders)
            if is_usual and not _is_shared(path) and self._is_override(path, base):
                yield base
        # A service with no image cannot run, so it completes one that another file has.
        if lacking := [name for name, node in own.items() if not _is_runnable(node)]:
            for base in (*beside, *self._paths):
                if all(_is_runnable(self._services(base).get(name, ABSENT)) for name in lacking):
                    yield base

    def _is_override(self, path: str, base: str) -> bool:
        """A file that can stand alone, and repeats most of the base's variables, does."""
        services = self._services(path)
        if "override" in basename(path) or not services:
            return True
        own, below = (
            {(n, key) for n in services for key in each.get(n, ABSENT).get("environment").pairs}
            for each in (services, self._services(base))
        )
        return not all(map(_is_runnable, services.values())) or 2 * len(own & below) < len(below)

    def _parse(self, path: str) -> Node:
        root = next(iter(yaml.parse(self._workspace.open(path))), ABSENT)
        for node in (root, root.get("services")):
            if node.text or node.items:
                raise ParseError(node.site, "a compose file needs a mapping here")
        return root

    def _read(self, path: str, includers: tuple[str, ...] = ()) -> _Services:
        """Its own services, over those that it includes."""
        with self._workspace.reporting(path):
            root = self._root(path)
            layers = [
                self._included(item, (*includers, path)) for item in root.get("include").items
            ]
            own = {name: self._extended(root, name, 0) for name in root.get("services").pairs}
            return _overlaid([*layers, own])
        return {}

    def _included(self, item: Node, includers: tuple[str, ...]) -> _Services:
        paths = [self.path(each) for each in (item.get("path") if item.pairs else item).listed]
        if not set(paths).isdisjoint(includers):
            raise ParseError(item.site, "the files include each other")
        if not paths or not all(map(self._workspace.exists, paths)):
            return {}  # It is remote, or not in the repository.
        folder = item.get("project_directory")
        self._folders[paths[0]] = self.path(folder) if folder.text else dirname(paths[0])
        named = [self.path(each) for each in item.get("env_file").listed]
        own = named or [self._workspace.inside(self._folders[paths[0]], ".env")]
        self._env_files[paths[0]] = [*own, *self._settings(includers[-1])]
        layers = []
        for path in paths:
            self._join(paths[0], path)
            layers.append(self._read(path, includers))
            self._use(includers[0], path, layers[-1])
        if not self._workspace.unreadable.keys().isdisjoint(paths):
            self._lenders.add(includers[0])
        return _overlaid(layers)

    def _extended(self, root: Node, name: str, depth: int) -> Node:
        node = _normalised(root.get("services", name))
        extends = node.get("extends")
        if extends is ABSENT:
            return node
        parent, user = self.text(extends) or self.text(extends.get("service")), extends.site.file
        if extends.get("file").text and (path := self.path(extends.get("file"))) != user:
            root = self._root(path) if self._workspace.exists(path) else ABSENT
            self._lenders.add(path)
            if _is_shared(path) or kind_of(path) != "compose":
                self._env_files[path] = self._settings(user)
                self._use(user, path, [parent])
        if root.get("services", parent) is ABSENT:
            raise ParseError(extends.key, "the service that it extends was not found")
        if depth > _LONGEST_EXTENDS:
            raise ParseError(extends.key, f"`extends` goes on more than {_LONGEST_EXTENDS} times")
        return yaml.merged(self._extended(root, parent, depth + 1), node)._replace(key=node.key)


def _is_default(path: str) -> bool:
    return _DEFAULT.fullmatch(basename(path)) is not None


def _is_shared(path: str) -> bool:
    """Its name says that other files build on it, as `compose.base.yml` does."""
    return _SHARED.search(basename(path)) is not None


def _is_runnable(service: Node) -> bool:
    return bool(service.pairs.keys() & {"image", "build", "provider"})


def _adds(service: Node | None) -> bool:
    return service is not None and bool(
        service.pairs.keys() & {"environment", "env_file", "models"}
    )


def _overlaid(layers: Sequence[_Services]) -> _Services:
    services: _Services = {}
    for layer in layers:
        services |= {name: yaml.merged(services.get(name, ABSENT), n) for name, n in layer.items()}
    return services


def _normalised(service: Node) -> Node:
    """With one spelling for each key, so that two services merge as Compose merges them."""
    pairs = dict(service.pairs)
    for key in pairs.keys() & {"environment", "depends_on", "models"}:
        pairs[key] = _as_mapping(pairs[key])
    for key in pairs.keys() & {"env_file", "tmpfs"}:
        pairs[key] = pairs[key]._replace(text="", pairs={}, items=pairs[key].listed)
    for key in pairs.keys() & {"command", "entrypoint"}:
        pairs[key] = _replacing(pairs[key])
    if build := pairs.get("build"):
        parts = {"context": build} if build.text else build.pairs
        parts = {**parts, "args": _as_mapping(build.get("args"))}
        pairs["build"] = build._replace(text="", pairs=parts)
    if "test" in (check := service.get("healthcheck")).pairs:
        parts = {**check.pairs, "test": _replacing(check.get("test"))}
        pairs["healthcheck"] = check._replace(pairs=parts)
    return service._replace(pairs=pairs)


def _as_mapping(node: Node) -> Node:
    pairs = dict(node.pairs)
    for item in node.items:
        name, _, value = item.text.partition("=")
        pairs[name.strip()] = item._replace(text=value, key=item.site)
    return node._replace(
        items=(), pairs={k: v if v.pairs else _replacing(v) for k, v in pairs.items()}
    )


def _replacing(node: Node) -> Node:
    """It takes the place of an earlier file's, even if it is a list or is empty."""
    return node if node.tag == "!reset" else node._replace(tag="!override")
