"""Follows one service's start command, and gathers what happens before the code takes over."""

import re
from collections.abc import Callable, Iterable, Sequence
from posixpath import basename, dirname, join, normpath

from portlint.contract import GRAMMARS
from portlint.deployment.document import Document
from portlint.deployment.entries import closest
from portlint.deployment.manifests import Manifests
from portlint.deployment.startup import programs
from portlint.deployment.startup.programs import Effect
from portlint.deployment.startup.servers import SERVERS, Configuration
from portlint.deployment.startup.shell import Event, Export, Read, Redirect, Script
from portlint.deployment.syntax.trees import Tree
from portlint.deployment.syntax.words import alternatives, known, substitute
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Service, Variable, is_within
from portlint.model.records import Finding, Site, Step

RULE = "deploy.undeclared"

_SHELLS = {"sh", "bash", "ash", "dash", "zsh", "su", "runuser"}
_SHEBANG = re.compile(r"#!.*\b(?:ba|a|da|z)?sh\b")
_PACKAGE_MANAGERS = {"npm", "yarn", "pnpm", "bun", "run-s", "run-p", "npm-run-all"}
_DEVICE = re.compile(r"/(?:dev|proc|sys)/|/dev$")
_MOST_COMMANDS = 5000


class Follower:
    def __init__(
        self,
        workspace: Workspace,
        service: Service,
        places: Sequence[tuple[str, str]],
        is_in_code: Callable[[str], bool],
    ) -> None:
        """`places` pairs the repository's files and folders with where the service has them."""
        self._workspace = workspace
        self._service = service
        self._places = sorted(places, key=lambda each: -len(each[1]))
        self._is_in_code = is_in_code
        self._variables = list(service.variables)
        self._findings: list[Finding] = []
        self._entries: list[str] = []
        self._folders = ["."]
        """What `cd` has made of the working directory, for each script that is running."""
        self._seen: set[object] = set()
        self._is_followed = self._is_closed = True

    def follow(self, commands: Iterable[Command]) -> Service:
        for command in commands:
            self._run(command, {})
        for each in self._variables:
            if each.name.endswith(("_MODULE", "_APP")) and each.value:
                self._entries += self._workspace.entries.in_command(("python", "-m", each.value))
        is_whole = self._service.lists_environment and self._is_followed and self._is_closed
        return self._service._replace(
            variables=tuple(self._variables),
            lists_environment=is_whole,
            entries=tuple(dict.fromkeys(self._entries)),
            startup=tuple(dict.fromkeys(self._findings)),
            is_followed=self._is_followed,
        )

    def _run(self, command: Command, shell: dict[str, str]) -> None:
        if not command.words or not self._is_new(command):
            return
        values = {each.name: each.value for each in self._variables}
        words = [substitute(word, values) for word in command.words]
        name, arguments = basename(words[0]), words[1:]
        if " " in command.words[0].strip() or name == "eval":
            self._is_closed &= name != "eval"
            self._inline(" ".join(command.words[name == "eval" :]), command.site)
        elif name in ("cd", "pushd", "popd"):
            self._move(name, [*command.words[1:], "."][0])
        elif name in (".", "source"):
            self._is_closed &= bool(arguments) and self._script(arguments[0], [], shell)
        elif name in _SHELLS:
            self._shell(command, arguments)
        elif name in _PACKAGE_MANAGERS and arguments[:1] != ["exec"]:
            self._package_script(command, arguments)
        elif re.fullmatch(r"python[\d.]*", name) and "-m" in arguments[:-1]:
            self._entries += self._workspace.entries.in_command(words)
            self._program(command._replace(words=command.words[words.index("-m") + 1 :]))
        elif wrapped := programs.unwrap(command.words):
            self._program(command)
            self._is_closed &= not wrapped.supplies
            for variable, _, value in (each.partition("=") for each in wrapped.assignments):
                self._handle(Export(variable, command.site, value), shell)
            self._run(command._replace(words=wrapped.words), shell)
        elif not self._script(words[0], arguments, {}):
            self._is_closed &= not any(each.startswith("--env-file") for each in arguments)
            self._entries += self._workspace.entries.in_command(words)
            self._program(command)

    def _is_new(self, command: Command) -> bool:
        """Scripts may run each other in a circle."""
        key = command if command.words[0] not in ("pushd", "popd") else object()
        is_new = key not in self._seen and len(self._seen) < _MOST_COMMANDS
        self._seen.add(key)
        return is_new

    def _move(self, verb: str, folder: str) -> None:
        if verb == "popd":
            del self._folders[max(1, len(self._folders) - 1) :]
            return
        if verb == "pushd":
            self._folders.append(self._folders[-1])
        self._folders[-1] = self._placed(folder)

    def _placed(self, path: str) -> str:
        return normpath(path if path[:1] in "*$~<" else join(self._folders[-1], path))

    def _shell(self, command: Command, arguments: list[str]) -> None:
        flag = next((i for i, w in enumerate(arguments[:-1]) if re.fullmatch(r"-[a-z]*c", w)), None)
        if flag is not None:
            self._inline(command.words[flag + 2], command.site)
        elif operands := [each for each in arguments if not each.startswith("-")]:
            self._script(operands[0], operands[1:], {})

    def _package_script(self, command: Command, arguments: list[str]) -> None:
        names = [each for each in arguments if not each.startswith("-") and each != "run"]
        scripts = Manifests(self._workspace.layout.read).scripts
        # A package.json that is deeper in the project has scripts of its own.
        if not self._service.holds("package.json"):
            return
        for name in names if "run-" in command.words[0] else names[:1]:
            for key in filter(scripts.__contains__, (f"pre{name}", name)):
                with self._workspace.reporting("package.json"):
                    document = self._workspace.open("package.json")
                    line = re.search(rf'"{re.escape(key)}"\s*:\s*".*', document.text)
                    self._inline(
                        scripts[key], document.site(*line.span()) if line else document.top
                    )
        if names and names[0] not in scripts:
            self._run(command._replace(words=tuple(names)), {})

    def _inline(self, script: str, site: Site) -> None:
        """A script that is one word of a line. What it does is reported on that line."""
        document, shell = self._workspace.open(site.file), dict[str, str]()
        self._folders.append(self._folders[-1])
        for event in Script(Tree("bash", Document(site.file, script)), shell).events():
            is_named = isinstance(event, Read | Export)
            place = (
                document.find(event[0], site) if is_named and isinstance(event[0], str) else site
            )
            self._handle(event._replace(site=place), shell)
        self._move("popd", "")

    def _script(self, word: str, arguments: Sequence[str], shell: dict[str, str]) -> bool:
        """Whether the word names a shell script of the repository, which is then read."""
        path = self._locate(word)
        is_script = word.endswith((".sh", ".bash"))
        if not path or not (is_script or _SHEBANG.match(self._workspace.peek(path))):
            self._is_followed &= not is_script
            return False
        if arguments and self._service.platform != "image":  # An image may be given others.
            shell["1"] = arguments[0]
        with self._workspace.reporting(path):
            tree = Tree("bash", self._workspace.open(path))
            for fault in tree.faults():
                line = tree.site(fault).line
                self._workspace.report(Site(path, line, 1, line, 1), "not valid shell syntax")
            self._folders.append(self._folders[-1])
            for event in Script(tree, shell).events():
                self._handle(event, shell)
            self._move("popd", "")
        self._is_followed &= path not in self._workspace.unreadable
        return True

    def _locate(self, word: str) -> str | None:
        """The repository's file for a path of the service's."""
        workspace, workdir = self._workspace, self._service.workdir
        path = normpath(join(workdir.path if workdir else "/", self._placed(word)))
        for source, target in self._places:
            is_on_path = "/" not in word and basename(target) == word and "bin" in dirname(target)
            if is_on_path or is_within(path, target):
                inner = "" if is_on_path else path.removeprefix(target).lstrip("/")
                found = workspace.inside(source, inner)
                if found in (*workspace.named(basename(found)), *workspace.layout.sources):
                    return found
        if "/" not in word and "." not in word:
            return None
        alike = [*workspace.named(basename(word)), *workspace.entries.file(word)]
        found_alike = closest(word, alike) or closest(f"*/{word}", alike)
        return found_alike[0] if len(found_alike) == 1 else None

    def _program(self, command: Command) -> None:
        configuration = Configuration()
        if server := SERVERS.get(basename(command.words[0])):
            values = {each.name: each.value for each in self._variables}
            named = server.files([substitute(word, values) for word in command.words[1:]])
            path = next(filter(None, map(self._locate, named or server.usual_files)), None)
            if path:
                self._entries += [path] if path in self._workspace.layout.sources else []
                with self._workspace.reporting(path):
                    configuration = server.read(self._workspace.open(path))
            if named and (not path or path in self._workspace.unreadable):
                # What it writes by default may be set in the file, so nothing can be said.
                self._is_followed = False
                return
        for effect in programs.effects(command, configuration.settings, self._is_in_code):
            self._record(effect)
        for event in configuration.events:
            self._handle(event, {})

    def _handle(self, event: Event, shell: dict[str, str]) -> None:
        match event:
            case Command():
                self._run(event, shell)
            case Redirect(path, site):
                self._record(Effect("writes", path, site))
            case Read("*"):
                self._is_followed = False
            case Export("*"):
                self._is_closed = False
            case Export(name, site, value):
                values = {each.name: each.value for each in self._variables}
                self._variables.append(
                    Variable(name, site, known(substitute(value, values)), "script")
                )
            case Read(name, site, required, has_default):
                if not any(
                    v.name == name and v.origin == "script" and v.site.file != site.file
                    for v in self._variables
                ):
                    default = "*" if has_default else None
                    self._findings.append(Finding(site, "env", RULE, name, (), required, default))

    def _record(self, effect: Effect) -> None:
        grammar = GRAMMARS[effect.kind]
        written = self._placed(effect.value) if effect.kind == "writes" else effect.value
        trace = (Step(effect.site, effect.note),) if effect.note else ()
        for value in map(grammar.clean, alternatives(written)):
            is_configured = effect.kind == "hosts" and not re.fullmatch(r"[\w.:-]+", value)
            if not (grammar.is_vague(value) or is_configured or _DEVICE.match(value)):
                finding = Finding(effect.site, effect.kind, RULE, value, trace, shape=effect.shape)
                contact = "connects" if effect.kind == "hosts" else None
                self._findings.append(finding._replace(contact=contact))  # type: ignore[arg-type]
