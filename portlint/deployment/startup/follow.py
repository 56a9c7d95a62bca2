"""Follows one service's start command, and gathers what happens before the code takes over."""

import re
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname, join, normpath

from portlint.contract import GRAMMARS
from portlint.deployment.document import Document
from portlint.deployment.startup import programs
from portlint.deployment.startup.locate import Locator
from portlint.deployment.startup.programs import Effect
from portlint.deployment.startup.servers import SERVERS, Configuration
from portlint.deployment.startup.shell import Enter, Event, Export, Leave, Read, Redirect, Script
from portlint.deployment.syntax.trees import Tree
from portlint.deployment.syntax.words import alternatives, known, substitute
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Place, Service, Variable
from portlint.model.records import Finding, Site, Step

_RULE = "deploy.undeclared"
_SHELLS = {"sh", "bash", "ash", "dash", "zsh", "su", "runuser"}
_SHEBANG = re.compile(r"#!.*\b(?:ba|a|da|z)?sh\b")
_PACKAGE_MANAGERS = {"npm", "yarn", "pnpm", "bun"}
_DEVICE = re.compile(r"/(?:dev|proc|sys)(?:/|$)")
_MOST_COMMANDS = 5000

_Shell = dict[str, str]
"""A shell's own variables."""


class Follower:
    def __init__(self, workspace: Workspace, service: Service, places: Sequence[Place]) -> None:
        self._workspace = workspace
        self._service = service
        self._locator = Locator(workspace, places, service.workdir.path if service.workdir else "/")
        self._variables = list(service.variables)
        self._values = {each.name: each.value for each in service.variables}
        self._exporters: dict[str, str] = {}
        """The script that set each variable."""
        self._findings: list[Finding] = []
        self._adjustments: list[Finding] = []
        self._entries: list[str] = []
        self._folders = ["."]
        """What `cd` has made of the working directory, in each shell that is running."""
        self._seen: set[Command] = set()
        self._is_followed = self._is_closed = True

    def follow(self, commands: Iterable[Command]) -> Service:
        for command in commands:
            with self._workspace.reporting(command.site.file):
                self._run(command, {})
        for name, value in self._values.items():
            if name.endswith(("_MODULE", "_APP")) and value:  # Django's settings, Flask's app
                self._entries += self._workspace.entries.in_command(("python", "-m", value))
        service = self._service
        # A script's first use of each value stands for the rest.
        first = {(f.site.file, f.kind, f.value, f.required): f for f in reversed(self._findings)}
        return service._replace(
            variables=tuple(self._variables),
            lists_environment=service.lists_environment and self._is_followed and self._is_closed,
            entries=tuple(filter(service.holds, dict.fromkeys(self._entries))),
            startup=tuple(sorted(first.values(), key=lambda each: (each.site, each.value))),
            is_followed=self._is_followed,
            commands=tuple(sorted(self._seen)),
            adjustments=tuple(self._adjustments),
        )

    def _run(self, command: Command, shell: _Shell) -> None:
        if len(self._seen) >= _MOST_COMMANDS:
            self._is_followed = False
        elif command.words and command not in self._seen:  # Scripts may run each other in a circle.
            self._seen.add(command)
            self._dispatch(
                command, [substitute(word, self._values) for word in command.words], shell
            )

    def _dispatch(self, command: Command, words: list[str], shell: _Shell) -> None:
        """`words` are the command's, with the values that the deployment gives filled in."""
        name, arguments = basename(words[0]), words[1:]
        if name == "eval" or " " in command.words[0].strip():
            self._is_closed &= name != "eval" or not any(each == "*" for each in arguments)
            self._inline(" ".join(command.words[name == "eval" :]), command.site)
        elif name == "cd":
            self._folders[-1] = self._placed([*command.words[1:], "~"][0])
        elif name in (".", "source"):
            is_read = bool(arguments) and self._script(arguments[0], [], shell)
            self._is_closed &= is_read or "".join(arguments).endswith("bin/activate")
        elif name in _SHELLS:
            self._shell(command, arguments)
        elif wrapped := programs.unwrap(command.words):
            self._program(command)
            self._is_closed &= not wrapped.supplies
            for variable, _, value in (each.partition("=") for each in wrapped.assignments):
                self._handle(Export(variable, command.site, value), shell)
            self._run(command._replace(words=wrapped.words), shell)
        elif name in _PACKAGE_MANAGERS and self._package_script(arguments):
            return
        elif not self._script(words[0], arguments, {}):
            self._is_closed &= not any(each.startswith("--env-file") for each in arguments)
            self._entries += self._workspace.entries.in_command(words)
            is_module = name.startswith("python") and "-m" in arguments[:-1]
            start = words.index("-m") + 1 if is_module else 0
            self._program(command._replace(words=command.words[start:]))

    def _placed(self, path: str) -> str:
        return normpath(path if path[:1] in "*$~<" else join(self._folders[-1], path))

    def _shell(self, command: Command, arguments: list[str]) -> None:
        flags = (i for i, word in enumerate(arguments[:-1]) if re.fullmatch(r"-[a-z]*c", word))
        if (flag := next(flags, None)) is not None:
            self._inline(command.words[flag + 2], command.site)
        elif operands := [each for each in arguments if not each.startswith("-")]:
            self._script(operands[0], operands[1:], {})

    def _package_script(self, arguments: list[str]) -> bool:
        """Whether the arguments name a script of package.json, which is then read."""
        name = next((each for each in arguments if each[:1] != "-" and each != "run"), "")
        scripts = self._workspace.entries.manifests.scripts
        if name not in scripts:
            return False
        document = self._workspace.open("package.json")
        for key in filter(scripts.__contains__, (f"pre{name}", name)):
            line = re.search(rf'"{re.escape(key)}"\s*:\s*".*', document.text)
            self._inline(scripts[key], document.site(*line.span()) if line else document.top)
        return True

    def _inline(self, script: str, site: Site) -> None:
        """A script that is one word of a line. What it does is reported on that line."""
        document, shell = self._workspace.open(site.file), _Shell()
        for event in Script(Tree("bash", Document(site.file, script)), shell).events():
            if isinstance(event, Read | Export):
                event = event._replace(site=document.find(event.name, site))
            elif isinstance(event, Command | Redirect):
                event = event._replace(site=site)
            self._handle(event, shell)

    def _script(self, word: str, arguments: Sequence[str], shell: _Shell) -> bool:
        """Whether the word names a shell script of the repository, which is then read."""
        workspace, path = self._workspace, self._locator.find(word, self._folders[-1])
        is_script = word.endswith((".sh", ".bash"))
        if not path or not (is_script or _SHEBANG.match(workspace.peek(path))):
            self._is_followed &= not is_script
            return False
        if arguments and self._service.platform != "image":  # An image may be given others.
            shell["1"] = arguments[0]
        with workspace.reporting(path):
            tree = Tree("bash", workspace.open(path))
            for line in (tree.site(fault).line for fault in tree.faults()):
                workspace.report(Site(path, line, 1, line, 1), "not valid shell syntax")
            for event in Script(tree, shell, dirname(word) or ".").events():
                self._handle(event, shell)
        self._is_followed &= path not in workspace.unreadable
        return True

    def _program(self, command: Command) -> None:
        workspace, configuration = self._workspace, Configuration()
        if server := SERVERS.get(basename(command.words[0])):
            named = server.files([substitute(word, self._values) for word in command.words[1:]])
            found = (self._locator.find(each, self._folders[-1]) for each in named or server.usual)
            if path := next(filter(None, found), None):
                self._entries += [path] if path in workspace.layout.sources else []
                with workspace.reporting(path):
                    configuration = server.read(workspace.open(path))
            if path in workspace.unreadable or (not path and (named or server.needs_file)):
                self._is_followed = False  # The file may move what it writes by default.
                return
        for effect in programs.effects(command, configuration.settings, workspace.code.has_word):
            self._record(effect)
        for event in configuration.events:
            self._handle(event, {})

    def _handle(self, event: Event, shell: _Shell) -> None:
        match event:
            case Command():
                self._run(event, shell)
            case Enter(folder):
                self._folders.append(self._placed(folder))
            case Leave():
                self._folders.pop()
            case Redirect(path, site):
                self._record(Effect("writes", path, site))
            case Export("*"):
                self._is_closed = False
            case Export(name, site, value):
                self._values[name] = known(substitute(value, self._values))
                self._exporters[name] = site.file
                self._variables.append(Variable(name, site, self._values[name], "script"))
            case Read("*"):
                self._is_followed = False
            case Read(name, site) if self._exporters.get(name, site.file) == site.file:
                default = "*" if event.has_default else None
                self._findings.append(
                    Finding(site, "env", _RULE, name, (), event.required, default)
                )

    def _record(self, effect: Effect) -> None:
        grammar = GRAMMARS[effect.kind]
        trace = (Step(effect.site, effect.note),) if effect.note else ()
        found = Finding(effect.site, effect.kind, _RULE, "", trace, shape=effect.shape)
        for written in alternatives(effect.value):
            if effect.kind == "hosts":
                value, found = grammar.clean(written), found._replace(contact="connects")
                is_named = re.fullmatch(r"[\w.:-]+", value) is not None
            else:
                value = grammar.clean(alternatives(self._placed(written))[0])
                is_named = not _DEVICE.match(value)
            if is_named and not grammar.is_vague(value):
                kept = self._adjustments if effect.is_adjustment else self._findings
                kept.append(found._replace(value=value))
