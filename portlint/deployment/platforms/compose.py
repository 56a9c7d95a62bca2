"""Compose files, with their overrides, `extends`, `include`, env files and interpolation."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from posixpath import basename, dirname, normpath

from portlint.deployment.document import ParseError
from portlint.deployment.names import is_for_development
from portlint.deployment.platforms.dockerfile import read_image
from portlint.deployment.platforms.env_files import env_file
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.syntax import yaml
from portlint.deployment.syntax.words import known, split, substitute
from portlint.deployment.syntax.yaml import ABSENT, Node
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Mount, Place, Service, Variable

_BASE = re.compile(r"(?:docker-)?compose\.ya?ml")
_SERVICES = re.compile(r"^services: *(?:#.*)?$(?s:.*?)^ +(?:image|build):", re.MULTILINE)
_LONGEST_EXTENDS = 10


def compose_files(workspace: Workspace) -> list[str]:
    unnamed = (path for path in workspace.of_kind("yaml") if "templates" not in path.split("/"))
    texts = ((path, workspace.peek(path)) for path in unnamed)
    alike = [path for path, text in texts if _SERVICES.search(text) and "{{" not in text]
    return workspace.of_kind("compose") + alike


class Compose:
    def __init__(self, workspace: Workspace, paths: list[str]) -> None:
        self._workspace = workspace
        self._paths = list(paths)
        self._services = cache(self._read)
        self._settings = cache(self._settings_in)

    def workloads(self) -> Iterator[Workload]:
        """An override is judged as laid over its base, and the base is then no whole list."""
        for path in self._paths:  # `include` adds to them
            self._services(path)
        bases = {dirname(path): path for path in self._paths if _BASE.fullmatch(basename(path))}
        under = {
            path: base
            for path in self._paths
            if (base := bases.get(dirname(path), path)) != path and self._is_override(path, base)
        }
        for path in list(self._paths):
            overrides = [each for each in under if under[each] == path]
            is_sound = self._workspace.unreadable.keys().isdisjoint([under.get(path), *overrides])
            for name, node in self._services(path).items():
                if path in under:
                    node = yaml.merged(self._services(under[path]).get(name, ABSENT), node)
                is_added_to = any(_adds(self._services(each).get(name)) for each in overrides)
                yield self._workload(path, name, node, is_sound and not is_added_to)

    def _is_override(self, path: str, base: str) -> bool:
        """A file that can stand alone, and repeats most of the base's variables, does."""
        services = self._services(path)
        if "override" in basename(path) or not services:
            return True
        own, below = (
            {(name, key) for name in services for key in _environment(each.get(name, ABSENT))}
            for each in (services, self._services(base))
        )
        is_runnable = all(each.pairs.keys() & {"image", "build"} for each in services.values())
        return not is_runnable or 2 * len(own & below) < len(below)

    def _read(self, path: str) -> dict[str, Node]:
        with self._workspace.reporting(path):
            root = self._root(path)
            for item in root.get("include").items:
                for each in (item.get("path") if item.pairs else item).listed:
                    included = self._workspace.beside(path, each.text)
                    if included not in self._paths and self._workspace.exists(included):
                        self._paths.append(included)
            return {name: self._extended(root, name, 0) for name in root.get("services").pairs}
        return {}

    def _root(self, path: str) -> Node:
        root = next(iter(yaml.parse(self._workspace.open(path))), ABSENT)
        for node in (root, root.get("services")):
            if node.text or node.items:
                raise ParseError(node.site, "a compose file needs a mapping here")
        return root

    def _extended(self, root: Node, name: str, depth: int) -> Node:
        node = _normalised(root.get("services", name))
        extends = node.get("extends")
        if extends is ABSENT:
            return node
        if file := extends.get("file").text:
            path = self._workspace.beside(extends.site.file, file)
            root = self._root(path) if self._workspace.exists(path) else ABSENT
        parent = extends.text or extends.get("service").text
        if root.get("services", parent) is ABSENT:
            raise ParseError(extends.key, "the service that it extends was not found")
        if depth > _LONGEST_EXTENDS:
            raise ParseError(extends.key, f"`extends` goes on more than {_LONGEST_EXTENDS} times")
        return yaml.merged(self._extended(root, parent, depth + 1), node)._replace(key=node.key)

    def _settings_in(self, folder: str) -> Mapping[str, str | None]:
        """What interpolation finds in a `.env` that the repository holds."""
        variables = env_file(self._workspace, self._workspace.inside(folder, ".env"))
        return {each.name: each.value for each in variables or ()}

    def _text(self, node: Node) -> str:
        return substitute(node.text, {"PWD": ".", **self._settings(dirname(node.site.file))})

    def _path(self, node: Node) -> str:
        return self._workspace.beside(node.site.file, self._text(node))

    def _workload(self, path: str, name: str, node: Node, is_whole: bool) -> Workload:
        files = [
            env_file(self._workspace, self._path(each.get("path") if each.pairs else each))
            for each in node.get("env_file").listed
        ]
        variables = [each for file in files for each in file or ()]
        variables += self._variables(node.get("environment"))
        volumes = [self._volume(each) for each in node.get("volumes").items]
        mounts = [mount for _, mount in volumes]
        for each in node.get("tmpfs").listed:
            mounts.append(Mount(normpath(self._text(each).partition(":")[0]), each.site))
        workdir, read_only = node.get("working_dir"), node.get("read_only")
        service = Service(
            "compose",
            name,
            node.key,
            tuple(variables),
            lists_environment=is_whole and None not in files,
            workdir=Folder(self._text(workdir), workdir.key) if workdir.text else None,
            read_only=read_only.key if self._text(read_only).lower() in ("true", "yes") else None,
            mounts=None if "volumes_from" in node.pairs else tuple(mounts),
            is_dev=is_for_development(path) or is_for_development(name),
            image=node.get("image").text,
        )
        return Workload(
            service,
            images=tuple(filter(None, [self._text(node.get("image"))])),
            aliases=(node.get("container_name").text,),
            build=self._build(node.get("build")),
            entrypoint=self._command(node.get("entrypoint")),
            arguments=self._command(node.get("command")),
            bound=tuple(Place(source, mount.path) for source, mount in volumes if source),
        )

    def _variables(self, node: Node) -> Iterator[Variable]:
        for name, value in node.pairs.items():
            if value is not ABSENT and re.fullmatch(r"[\w.-]+", name):
                site = self._workspace.open(value.key.file).find(name, value.key)
                yield Variable(name, site, known(self._text(value)) or None)

    def _volume(self, node: Node) -> tuple[str | None, Mount]:
        """The path of the repository that it binds, if any, and the mount."""
        if node.pairs:
            source, target = (self._text(node.get(key)) for key in ("source", "target"))
            is_writable, written = not node.get("read_only").is_true, node.get("source").text
        else:
            parts = re.sub(r"^[A-Za-z]:(?=\\|/[^:]*:/)", "", self._text(node)).split(":")
            source, target, *options = parts if parts[1:] else ["", *parts]
            is_writable = "ro" not in ",".join(options).split(",")
            written = node.text.partition(f":{target}")[0] if f":{target}" in node.text else ""
        is_lasting = node.get("type").text != "tmpfs"
        bound = self._workspace.beside(node.site.file, source) if source[:1] == "." else None
        return bound, Mount(normpath(target), node.site, is_writable, is_lasting, written)

    def _command(self, node: Node) -> Command | None:
        if node is ABSENT:
            return None
        words = split(self._text(node)) if node.text else tuple(map(self._text, node.items))
        return Command(words, node.site)

    def _build(self, node: Node) -> Build | None:
        if node is ABSENT:
            return None
        place = node.get("context")
        context = self._path(place if place.text else node._replace(text="."))
        if re.match(r"\w+://|git@", place.text):
            return None
        named = self._text(node.get("dockerfile")) or "Dockerfile"
        dockerfile, image = self._workspace.inside(context, named), None
        if self._workspace.exists(dockerfile):
            given = {each.name: each.value for each in self._variables(node.get("args"))}
            image = read_image(self._workspace, dockerfile, self._text(node.get("target")), given)
        return Build(image, context, dockerfile)


def _environment(service: Node) -> Mapping[str, Node]:
    return service.get("environment").pairs


def _adds(service: Node | None) -> bool:
    return service is not None and bool(service.pairs.keys() & {"environment", "env_file"})


def _normalised(service: Node) -> Node:
    """With one spelling for each key, so that two services merge as Compose merges them."""
    pairs = dict(service.pairs)
    if "environment" in pairs:
        pairs["environment"] = _as_mapping(pairs["environment"])
    if build := pairs.get("build"):
        parts = {"context": build} if build.text else build.pairs
        parts = {**parts, "args": _as_mapping(build.get("args"))}
        pairs["build"] = build._replace(text="", pairs=parts)
    if files := pairs.get("env_file"):
        pairs["env_file"] = files._replace(text="", pairs={}, items=files.listed)
    for key in pairs.keys() & {"command", "entrypoint"}:
        pairs[key] = pairs[key]._replace(tag=pairs[key].tag or "!override")
    return service._replace(pairs=pairs)


def _as_mapping(node: Node) -> Node:
    pairs = dict(node.pairs)
    for item in node.items:
        name, _, value = item.text.partition("=")
        pairs[name.strip()] = item._replace(text=value, key=item.site)
    return node._replace(items=(), pairs=pairs)
