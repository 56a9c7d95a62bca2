"""The commands that a stage's `RUN` instructions come to, through the repository's scripts."""

import re
from collections.abc import Iterator
from posixpath import basename, join, normpath
from typing import NamedTuple

from portlint.deployment.document import Document, Excerpt
from portlint.deployment.image.stages import Layer
from portlint.deployment.startup import programs
from portlint.deployment.startup.events import Enter, Leave
from portlint.deployment.startup.locate import Locator
from portlint.deployment.startup.shell import Script, Shell
from portlint.deployment.syntax.dockerfile import json_list
from portlint.deployment.syntax.words import substitute
from portlint.model.deployment import Command

_SHELL = re.compile(r"(?:ba|a|da|z)?sh|source|\.")
_PLAIN = re.compile(
    # The shell's own, and the tools for files, text and accounts.
    r"[\[:]|test|true|false|exit|echo|printf|cd|pwd|unset|umask|sleep|date|id|uname|which|type|command"
    r"|ls|cat|tee|sed|awk|grep|cut|tr|sort|head|tail|wc|du|touch|mkdir|rm|rmdir|cp|mv|ln|install|find"
    r"|arch|nproc|whoami|printenv|readlink|realpath|stat|uniq|diff|seq|expr|read|envsubst|msgfmt|sync"
    r"|basename|dirname|mktemp|sha\d+sum|md5sum|dos2unix|ch(?:own|grp|mod)|(?:user|group)(?:add|mod|del)"
    r"|(?:add|del)(?:user|group)|passwd|getent|curl|wget|git|gpg|tar|unzip|gunzip|gzip|xz|openssl|jq"
    # Package managers, and what they run.
    r"|apt|apt-(?:get|key|mark|cache)|apk|(?:micro)?dnf|yum|dpkg|update-[\w-]+|dpkg-reconfigure|ldconfig"
    r"|locale-gen|localedef|fc-cache|lsb_release|crontab|setcap|python[\d.]*|pip[\d.x]*|uv|poetry"
    r"|pipenv|pdm|virtualenv|django-admin|flask|alembic|pybabel|node|npm|yarn|pnpm|bun|corepack"
    r"|tsc|next|vite|webpack|turbo|prisma|nest|rollup|esbuild|tailwindcss"
)
"""These install no program, and give no folder away, except as `installed` and `owners` tell."""
_INSTALLS_MORE = re.compile(
    r"--with-deps|install-deps|build-dep|groupinstall|-exec(?:dir)?|.*\.(?:deb|rpm)"
)
_DEEPEST = 4


class Ran(NamedTuple):
    command: Command
    """With the stage's variables filled in, and without wrappers such as `sudo`."""
    folder: str
    is_plain: bool
    """False if it may do anything."""


def commands_of(layer: Layer, dockerfile: Document, locator: Locator) -> Iterator[Ran]:
    instruction = layer.instruction
    if listed := json_list(instruction.text):
        command = Command(tuple(listed), instruction.site)
        return _Steps(layer, dockerfile, locator).run(command, 0)
    bodies = [each.text for each in instruction.heredocs.values() if each]
    is_a_script = bodies and re.match(r"<<|(?:ba)?sh\b", instruction.text)
    # Any other heredoc is a file's text or a program's input.
    text = bodies[0] if is_a_script else re.sub(r"<<-?\s*\S+", "", instruction.text)
    return _Steps(layer, dockerfile, locator).inline(text, 0)


class _Steps:
    def __init__(self, layer: Layer, dockerfile: Document, locator: Locator) -> None:
        self._layer, self._dockerfile, self._locator = layer, dockerfile, locator
        self._folders = [layer.folder]

    def inline(self, text: str, depth: int) -> Iterator[Ran]:
        site = self._layer.instruction.site
        shell = Shell()
        script = Script(Excerpt(self._dockerfile, text, site), shell)
        if script.faults:
            yield Ran(Command(("*",), site), "*", is_plain=False)
        for event in shell.run(script):
            if type(event) is Command:
                yield from self.run(event._replace(site=site), depth)
            elif type(event) is Enter:
                self._folders.append(self._folders[-1])
            elif type(event) is Leave:
                self._folders.pop()

    def run(self, command: Command, depth: int) -> Iterator[Ran]:
        texts = (substitute(each, self._layer.values) for each in command.words)
        # A variable may hold a list of packages.
        pairs = zip(command.words, texts, strict=True)
        words = [w for raw, text in pairs for w in (text.split() if raw[:1] == "$" else [text])]
        while words and (wrapped := programs.unwrap(words)):
            words = list(wrapped.words)
        if not words:
            return
        name, folder = basename(words[0]), self._folders[-1]
        if name == "cd":
            self._folders[-1] = normpath(join(folder, [*words, "*"][1]))
        if (text := self._script(words, folder)) is not None and depth < _DEEPEST:
            yield from self.inline(text, depth + 1)
        elif not words[-1].endswith("bin/activate"):
            is_plain = _PLAIN.fullmatch(name) and not any(map(_INSTALLS_MORE.fullmatch, words))
            is_plain = is_plain or (name == "find" and not re.search(r"ch[ogm]", " ".join(words)))
            yield Ran(command._replace(words=(name, *words[1:])), folder, bool(is_plain))

    def _script(self, words: list[str], folder: str) -> str | None:
        """The text of the shell script that a command runs, if it can be read."""
        is_shell = _SHELL.fullmatch(basename(words[0]))
        if is_shell and words[2:] and re.fullmatch(r"-[a-z]*c", words[-2]):
            return words[-1]
        path = "".join(programs.operands(words[1:])[:1]) if is_shell else words[0]
        text = self._locator.peek(path, folder) if path and (is_shell or "/" in path) else ""
        return text if text and (is_shell or re.match(r"#!.*sh\b", text)) else None
