"""Dockerfiles: what the image that one builds sets, holds and starts."""

import json
import re
from collections.abc import Iterator, Mapping
from posixpath import basename, join, normpath
from typing import NamedTuple

from tree_sitter import Node

from portlint.deployment.document import Document, ParseError
from portlint.deployment.syntax.trees import Tree, text
from portlint.deployment.syntax.words import known, split, substitute
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Mount, Variable
from portlint.model.records import Site

_CONTINUATION = re.compile(r"\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*")
_READ = ("FROM", "ARG", "ENV", "WORKDIR", "COPY", "ADD", "VOLUME", "CMD", "ENTRYPOINT")
_NOT_READ = ("RUN", "LABEL", "EXPOSE", "USER", "HEALTHCHECK", "SHELL", "STOPSIGNAL", "ONBUILD")


class Copy(NamedTuple):
    source: str
    """In the build context."""
    target: str | None
    """Where it lies in the image. None if only an earlier stage has it."""


class Image(NamedTuple):
    site: Site
    base: str = ""
    """The outside image that it descends from."""
    variables: tuple[Variable, ...] = ()
    workdir: Folder | None = None
    copies: tuple[Copy, ...] = ()
    volumes: tuple[Mount, ...] = ()
    entrypoint: Command | None = None
    command: Command | None = None


def read_image(
    workspace: Workspace, path: str, target: str = "", arguments: Mapping[str, str | None] = {}
) -> Image | None:
    """The stage called `target`, or else the last."""
    with workspace.reporting(path):
        document = workspace.open(path)
        if re.match(r"(?:#.*\n)*?#\s*escape\s*=\s*`", document.text):
            raise ParseError(document.top, "the backtick as an escape character is not supported")
        # Blanks of the same length, since the grammar stumbles on some comments in a continuation.
        joined = _CONTINUATION.sub(lambda match: " " * len(match[0]), document.text)
        tree = Tree("containerfile", Document(path, joined))
        build = _Build(document, tree, arguments)
        _report_faults(workspace, document, tree)
        if not build.stages:
            raise ParseError(document.top, "it has no FROM instruction")
        return build.named.get(target.lower(), build.stages[-1])
    return None


def _report_faults(workspace: Workspace, document: Document, tree: Tree) -> None:
    """The grammar is stricter than Docker, so it is not heard on lines that are not read."""
    text = tree.document.text
    for fault in tree.faults():
        start = tree.document.offsets(tree.site(fault))[0]
        keyword = [*text[text.rfind("\n", 0, start) + 1 :].upper().split(maxsplit=1), ""][0]
        if keyword not in _NOT_READ:
            what = keyword if keyword in _READ else "Dockerfile"
            workspace.report(document.site(start, start), f"not a valid {what} instruction")


