"""Follows the commands that a service runs, and gathers what happens outside its code."""

import re
import shlex
from collections.abc import Mapping, Sequence
from posixpath import basename, dirname, join, normpath

from portlint.deployment.document import Document, Excerpt
from portlint.deployment.manifests import Manifests
from portlint.deployment.startup import findings, packages, programs
from portlint.deployment.startup.events import Enter, Event, Export, Job, Leave, Read, Redirect
from portlint.deployment.startup.locate import Locator
from portlint.deployment.startup.programs import Effect
from portlint.deployment.startup.servers import SERVERS, Server, configuration
from portlint.deployment.startup.shell import Script, Shell
from portlint.deployment.syntax.words import alternatives, known, split, substitute
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Given, Service, Variable
from portlint.model.records import Finding, Site

_SHELLS = {"sh", "bash", "ash", "dash", "zsh", "su", "runuser"}
_SHEBANG = re.compile(r"#!.*\b(?:ba|a|da|z)?sh\b")
_UNPARSED = "portlint could not parse this shell; if `bash -n` accepts it, the fault is portlint's"
_MOST_COMMANDS = 5000


class Follower:
    def __init__(self, workspace: Workspace, service: Service, locator: Locator) -> None:
        self._workspace = workspace
        self._service = service
        self._locator = locator
        self._variables = list(service.variables)
        self._findings: list[Finding] = []
        self._adjustments: list[Finding] = []
        self._listeners: list[Given] = []
        self._is_in_branch = False
        self._entries: list[str] = []
        self._seen: set[tuple[Command, str]] = set()
        """Each command, with the folder that it ran in."""
        self._running: set[Site] = set()
        """The scripts that are being read."""
        self._is_followed = self._is_closed = True
        self._commands: Sequence[Command] = ()
        self._values: dict[str, str | None] = {}
        self._exporters: dict[str, str] = {}
        """The script that set each variable."""
        self._folders = ["."]
        """What `cd` has made of the working directory, in each shell that is running."""

    def start(self, commands: Sequence[Command], *, is_healthcheck: bool = False) -> None:
        """Follows one process that the platform starts, with the service's own environment."""
        self._commands, self._values, self._exporters, self._folders = commands, {}, {}, ["."]
        for each in self._service.environment.values():
            self._set(each.name, each.value or "*", each.value)
        earlier = len(self._findings)
        for command in commands:
            with self._workspace.reporting(command.site.file):
                self._run(command, Shell())
        if is_healthcheck:  # Its request to the service itself needs no entry.
            own = self._findings[earlier:]
            self._findings[earlier:] = [each for each in own if not findings.is_loopback(each)]

    def result(self) -> Service:
        service = self._service
        # A script's first use of each known value stands for the rest.
        first = {
            (f.site.file if findings.is_known(f) else f.site, f.kind, f.value, f.required): f
            for f in reversed(self._findings)
        }
        return service._replace(
            variables=tuple(self._variables),
            lists_environment=service.lists_environment and self._is_followed and self._is_closed,
            entries=tuple(filter(service.holds, dict.fromkeys(self._entries))),
            startup=tuple(sorted(first.values(), key=lambda each: (each.site, each.value))),
            is_followed=self._is_followed,
            commands=tuple(sorted({command for command, _ in self._seen})),
            listeners=tuple(dict.fromkeys(self._listeners)),
            adjustments=tuple(filter(findings.is_known, self._adjustments)),
        )

    def _run(self, command: Command, shell: Shell) -> None:
        command = command._replace(is_conditional=command.is_conditional or self._is_in_branch)
        # Scripts may run each other in a circle. A second `cd` still has its effect.
        is_new = (command, self._folders[-1]) not in self._seen or command.words[:1] == ("cd",)
        if len(self._seen) >= _MOST_COMMANDS:
            self._is_followed = False
        elif command.words and is_new:
            self._seen.add((command, self._folders[-1]))
            words = [substitute(word, self._values) for word in command.words]
            outer, self._is_in_branch = self._is_in_branch, command.is_conditional
            self._dispatch(command, words, shell)
            self._is_in_branch = outer

    def _dispatch(self, command: Command, words: list[str], shell: Shell) -> None:
        """`words` are the command's, with the values that the deployment gives filled in."""
        name, arguments, site = basename(words[0]), words[1:], command.site
        if name == "eval":
            self._is_closed &= "*" not in arguments
            self._inline(" ".join(command.words[1:]), site, shell, is_sourced=True)
        elif " " in words[0].strip():  # A whole command line, as in `${COMMAND:-node app.js}`.
            self._entries += self._workspace.entries.in_command([*split(words[0]), *arguments])
            self._inline(" ".join([alternatives(command.words[0])[-1], *command.words[1:]]), site)
        elif name == "trap":
            self._inline(
                "".join(programs.operands(command.words[1:])[:1]), site, shell, is_sourced=True
            )
        elif name in ("cd", "pushd"):
            self._folders[-1] = self._placed([*programs.operands(command.words[1:]), "~"][0])
        elif name in (".", "source"):
            self._source("".join(arguments[:1]), shell)
        elif name in _SHELLS:
            self._shell(command, arguments)
        elif wrapped := programs.unwrap(command.words):
            self._program(command)
            self._is_closed &= not wrapped.supplies
            for variable, _, value in (each.partition("=") for each in wrapped.assignments):
                self._handle(Export(variable, site, value), shell)
            self._run(command._replace(words=wrapped.words), shell)
        elif name == "concurrently":
            for each in packages.concurrent_commands(command.words[1:]):
                self._inline(each, site)
        elif not (self._package_scripts(command, words) or self._script(command, words[0])):
            self._is_closed &= not any(each.startswith("--env-file") for each in arguments)
            self._entries += self._workspace.entries.in_command(words)
            is_module = name.startswith("python") and "-m" in arguments[:-1]
            start = words.index("-m") + 1 if is_module else 0
            self._program(command._replace(words=command.words[start:]))

    def _placed(self, path: str) -> str:
        if path[:1] in "*$~<":
            return normpath(path)
        joined = join(self._folders[-1], path)
        # Without its `./`, a glob would read as a path whose start is not known.
        return ("./" if joined[0] == "." and normpath(joined)[0] == "*" else "") + normpath(joined)

    def _shell(self, command: Command, arguments: list[str]) -> None:
        flags = (i for i, word in enumerate(arguments[:-1]) if re.fullmatch(r"-[a-z]*c", word))
        if (flag := next(flags, None)) is not None:
            text, *given = command.words[flag + 2 :]  # The first of these is its `$0`.
            self._inline(text, command.site, Shell("*", given[1:] or None))
        elif operands := programs.operands(arguments, ("-o", "-eo", "-euo", "-exo", "-euxo")):
            index = arguments.index(operands[0]) + 1
            self._script(command._replace(words=command.words[index:]), operands[0], is_shell=True)

    def _source(self, word: str, shell: Shell) -> None:
        document = self._locator.open(word, self._folders[-1])
        if document and not self._workspace.is_private(document.path):
            self._read(document, shell, is_sourced=True)
        else:
            self._is_closed &= word.endswith("bin/activate")
            self._is_followed &= not word.endswith((".sh", ".bash"))

    def _script(self, command: Command, word: str, *, is_shell: bool = False) -> bool:
        """Whether the word names a shell script of the repository, which is then read."""
        is_script = word.endswith((".sh", ".bash"))
        folder, arguments = self._folders[-1], command.words[1:]
        is_wanted = is_script or is_shell or _SHEBANG.match(self._locator.peek(word, folder))
        if not is_wanted or not (document := self._locator.open(word, folder)):
            self._is_followed &= not is_script
            return False
        if not is_shell and re.match(r"#!.*\bbash\b", document.text):
            self._seen.add((Command(("bash",), document.site(0, 2), self._is_in_branch), folder))
        shell, own = Shell(dirname(word) or ".", arguments or None), self._service.command
        if self._service.platform == "image" and own and own.site == command.site:
            shell.variables.values.pop("1", None)  # The image may be given another role.
        if any(each.words == arguments for each in self._commands):
            shell.variables.values.pop("@", None)  # They are followed from their own line.
        self._read(document, shell)
        if re.search(r"\$\{?[@*]", document.text):  # It may run some of them, after a `shift`.
            self._entries += self._workspace.entries.in_command(arguments)
        return True

    def _package_scripts(self, command: Command, words: list[str]) -> bool:
        """Whether the command runs scripts of a package.json, which are then read."""
        if not (wanted := packages.wanted_scripts(basename(words[0]), words[1:])):
            return False
        folder = self._placed(packages.folder_of(words))
        path = self._locator.manifest(folder)
        manifests = Manifests(self._workspace.layout.read, dirname(path))
        if manifests.is_package_broken:
            self._workspace.report(Site(path, 1, 1, 1, 1), "not valid JSON")
        scripts: Mapping[str, str] = {"start": "node server.js", **manifests.scripts}
        names = packages.with_hooks(wanted, scripts) if self._workspace.exists(path) else []
        passed = command.words[words.index("--") + 1 :] if "--" in words else ()
        self._folders.append(folder)
        for name in names:
            document = self._workspace.open(path)
            line = re.search(rf'"{re.escape(name)}"\s*:\s*".*', document.text)
            site = document.site(*line.span()) if line else document.top
            if site not in self._running:
                self._running.add(site)
                self._inline(
                    f"{scripts[name]} {shlex.join(passed if name in wanted else ())}", site
                )
                self._running.remove(site)
        self._folders.pop()
        return bool(names)

    def _inline(
        self, text: str, site: Site, shell: Shell | None = None, *, is_sourced: bool = False
    ) -> None:
        """A script that is one word of a line. What it does is reported on that line."""
        document, shell = self._workspace.open(site.file), shell or Shell()
        script = Script(_Inline(document, text, site), shell)
        if script.faults:
            self._workspace.report(site, _UNPARSED)
        for event in script.events() if is_sourced else shell.run(script):
            if isinstance(event, Read | Export) and event.site == site:
                event = event._replace(site=document.find(event.name, site))
            self._handle(event, shell)

    def _read(self, document: Document, shell: Shell, *, is_sourced: bool = False) -> None:
        if document.top in self._running:
            return
        self._running.add(document.top)
        with self._workspace.reporting(document.path):
            script = Script(document, shell)
            for fault in script.faults:
                self._workspace.report(fault, _UNPARSED)
            for event in script.events() if is_sourced else shell.run(script):
                self._handle(event, shell)
        self._running.remove(document.top)
        self._is_followed &= document.path not in self._workspace.unreadable

    def _program(self, command: Command) -> None:
        if "runserver" in command.words[1:3]:  # `python manage.py runserver`
            start = command.words.index("runserver")
            command = command._replace(words=command.words[start:])
        if server := SERVERS.get(basename(command.words[0])):
            self._server(server, command)
        else:
            for effect in programs.effects(command, (), self._workspace.code.has_word):
                self._record(effect)

    def _server(self, server: Server, command: Command) -> None:
        workspace, further = self._workspace, self._values.get(server.options_variable)
        command = command._replace(words=(*command.words, *split(further or "")))
        arguments = [substitute(word, self._values) for word in command.words[1:]]
        read = configuration(server, arguments, workspace, self._locator, self._folders[-1])
        self._entries += [path for path in read.files if path in workspace.layout.sources]
        self._is_followed &= read.is_whole
        for name, _, value in (w.partition("=") for w in programs.option(arguments, *server.sets)):
            self._handle(Export(name, command.site, value), Shell())
        for effect in programs.effects(command, read.settings, workspace.code.has_word):
            if read.is_whole or not effect.note:  # An unread file may move a default.
                self._record(effect)
        for event in read.events:
            self._handle(event, Shell())

    def _handle(self, event: Event, shell: Shell) -> None:
        match event:
            case Command():
                self._run(event, shell)
            case Job(script, values):
                own = Shell()
                own.variables.values |= {name: (value,) for name, value in values.items()}
                self._read(script, own)
            case Enter(folder):
                self._folders.append(self._placed(folder))
            case Leave():
                self._folders.pop()
            case Redirect(path, site):
                self._record(Effect("writes", path, site))
            case Export(name) if "*" in name:
                self._is_closed = False
            case Export(name, site, value):
                text = substitute(value, self._values)
                self._set(name, text, known(text))
                self._exporters[name] = site.file
                self._variables.append(Variable(name, site, known(text), "script"))
            case Read("*"):
                self._is_followed = False
            case Read(name, site) if self._exporters.get(name, site.file) == site.file:
                self._findings.append(findings.of_read(event))

    def _set(self, name: str, text: str, value: str | None) -> None:
        """Some variables name code that is then loaded. `text` may be only partly known."""
        self._values[name] = value
        if name.endswith(("_MODULE", "_APP")):  # Django's settings, Flask's app
            self._entries += self._workspace.entries.in_command(("python", "-m", text))
        elif name == "NODE_OPTIONS":
            self._entries += self._workspace.entries.in_command(("node", *split(text)))

    def _record(self, effect: Effect) -> None:
        if effect.kind == "listens":
            is_moved = any(each in self._values for each in effect.variables)
            address = "*" if is_moved else substitute(effect.value, self._values)
            self._listeners.append(Given(address, effect.site))
            return
        kept = self._adjustments if effect.is_adjustment else self._findings
        for written in filter(None, alternatives(effect.value)):
            values = alternatives(self._placed(written)) if effect.kind == "writes" else [written]
            for value in values:  # The folder may have a fallback too.
                kept += findings.of_effect(effect._replace(value=value))


class _Inline(Excerpt):
    """Its quoting was removed, so no place in it can be told more exactly than the whole."""

    def site(self, start: int, end: int) -> Site:
        return self.top
