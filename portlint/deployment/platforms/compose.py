"""What a compose service sets, mounts, builds and runs."""

import re
from collections.abc import Iterator
from posixpath import join, normpath

from portlint.deployment.document import Excerpt
from portlint.deployment.image.stages import read_stage
from portlint.deployment.names import is_for_development
from portlint.deployment.platforms.compose_files import ComposeFiles, Merged
from portlint.deployment.platforms.env_files import env_file
from portlint.deployment.platforms.workload import Build, Workload
from portlint.deployment.syntax.words import known, referred_to, split
from portlint.deployment.syntax.yaml import ABSENT, Node
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Given, Mount, Place, Service, Variable

_FILE_FOLDERS = {"secrets": "/run/secrets", "configs": "/"}
_EMPTY_IF_UNSET = re.compile(r"\$\w+|\$\{\w+(?::?-)?\}")


class Compose:
    def __init__(self, workspace: Workspace, paths: list[str]) -> None:
        self._workspace = workspace
        self._files = ComposeFiles(workspace, paths)
        self._text = self._files.text
        self.passed_through = set(self._files.secret_variables())
        """The variables that it takes from the developer's machine by name, with no `$`."""

    def workloads(self) -> Iterator[Workload]:
        return map(self._workload, self._files.services())

    def _workload(self, merged: Merged) -> Workload:
        node = merged.node
        files = [
            env_file(self._workspace, self._files.path(each.get("path") if each.pairs else each))
            for each in node.get("env_file").listed
        ]
        variables = [each for file in files for each in file or ()]
        variables += [*self._variables(node.get("environment")), *_of_models(node.get("models"))]
        needed = (merged.siblings.get(name, ABSENT) for name in node.get("depends_on").pairs)
        has_provider = any("provider" in each.pairs for each in needed)  # It sets variables too.
        mounts = {mount.path: (source, mount) for source, mount in self._mounts(node)}.values()
        workdir, read_only, user = map(node.get, ("working_dir", "read_only", "user"))
        service = Service(
            "compose",
            merged.name,
            node.key,
            tuple(variables),
            lists_environment=merged.is_whole and None not in files and not has_provider,
            workdir=Folder(self._text(workdir), workdir.key) if workdir.text else None,
            read_only=read_only.key if self._is_true(read_only) else None,
            mounts=None if "volumes_from" in node.pairs else tuple(mount for _, mount in mounts),
            is_dev=is_for_development(merged.file) or is_for_development(merged.name),
            image=node.get("image").text,
            user=Given(self._text(user), user.key) if user.text else None,
            ports=tuple(map(self._port, (*node.get("ports").items, *node.get("expose").items))),
            shares_network=self._text(node.get("network_mode")) not in ("", "bridge", "default"),
        )
        hooks = (hook for key in ("post_start", "pre_stop") for hook in node.get(key).items)
        return Workload(
            service,
            images=tuple(filter(None, [self._text(node.get("image"))])),
            aliases=(node.get("container_name").text,),
            build=self._build(node.get("build")),
            entrypoint=self._command(node.get("entrypoint")),
            arguments=self._command(node.get("command")),
            bound=tuple(Place(source, mount.path) for source, mount in mounts if source),
            hooks=tuple(filter(None, (self._command(each.get("command")) for each in hooks))),
            healthchecks=self._healthchecks(node.get("healthcheck")),
        )

    def _port(self, node: Node) -> Given:
        text = self._text(node.get("target") if node.pairs else node)
        return Given(text.rpartition(":")[2].partition("/")[0], node.site)

    def _is_true(self, node: Node) -> bool:
        return node._replace(text=self._text(node)).is_true

    def _variables(self, node: Node) -> Iterator[Variable]:
        for name, value in node.pairs.items():
            if value is not ABSENT and value.tag != "!reset" and re.fullmatch(r"[\w.-]+", name):
                self.passed_through |= set() if value.text else {name}
                site = self._workspace.open(value.key.file).find(name, value.key)
                text = self._text(value)
                is_empty = text in ("", "*") and _EMPTY_IF_UNSET.fullmatch(value.text) is not None
                yield Variable(
                    name,
                    site,
                    known(text) or None,
                    comes_from=referred_to(value.text) if value.text else (name,),
                    may_be_empty=is_empty,
                )

    def _mounts(self, service: Node) -> Iterator[tuple[str | None, Mount]]:
        """Each with the path of the repository that it binds, if any."""
        yield from map(self._volume, service.get("volumes").items)
        for each in service.get("tmpfs").listed:
            path, _, options = self._text(each).partition(":")
            yield None, Mount(normpath(path), each.site, "ro" not in options.split(","))
        for key, folder in _FILE_FOLDERS.items():
            for each in service.get(key).items:
                name = next(filter(None, map(self._text, _names_of_file(each))), "")
                yield None, Mount(normpath(join(folder, name)), each.site, is_writable=False)

    def _volume(self, node: Node) -> tuple[str | None, Mount]:
        if node.pairs:
            source, target = (self._text(node.get(key)) for key in ("source", "target"))
            is_writable, written = not self._is_true(node.get("read_only")), node.get("source").text
        else:
            parts = re.sub(r"^[A-Za-z]:(?=\\|/[^:]*:/)", "", self._text(node)).split(":")
            source, target, *options = parts if parts[1:] else ["", *parts]
            is_writable = "ro" not in ",".join(options).split(",")
            written = node.text.partition(f":{target}")[0] if f":{target}" in node.text else ""
        is_lasting = node.get("type").text != "tmpfs"
        bound = self._files.path(node, source) if source[:1] == "." else None
        return bound, Mount(normpath(target), node.site, is_writable, is_lasting, written)

    def _command(self, node: Node) -> Command | None:
        if node is ABSENT:
            return None
        words = split(self._text(node)) if node.text else tuple(map(self._text, node.items))
        return Command(words, node.site)

    def _healthchecks(self, node: Node) -> tuple[Command, ...] | None:
        test = node.get("test")
        listed = [self._text(each) for each in test.listed]
        kind, *words = ["CMD-SHELL", *listed] if test.text or not listed else listed
        if kind == "NONE" or self._is_true(node.get("disable")):
            return ()
        shell = ("sh", "-c") if kind == "CMD-SHELL" else ()
        return (Command((*shell, *words), test.site),) if words else None

    def _build(self, node: Node) -> Build | None:
        place, inline = node.get("context"), node.get("dockerfile_inline")
        if node is ABSENT or re.match(r"\w+://|git@", place.text):
            return None
        context = self._files.path(place if place.text else node._replace(text="."))
        target = self._text(node.get("target"))
        given = {each.name: each.value for each in self._variables(node.get("args"))}
        if inline.text:
            excerpt = self._inline(inline)
            return Build(read_stage(self._workspace, excerpt, target, given), context, excerpt.path)
        path = self._workspace.inside(context, self._text(node.get("dockerfile")) or "Dockerfile")
        is_there = self._workspace.exists(path)
        image = read_stage(self._workspace, path, target, given) if is_there else None
        return Build(image, context, path)

    def _inline(self, node: Node) -> Excerpt:
        text = "\n".join(self._text(node, line) for line in node.text.split("\n"))
        is_block = node.site.end_line > node.site.line  # Its text starts below the `|`.
        place = node.site._replace(line=node.site.line + 1, column=1) if is_block else node.site
        return Excerpt(self._workspace.open(node.site.file), text, place)


def _names_of_file(node: Node) -> tuple[Node, ...]:
    """A secret or a config lies at its target, or else under its own name."""
    return node.get("target"), node.get("source"), node


def _of_models(models: Node) -> Iterator[Variable]:
    """Compose tells a service where each of its models is, and what it is called."""
    for name, model in models.pairs.items():
        for key, suffix in (("endpoint_var", "URL"), ("model_var", "MODEL")):
            usual = f"{name.upper().replace('-', '_')}_{suffix}"
            yield Variable(model.get(key).text or usual, model.key, origin="script")
