"""Reads a Dockerfile into its stages: what each sets, copies, runs and starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, join, normpath
from types import MappingProxyType
from typing import NamedTuple

from portlint.deployment.document import Document, ParseError
from portlint.deployment.image.tables import base_named
from portlint.deployment.syntax.dockerfile import Dockerfile, Instruction, Word, json_list
from portlint.deployment.syntax.words import known, referred_to, substitute
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Given, Mount, Variable
from portlint.model.records import Site

_WITHOUT_EFFECT = ("LABEL", "MAINTAINER", "SHELL", "STOPSIGNAL")
# Docker takes `['a']` or `["a",]` for plain text, which is never what was meant.
_BROKEN_LIST = re.compile(r"""\[(?:["']|\s+["'][^"']*["']\s*[,\]]).*(?<=\])""")
_BUNDLES = re.compile(
    r"\b(?:npm|pnpm|yarn|bun|npx|turbo|next|vite|react-scripts|gatsby)\b[^&|;]* build\b(?!-)"
)
_ASSIGNED = re.compile(r"\b[A-Z]\w+(?==)")

_Arguments = Mapping[str, str | None]
_NONE: _Arguments = MappingProxyType({})


class Copy(NamedTuple):
    source: str
    """In the build context."""
    target: str | None
    """Where it lies in the image. None if only an earlier stage has it."""


class Layer(NamedTuple):
    """A `RUN`, `COPY`, `ADD` or `WORKDIR`, with the state of the stage that it met."""

    instruction: Instruction
    folder: str
    user: Given | None
    values: _Arguments
    flags: Mapping[str, str]
    paths: Sequence[str] = ()
    """The sources, and last the absolute target."""
    origin: "Stage | None" = None
    """The earlier stage that it copies from."""


class Stage(NamedTuple):
    site: Site
    base: str = ""
    """The outside image that it descends from."""
    variables: tuple[Variable, ...] = ()
    workdir: Folder | None = None
    copies: tuple[Copy, ...] = ()
    volumes: tuple[Mount, ...] = ()
    entrypoint: Command | None = None
    command: Command | None = None
    healthcheck: Command | None = None
    heredocs: Mapping[str, Document] = {}
    """The files whose text stands in the Dockerfile, by their paths in the image."""
    arguments: _Arguments = _NONE
    """The build arguments that this stage, or one that it is built on, declares."""
    triggers: tuple[Instruction, ...] = ()
    valued: frozenset[str] = frozenset()
    """The arguments and variables that may have a value so far."""
    build_step: Site | None = None
    """The line that bundles JavaScript, here or in a stage that this one copies from."""
    built_with: frozenset[str] = frozenset()
    """Those that were `valued` at that line."""
    user: Given | None = None
    ports: tuple[Given, ...] = ()
    layers: tuple[Layer, ...] = ()


def read_stage(
    workspace: Workspace, source: str | Document, target: str = "", arguments: _Arguments = _NONE
) -> Stage | None:
    """The stage called `target`, or else the last, of the Dockerfile with this path or text."""
    with workspace.reporting(source if isinstance(source, str) else source.path):
        document = workspace.open(source) if isinstance(source, str) else source
        dockerfile = Dockerfile(document)
        build = _Build(dockerfile, arguments)
        for instruction in dockerfile.instructions():
            with workspace.reporting(document.path):
                build.run(instruction)
        if not build.stages:
            raise ParseError(document.top, "it has no FROM instruction")
        return build.stage(target) or build.stages[-1]
    return None


class _Build:
    def __init__(self, dockerfile: Dockerfile, given: _Arguments) -> None:
        self._dockerfile = dockerfile
        self._given = given
        self._global: _Arguments = {}
        """The arguments above the first FROM. A stage sees one only by declaring it again."""
        self._names: dict[str, int] = {}
        self.stages: list[Stage] = []

    def stage(self, name: str) -> Stage | None:
        index = self._names.get(name.lower())
        return None if index is None else self.stages[index]

    def run(self, instruction: Instruction) -> None:
        if None in instruction.heredocs.values():
            raise ParseError(instruction.site, "a heredoc has no closing line")
        if instruction.keyword == "FROM" and instruction.words:
            self._start(instruction)
        elif self.stages:
            self.stages[-1] = self._apply(instruction, self.stages[-1])
        elif instruction.keyword == "ARG":
            self._global = self._declared(instruction, self._global)
        else:
            raise ParseError(instruction.site, "only ARG may stand above the first FROM")

    def _start(self, instruction: Instruction) -> None:
        written, *alias = (each.text for each in instruction.words)
        base = substitute(self._dockerfile.unquoted(written), self._global)
        parent = self.stage(base) or _from_outside(base, instruction.site)
        for name in (*alias[1:2], str(len(self.stages))):
            self._names[name.lower()] = len(self.stages)
        self.stages.append(parent._replace(site=instruction.site, triggers=()))
        for trigger in parent.triggers:
            self.run(trigger._replace(is_trigger=False))

    def _apply(self, instruction: Instruction, image: Stage) -> Stage:
        site = instruction.site
        if instruction.keyword in ("RUN", "COPY", "ADD", "WORKDIR") and not instruction.is_trigger:
            image = image._replace(layers=(*image.layers, self._layer(instruction, image)))
        match instruction.keyword:
            case _ if instruction.is_trigger:
                return image._replace(triggers=(*image.triggers, instruction))
            case "ARG":
                arguments = self._declared(instruction, image.arguments)
                names = {each.text.partition("=")[0] for each in instruction.words}
                if self._given is not _NONE:  # Otherwise the command line may give any of them.
                    names = {name for name in names if name in self._given or arguments.get(name)}
                return image._replace(arguments=arguments, valued=image.valued | names)
            case "ENV":
                variables = tuple(self._variables(instruction))
                is_passed_on = not image.valued.isdisjoint(referred_to(instruction.text))
                valued = image.valued | {v.name for v in variables if v.value or is_passed_on}
                return image._replace(variables=(*image.variables, *variables), valued=valued)
            case "RUN":
                if _BUNDLES.search(instruction.text):
                    given = image.built_with | image.valued | {*_ASSIGNED.findall(instruction.text)}
                    image = image._replace(build_step=site, built_with=given)
                seen = (each._replace(may_serve_others=True) for each in image.variables)
                return image._replace(variables=tuple(seen))
            case "WORKDIR":
                path = self._absolute(self._expand(instruction.text))
                return image._replace(workdir=Folder(path, site))
            case "COPY" | "ADD":
                return self._copy(instruction, image)
            case "USER":
                return image._replace(user=Given(self._expand(instruction.text), site))
            case "EXPOSE":
                ports = (self._expand(each.text).partition("/")[0] for each in instruction.words)
                return image._replace(ports=(*image.ports, *(Given(each, site) for each in ports)))
            case "VOLUME":
                paths = map(self._absolute, self._paths(instruction))
                mounts = (Mount(path, site, is_lasting=True) for path in paths)
                return image._replace(volumes=(*image.volumes, *mounts))
            case "CMD":
                return image._replace(command=_command(instruction.text, site))
            case "ENTRYPOINT":  # It also clears the CMD of an earlier stage.
                is_own = image.command and image.command.site > image.site
                command = image.command if is_own else None
                return image._replace(entrypoint=_command(instruction.text, site), command=command)
            case "HEALTHCHECK":  # `CMD …`, or `NONE`
                test = instruction.text.split(maxsplit=1)[1:]
                return image._replace(healthcheck=_command(test[0], site) if test else None)
            case keyword if keyword in _WITHOUT_EFFECT:
                return image
        raise ParseError(site, "this is no Dockerfile instruction that portlint knows")

    def _layer(self, instruction: Instruction, image: Stage) -> Layer:
        flags = {k: self._expand(v) for k, _, v in (f.partition("=") for f in instruction.flags)}
        values = {**image.arguments, **{each.name: each.value for each in image.variables}}
        layer = Layer(instruction, self._absolute("."), image.user, values, flags)
        if instruction.keyword == "RUN":
            return layer
        is_one_path = instruction.keyword == "WORKDIR"
        paths = [self._expand(instruction.text)] if is_one_path else self._paths(instruction)
        *sources, target = paths or [""]
        target = self._absolute(target) + ("/" if target.endswith(("/", ".")) else "")
        return layer._replace(paths=(*sources, target), origin=self.stage(flags.get("--from", "*")))

    def _declared(self, instruction: Instruction, earlier: _Arguments) -> _Arguments:
        arguments = dict(earlier)
        for name, equals, default in (each.text.partition("=") for each in instruction.words):
            if name in self._given:
                arguments[name] = self._given[name]
            elif equals:  # An empty default is there to be replaced on the command line.
                arguments[name] = known(self._expand(default, arguments)) or None
            elif name in self._global:
                arguments[name] = self._global[name]
        return arguments

    def _variables(self, instruction: Instruction) -> Iterator[Variable]:
        words = instruction.words
        if words[1:] and "=" not in words[0].text:  # `ENV NAME value` takes the rest of the line.
            value = instruction.text.removeprefix(words[0].text).strip()
            words = [Word(f"{words[0].text}={value}", words[0].start)]
        for word in words:
            written, equals, value = word.text.partition("=")
            if not equals:
                raise ParseError(instruction.site, "ENV takes only `NAME=value` pairs")
            site = self._dockerfile.document.site(word.start, word.start + len(written))
            if name := known(self._expand(written)):
                yield Variable(name, site, known(self._expand(value)), "image")

    def _copy(self, instruction: Instruction, image: Stage) -> Stage:
        *sources, target = self._paths(instruction) or [""]
        flags = dict(each.partition("=")[::2] for each in instruction.flags)
        copies, heredocs = set(image.copies), dict(image.heredocs)
        if "--from" in flags:
            if earlier := self.stage(self._expand(flags["--from"])):
                place = self._absolute(target)
                copies |= {Copy(s, _moved(t, sources, place)) for s, t in earlier.copies}
                image = image._replace(
                    build_step=image.build_step or earlier.build_step,
                    built_with=image.built_with | earlier.built_with,
                )
            return image._replace(copies=tuple(copies))
        for source, text in instruction.heredocs.items():
            name = self._expand(source).lstrip("<- ") if target.endswith(("/", ".")) else ""
            heredocs |= {self._absolute(join(target, name)): text} if text else {}
        for source in sources:
            if not source.startswith("<<") and "://" not in source:
                is_file = "." in basename(source).strip(".")
                into = target.endswith(("/", ".")) and is_file
                place = join(target, basename(source)) if into else target
                copies.add(Copy(normpath(source.lstrip("/") or "."), self._absolute(place)))
        return image._replace(copies=tuple(copies), heredocs=heredocs)

    def _paths(self, instruction: Instruction) -> list[str]:
        listed = _listed(instruction.text, instruction.site)
        return list(map(self._expand, listed or (each.text for each in instruction.words)))

    def _absolute(self, path: str) -> str:
        workdir = self.stages[-1].workdir
        return normpath(join(workdir.path if workdir else "/", path) if path[:1] != "*" else path)

    def _expand(self, word: str, arguments: _Arguments | None = None) -> str:
        values = dict(self.stages[-1].arguments if arguments is None else arguments)
        values |= {each.name: each.value for image in self.stages[-1:] for each in image.variables}
        return substitute(self._dockerfile.unquoted(word), values)


def _from_outside(image: str, site: Site) -> Stage:
    if not (base := base_named(image)):
        return Stage(site, image)
    user = None if base.user == "root" else Given(base.user, site)
    return Stage(site, image, workdir=Folder(base.workdir, site), user=user)


def _moved(path: str | None, sources: list[str], target: str) -> str | None:
    """Where a path of an earlier stage lies after `COPY --from`."""
    for source in (normpath(join("/", each)) for each in sources):
        if path and f"{path}/".startswith(f"{source.rstrip('/')}/"):
            return normpath(f"{target}/{path.removeprefix(source)}").replace("//", "/")
    return None


def _command(text: str, site: Site) -> Command:
    words = _listed(text, site)
    return Command(("sh", "-c", text) if words is None else tuple(words), site)


def _listed(text: str, site: Site) -> list[str] | None:
    words = json_list(text)
    if words is None and _BROKEN_LIST.fullmatch(text):
        raise ParseError(site, "the list form must be JSON, with double quotes around each item")
    return words