class _Build:
    def __init__(self, document: Document, tree: Tree, given: Mapping[str, str | None]) -> None:
        self._document = document
        self._tree = tree
        self._given = given
        self._arguments: dict[str, str | None] = {}
        self._names: dict[str, int] = {}
        self.stages: list[Image] = []
        for node in tree.root.named_children:
            keyword = node.type.removesuffix("_instruction")
            if keyword == "arg":
                for name, _, value in self._pairs(node, "default"):
                    self._arguments[name] = given.get(name, value or self._arguments.get(name))
            elif keyword == "from":
                self._start(node)
            elif self.stages:
                self.stages[-1] = self._apply(keyword, node, self.stages[-1])

    @property
    def named(self) -> dict[str, Image]:
        return {name: self.stages[index] for name, index in self._names.items()}

    def _start(self, node: Node) -> None:
        spec = next((each for each in node.children if each.type == "image_spec"), None)
        base, site = substitute(text(spec), self._arguments), self._site(node)
        self.stages.append(self.named.get(base.lower(), Image(site, base))._replace(site=site))
        for name in (text(node.child_by_field_name("as")).lower(), str(len(self.stages) - 1)):
            if name:
                self._names[name] = len(self.stages) - 1

    def _apply(self, keyword: str, node: Node, image: Image) -> Image:
        site = self._site(node)
        match keyword:
            case "env":
                pairs = self._pairs(node, "value")
                added = (Variable(name, at, value, "image") for name, at, value in pairs)
                return image._replace(variables=(*image.variables, *added))
            case "run":
                seen = (each._replace(may_serve_others=True) for each in image.variables)
                return image._replace(variables=tuple(seen))
            case "workdir":
                path = self._absolute(" ".join(self._paths(node)))
                return image._replace(workdir=Folder(path, site))
            case "copy" | "add":
                return image._replace(copies=tuple({*image.copies, *self._copies(node)}))
            case "volume":
                paths = map(self._absolute, self._paths(node))
                mounts = (Mount(path, site, is_lasting=True) for path in paths)
                return image._replace(volumes=(*image.volumes, *mounts))
            case "cmd":
                return image._replace(command=_command(node, site))
            case "entrypoint":  # It also clears the CMD of an earlier stage.
                is_own = image.command and image.command.site > image.site
                command = image.command if is_own else None
                return image._replace(entrypoint=_command(node, site), command=command)
        return image

    def _copies(self, node: Node) -> Iterator[Copy]:
        *sources, target = self._paths(node) or [""]
        options = (text(each) for each in node.children if each.type == "param")
        if stage := next((o.partition("=")[2] for o in options if o.startswith("--from=")), None):
            earlier = self.named.get(self._expand(stage).lower())
            for copy in earlier.copies if earlier else ():
                yield Copy(copy.source, _moved(copy.target, sources, self._absolute(target)))
            return
        for source in sources:
            if not source.startswith("<<") and "://" not in source:
                is_file = "." in basename(source).strip(".")
                into = target.endswith(("/", ".")) and is_file
                place = join(target, basename(source)) if into else target
                yield Copy(normpath(source.lstrip("/") or "."), self._absolute(place))

    def _pairs(self, node: Node, field: str) -> Iterator[tuple[str, Site, str | None]]:
        for pair in node.named_children:
            if name := pair.child_by_field_name("name"):
                value = self._expand(" ".join(split(text(pair.child_by_field_name(field)))))
                yield text(name), self._site(name), known(value)

    def _paths(self, node: Node) -> list[str]:
        parts = [each for each in node.named_children if each.type in ("path", "json_string_array")]
        written = " ".join(map(text, parts))
        return [self._expand(word) for word in _json_list(written) or split(written)]

    def _absolute(self, path: str) -> str:
        workdir = self.stages[-1].workdir
        return normpath(join(workdir.path if workdir else "/", path) if path[:1] != "*" else path)

    def _expand(self, word: str) -> str:
        variables = self.stages[-1].variables if self.stages else ()
        return substitute(word, self._arguments | {each.name: each.value for each in variables})

    def _site(self, node: Node) -> Site:
        return self._document.site(*self._tree.document.offsets(self._tree.site(node)))


def _moved(path: str | None, sources: list[str], target: str) -> str | None:
    """Where a path of an earlier stage lies after `COPY --from`."""
    for source in (normpath(join("/", each)) for each in sources):
        if path and f"{path}/".startswith(f"{source.rstrip('/')}/"):
            return normpath(f"{target}/{path.removeprefix(source)}").replace("//", "/")
    return None


def _command(node: Node, site: Site) -> Command:
    written = [*text(node).split(maxsplit=1), "", ""][1].strip()
    words = _json_list(written)
    return Command(("sh", "-c", written) if words is None else tuple(words), site)


def _json_list(written: str) -> list[str] | None:
    try:
        value = json.loads(written)
    except ValueError:
        return None
    return value if isinstance(value, list) and all(isinstance(w, str) for w in value) else None
