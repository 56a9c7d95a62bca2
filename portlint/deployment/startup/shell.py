"""Reads a shell script from top to bottom, as if every branch ran."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename

from portlint.deployment.document import Document
from portlint.deployment.startup.events import Enter, Event, Export, Leave, Read, Redirect
from portlint.deployment.startup.expansion import (
    SEPARATOR,
    UNKNOWN,
    Values,
    Variables,
    bounded,
    is_argument,
)
from portlint.deployment.syntax import shell as syntax
from portlint.model.deployment import Command
from portlint.model.records import Site

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[.*?\])?(\+?)=(.*)", re.DOTALL)
_WRITES = (">", ">>", "&>", "&>>", ">|", ">&", "<>")
_DECLARES = ("export", "declare", "typeset", "local", "readonly")
_BINDS_ITS_ARGUMENTS = ("read", "getopts", "mapfile", "readarray")
_RUNS_ITS_INPUT = re.compile(r"(?:ba|a|da|z)?sh|python[\d.]*")
_MOST_CALLS = 500


class Shell:
    """One shell process. The scripts that it sources share its variables and functions."""

    def __init__(self, folder: str = "*", arguments: Sequence[str] | None = None) -> None:
        self.variables = Variables(folder)
        self.variables.set_arguments(arguments)
        self.exports_all = False
        self.branches = 0
        """How many the command that is being read stands in."""
        self.exported: set[str] = set()
        self.functions: dict[str, dict[int, tuple[Script, list[syntax.Node]]]] = {}
        """Every definition of each name, since any of them may be the one in force."""
        self._calls: list[str] = []
        self._running: set[str] = set()

    def run(self, script: "Script") -> Iterator[Event]:
        yield Enter()
        yield from script.events()
        # A function that is not seen to be called may still be, as by `trap` or `"$@"`.
        for name in list(self.functions):
            if name not in self._calls or len(self._calls) >= _MOST_CALLS:
                yield from self.call(name, None)
        yield Leave()

    def can_call(self, name: str) -> bool:
        """Past the limit, each function is read once more at the end, with unknown arguments."""
        is_free = name not in self._running and len(self._calls) < _MOST_CALLS
        return is_free and name in self.functions

    def call(self, name: str, arguments: Sequence[str] | None) -> Iterator[Event]:
        outer = {key: each for key, each in self.variables.values.items() if is_argument(key)}
        self._calls.append(name)
        self._running.add(name)
        for script, body in list(self.functions[name].values()):
            self.variables.set_arguments(arguments)
            yield from script.visit(body)
        self.variables.set_arguments(None)
        self.variables.values |= outer
        self._running.remove(name)


class Script:
    def __init__(self, document: Document, shell: Shell) -> None:
        self._document = document
        self._shell = shell
        self._variables = shell.variables
        self._nodes, faults = syntax.parse(document.text)
        self.faults = [document.site(each, each) for each in faults]

    def events(self) -> Iterator[Event]:
        self._set_options(
            self._document.lines[0].split() if self._document.text[:2] == "#!" else []
        )
        return self.visit(self._nodes)

    def visit(self, nodes: Sequence[syntax.Node | syntax.Part]) -> Iterator[Event]:
        for node in nodes:
            match node:
                case syntax.Simple():
                    yield from self._simple(node)
                case syntax.Parameter():
                    yield from self._parameter(node)
                case syntax.Word(inner) | syntax.Nested(inner) | syntax.Array(inner):
                    yield from self.visit(inner)
                case syntax.Subshell(body) | syntax.Substitution(body):
                    outer = dict(self._variables.values)
                    yield Enter()
                    yield from self.visit(body)
                    yield Leave()
                    self._variables.values = outer
                case syntax.Branches(bodies, is_next_step):
                    yield from self._branches(bodies, is_sure=is_next_step)
                case syntax.Case():
                    yield from self.visit([node.subject])
                    bodies = self._reachable(node)
                    yield from self._branches(bodies, is_sure=len(bodies) == 1)
                case syntax.For():
                    yield from self._for(node)
                case syntax.Function(name, body):
                    self._shell.functions.setdefault(name, {})[id(node)] = self, body

    def _branches(
        self, bodies: Sequence[Sequence[syntax.Node]], *, is_sure: bool = False
    ) -> Iterator[Event]:
        """Afterwards a variable may have any value that one of them left it with."""
        before, after = self._variables.values, dict[str, Values]()
        for body in bodies:
            self._variables.values = dict(before)
            self._shell.branches += not is_sure
            yield from self.visit(body)
            self._shell.branches -= not is_sure
            for name, values in self._variables.values.items():
                earlier = after.setdefault(name, values)
                if earlier is not values:
                    after[name] = bounded((*earlier, *values))
        self._variables.values = after

    def _reachable(self, case: syntax.Case) -> list[list[syntax.Node]]:
        """A dispatcher's `case "$1"` runs one branch for each service."""
        subject, *others = self._variables.text(case.subject.parts)
        is_dispatch = re.match(r'"?\$\{?1', self._written(case.subject)) and not case.falls_through
        is_known = is_dispatch and not others and not re.search(r"[*$]", subject)
        bodies: list[list[syntax.Node]] = []
        for patterns, body in case.branches:
            if not is_known or any(re.search(r"[$(`]", self._written(p)) for p in patterns):
                bodies.append([*patterns, *body])
            elif any(fnmatchcase(subject, self._variables.text(p.parts)[0]) for p in patterns):
                return [*bodies, body]
        return [*bodies, []]

    def _for(self, loop: syntax.For) -> Iterator[Event]:
        yield from self.visit(loop.items or ())
        lists = self._variables.values.get("@", UNKNOWN)
        if loop.items is not None:
            lists = self._variables.text([syntax.Array(loop.items)])
        items = (item for each in lists for item in each.split(SEPARATOR))
        self._variables.values[loop.name] = bounded(items)
        yield from self._branches([loop.body, []])

    def _parameter(self, parameter: syntax.Parameter) -> Iterator[Event]:
        name, start, operator, operand = parameter
        site = self._document.site(start, start + len(name))
        if operator == "!":
            yield Read("*", site)
        elif not self._variables.is_own(name):
            yield Read(name, site, operator.endswith("?"), operator.endswith(("-", "=")))
        yield from self.visit(operand)
        if operator.endswith("="):
            yield from self._assign(name, self._variables.text([parameter]), site)

    def _simple(self, command: syntax.Simple) -> Iterator[Event]:
        words, script = list(command.words), ""
        assignments = []
        while words and _ASSIGNMENT.match(self._written(words[0])):
            assignments.append(words.pop(0))
        for word in assignments:
            yield from self.visit([word])
            yield from self._assignment(word, is_temporary=bool(words))
        name = self._written(words[0]) if words else ""
        if name not in _DECLARES:
            yield from self.visit(words)
        for operator, target, heredoc in command.redirections:
            yield from self.visit([target, *heredoc])
            script = self._variables.text(heredoc)[0] or script
            for path in self._variables.text(target.parts):
                is_descriptor = operator == ">&" and re.fullmatch(r"[\d*-]+|\$\{\w+\}", path)
                is_pipe = self._written(target).startswith((">(", "<("))
                is_write = operator in _WRITES and not (is_descriptor or is_pipe)
                if is_write or path.startswith(("/dev/tcp/", "/dev/udp/")):
                    yield Redirect(path, self._site(target, target))
        if name in _DECLARES:
            yield from self._declare(name, words[1:])
        elif words:
            yield from self._run(words, script)

    def _run(self, words: Sequence[syntax.Word], heredoc: str) -> Iterator[Event]:
        """Once for each value of the word that has most, so that every value is seen."""
        site, choices = self._site(words[0], words[-1]), list(map(self._variables.fields, words))
        for index in range(max(map(len, choices))):
            name, *arguments = [f for each in choices for f in each[index % len(each)]] or [""]
            if self._shell.can_call(name):
                yield from self._shell.call(name, arguments)
            elif name in _BINDS_ITS_ARGUMENTS or (name == "printf" and arguments[:1] == ["-v"]):
                for variable in filter(str.isidentifier, arguments):
                    yield from self._assign(variable, UNKNOWN, site)
            elif name == "shift" or (name == "set" and "--" in arguments):
                given = arguments[arguments.index("--") + 1 :] if name == "set" else None
                self._variables.set_arguments(given)
            elif name == "set":
                self._set_options(arguments)
            elif name == "printenv":
                yield from (Read(each, site) for each in filter(str.isidentifier, arguments))
            elif heredoc and _RUNS_ITS_INPUT.fullmatch(basename(name)) and arguments in ([], ["-"]):
                yield Command((name, "-c", heredoc), site)
            elif name:
                yield Command((name, *arguments), site, self._shell.branches > 0)

    def _set_options(self, words: Sequence[str]) -> None:
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if re.fullmatch(r"[-+]\w*a\w*", word) or following == "allexport":
                self._shell.exports_all = word.startswith("-")

    def _declare(self, builtin: str, words: Sequence[syntax.Word]) -> Iterator[Event]:
        options = "".join(each for each in map(self._written, words) if each.startswith("-"))
        is_export = {"n", "f"}.isdisjoint(options) if builtin == "export" else "x" in options
        for word in words:
            yield from self.visit([word])
            for text in self._variables.text(word.parts):
                name = re.split(r"\+?=|\[", text)[0]
                if is_export and re.search(r"[*$]", name):
                    yield Export("*", self._site(word, word), "*")
                elif is_export:
                    self._shell.exported.add(name)
                if name == text and name.isidentifier():  # It keeps the value that it has.
                    values = self._variables.values.get(name, None if is_export else UNKNOWN)
                    yield from self._assign(name, values, self._site(word, word)) if values else ()
            yield from self._assignment(word)

    def _assignment(self, word: syntax.Word, is_temporary: bool = False) -> Iterator[Event]:
        """A temporary one is for the command that follows it."""
        assigned: dict[str, list[str]] = {}
        for match in filter(None, map(_ASSIGNMENT.match, self._variables.text(word.parts))):
            name, appends, value = match.groups()
            starts = self._variables.values.get(name, (f"${{{name}}}",)) if appends else ("",)
            joint = SEPARATOR if appends and isinstance(word.parts[-1], syntax.Array) else ""
            assigned.setdefault(name, []).extend(start + joint + value for start in starts)
        for name, values in assigned.items():
            site = self._document.site(word.start, min(word.end, word.start + len(name)))
            if is_temporary:
                yield from (Export(name, site, value) for value in values)
            else:
                yield from self._assign(name, bounded(values), site)

    def _assign(self, name: str, values: Values, site: Site) -> Iterator[Event]:
        self._variables.values[name] = values
        if self._shell.exports_all or name in self._shell.exported:
            yield from (Export(name, site, value) for value in values)

    def _written(self, word: syntax.Word) -> str:
        return self._document.text[word.start : word.end]

    def _site(self, first: syntax.Word, last: syntax.Word) -> Site:
        return self._document.site(first.start, last.end)
