"""Turns a run's records into findings, spelled as a contract spells them."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from portlint.commands.confine.paths import sqlite_path
from portlint.commands.run.attribution import Attribution
from portlint.commands.run.masking import Secrets
from portlint.commands.run.observation import Observation, Origin
from portlint.commands.run.peers import Peers
from portlint.commands.run.probe.stack import RUNNER, within
from portlint.contract import GRAMMARS, Contract
from portlint.model.records import Finding, Site, Step
from portlint.project import ProjectFolder, relative
from portlint.project.names import is_test

_AMBIENT_RULES = {"clock": "clock.now", "random": "random.call"}
_SHAPES: dict[str, Any] = {"existing": "folder", "attributes": "file", "name": "file"}
_SPELLED_OTHERWISE = {"HOME": "~", "PWD": ".", "TMPDIR": "<tmp>", "TEMP": "<tmp>", "TMP": "<tmp>"}


class Effect(NamedTuple):
    finding: Finding
    spellings: tuple[str, ...]
    """Every way that an entry or a static finding could name the value."""
    dependency: str
    is_withheld: bool = False
    """A variable that was set, and that the command was not given."""
    is_refused: bool = False
    """A write or a connection that `--enforce` stops."""
    is_configured: bool = False
    """A database that a declared variable's URL names."""
    is_name_lost: bool = False
    """An address that may be the answer to a look-up that could not be read."""


class Conditions(NamedTuple):
    """What a command was run with."""

    folder: Path
    variables: Mapping[str, str]
    peers: Peers
    withheld: Collection[str] = ()
    writable: tuple[str, ...] | None = None
    result_file: Path | None = None
    """The command was asked for it, so writing it needs no entry."""


class Effects:
    """What the program did. What its tests did, or lent it, is not the program's."""

    def __init__(
        self,
        observation: Observation,
        project: ProjectFolder,
        scanned: Collection[str],
        contract: Contract,
        conditions: Conditions,
    ) -> None:
        variables = conditions.variables
        self.borrowed: set[str] = set()
        """The tests' own paths and servers that the program used. Iterating fills it."""
        self.started_by_tests: set[str] = set()
        """The programs whose effects count as the tests' own. Iterating fills it."""
        self._conditions = conditions
        self._attribution = Attribution(observation)
        self.called_itself = self._attribution.called_itself
        self._written = list(self._attribution.writes(str(project.folder)))
        ids = "|".join(map(str, self._attribution.process_ids())) or "(?!)"
        self._process_id = re.compile(rf"(?<![A-Za-z\d])(?:{ids})(?![A-Za-z\d])")
        self._writable = [os.path.realpath(path) for path in conditions.writable or ()]
        named = (sqlite_path(value) for value in variables.values())
        self._databases = {os.path.abspath(path) for path in named if path}
        self._observation = observation
        self._project = project
        self._scanned = frozenset(scanned)
        self._contract = contract
        self._secrets = Secrets(contract, variables)
        self._home = variables.get("HOME", "").rstrip("/")
        given = (variables.get(name) for name in ("TMPDIR", "TEMP", "TMP"))
        self._tmp = os.path.abspath(next(filter(None, given), "/tmp"))
        self._lines = cache(lambda file: re.split(r"\r\n?|\n", project.text(file) or ""))
        self._relative = cache(lambda path: relative(path, project.folder))

    def __iter__(self) -> Iterator[Effect]:
        for origin, (name,) in self._of_program("env"):
            if name != "*":
                effect = self._effect(origin, "env", "env.static", name)
                yield effect._replace(is_withheld=name in self._conditions.withheld)
            elif origin.file and not origin.dependency:
                yield self._effect(origin, "env", "env.whole", name)
        yield from self._connections()
        yield from self._writes()
        for kind, rule in _AMBIENT_RULES.items():
            for origin, (api, handed_in) in self._of_program(kind):
                effect = self._effect(origin, kind, rule, api)
                yield effect._replace(finding=effect.finding._replace(injected=handed_in))

    def files_run(self) -> list[str]:
        paths = self._observation.values("ran")
        return sorted(self._relative(path) for path in paths if not self._is_test(path))

    def is_from_tests(self, value: str) -> bool:
        """Whether a host, or a path's first name, is spelled only in the tests that ran."""
        word = re.escape(value.removeprefix("./").partition("/")[0] or os.path.dirname(value))
        spelled = re.compile(rf"[\"'/@]{word}[\"'/:]")
        ran = self._observation.values("ran")
        if not any(map(self._is_test, ran)):
            return False
        files = (p for p in ran if any(map(spelled.search, self._lines(self._relative(p)))))
        return set(map(self._is_test, files)) == {True}

    def _connections(self) -> Iterator[Effect]:
        listeners = self._observation.effects("bound")
        bound = {port for _, (port,) in listeners}
        lent = {port for origin, (port,) in listeners if self._is_test(origin.file)}
        for reached in self._attribution.contacts():
            origin, port, covers = reached.origin, reached.port, self._contract.hosts.covers
            host = GRAMMARS["hosts"].clean(next(filter(covers, reached.names), reached.names[0]))
            if self._is_of_tests(origin):
                continue
            if reached.is_look_up and port in bound and _is_local(host):
                continue  # a server looks up the address that it is about to bind
            sources = self._conditions.peers.variables_for(reached.names, port, reached.sources)
            declared = [f"${{{each}}}" for each in sources if self._contract.env.covers(each)]
            if declared:
                effect = self._effect(origin, "hosts", "net.dynamic", declared[0], *declared, host)
            elif covers(host) or not (port in lent and _is_local(host)):
                others = (f"${{{each}}}" for each in sources)
                effect = self._effect(origin, "hosts", "net.literal", host, *others)
            else:
                self.borrowed.add(f"{host}:{port}")
                continue
            yield effect._replace(is_refused=reached.is_refused, is_name_lost=reached.is_name_lost)

    def _writes(self) -> Iterator[Effect]:
        lent, random_names = self._lent_by_tests(), dict(self._observation.records("temporary"))
        needing_folders = self._attribution.needing_folders()
        journalled = self._attribution.journalled()
        for origin, path, shape, here, below in self._written:
            if self._is_of_tests(origin):
                continue
            if (self._conditions.result_file or self._project.folder).is_relative_to(path):
                continue  # `makedirs` of a folder that must exist, or the result that was asked for
            spellings = self._spellings(path, here, dict(below))
            if shape == "existing" and self._is_always_there(path, spellings):
                continue
            value = next(filter(self._contract.writes.covers, spellings), None)
            if value is None and not lent.isdisjoint(map(str, (path, *Path(path).parents))):
                self.borrowed.add(path)
                continue
            value = value or spellings[0]
            steady = "/".join(random_names.get(part, part) for part in value.split("/"))
            folder, slash, name = steady.rpartition("/")
            steady = folder + slash + self._process_id.sub("*", name)
            if self._contract.writes.covers(steady) or not self._contract.writes.covers(value):
                value = steady
            effect = self._effect(origin, "writes", "fs.write", value, *spellings)
            if shape == "attributes" and os.path.isdir(path):
                shape = "folder"
            needs_folder = path in needing_folders
            finding = effect.finding._replace(
                shape=_SHAPES.get(shape, shape), traits=("renamed",) if needs_folder else ()
            )
            changed = os.path.dirname(path) if needs_folder or path in journalled else path
            yield effect._replace(
                finding=finding,
                is_refused=shape != "existing" and self._is_refused(changed),
                is_configured=path in self._databases,
            )

    def _is_always_there(self, folder: str, spellings: Collection[str]) -> bool:
        """It is the machine's own, or holds the project's code or a declared path."""
        if folder in (self._home, self._tmp, "/tmp"):
            return True
        below = (
            *(f"./{file}" for file in self._scanned),
            *(e.value for e in self._contract.writes),
        )
        starts = tuple(f"{each}/" for each in spellings)
        return any(each.startswith(starts) for each in below)

    def _is_refused(self, path: str) -> bool:
        real = os.path.realpath(path)
        return bool(self._writable) and not any(within(real, each) for each in self._writable)

    def _spellings(self, path: str, here: str, below: dict[str, str]) -> list[str]:
        """The most telling comes first: a declared variable, or else the nearest root."""
        if here not in ("", start := str(self._conditions.folder)):
            # After a `cd`, an entry may still be spelled as the code is, but a new one is not.
            as_given = os.path.relpath(path, here)
            as_given = as_given if as_given.startswith("../") else f"./{as_given}"
            return [*self._spellings(path, start * within(path, start), below), as_given]
        folder = str(self._project.folder)
        roots = {self._home: "~", self._tmp: "<tmp>", here: ".", folder: "."}
        # A project that happens to lie under /tmp or a home is not covered by `<tmp>/` or `~/`.
        above = [root for root in roots if root.strip("/") and within(path, root)]
        nearest = max(above, key=len, default="")
        rooted = [
            roots[root] + path[len(root) :]
            for root in sorted(above, key=len, reverse=True)
            if root == nearest or roots[root] == "."
        ]
        declared: list[str] = []
        others: list[str] = []
        for name, rest in sorted(below.items(), key=lambda pair: len(pair[1])):
            spelling = f"${{{name}}}{rest}"
            if name not in _SPELLED_OTHERWISE:
                # `PYTHONPATH` may name the project's folder, and is not why a file lies there.
                is_root = not within(folder, path[: len(path) - len(rest)])
                (declared if is_root and self._contract.env.covers(name) else others).append(
                    spelling
                )
            elif len(path) - len(rest) >= len(nearest):  # the tests may have moved it
                others += [spelling, _SPELLED_OTHERWISE[name] + rest]
        climbing = os.path.relpath(path, here or folder)
        up = [climbing] if climbing.startswith("../") else []
        first = up if here and not within(path, folder) else []
        return [*declared, *first, *rooted, path, *others, *up]

    def _lent_by_tests(self) -> set[str]:
        """Temporary places that the tests made, such as pytest's `tmp_path`."""
        folder = str(self._project.folder)
        return {
            path
            for origin, path, *_ in self._written
            if self._is_test(origin.file) and within(os.path.dirname(path), self._tmp)
            if not within(path, folder) and not within(folder, path)
        }

    def _of_program(self, kind: str) -> list[tuple[Origin, list[Any]]]:
        return [each for each in self._observation.effects(kind) if not self._is_test(each[0].file)]

    def _is_of_tests(self, origin: Origin) -> bool:
        if self._is_test(origin.file) and origin.is_program:
            self.started_by_tests.add(origin.dependency)
        return self._is_test(origin.file)

    def _is_test(self, path: str) -> bool:
        if path in ("", RUNNER):
            return path == RUNNER
        file = self._relative(path)
        return file not in self._scanned and is_test(file)

    def _effect(self, origin: Origin, kind: str, rule: str, value: str, *others: str) -> Effect:
        site = self._site(origin)
        note = "seen at run time"
        if origin.dependency:
            note += (
                f", in the {'program' if origin.is_program else 'dependency'} `{origin.dependency}`"
            )
        elif origin.generated:
            note += ", in code compiled from a string"
        if not (origin.file or origin.is_program):
            note += ", with none of the project's files on the stack"
        shown = value if kind == "env" else self._secrets.mask(value)
        if kind == "writes" and self._contract.writes.covers(value) and shown != value:
            shown = self._contract.writes.covering(value)[0].value
        finding = Finding(site, kind, rule, shown, (Step(site, note),))
        return Effect(finding, (value, *others), origin.dependency)

    def _site(self, origin: Origin) -> Site:
        if not origin.file:
            return self._contract.document.site(0, 0)
        file, (line, start, end_line, end) = self._relative(origin.file), origin.span
        first, last = ("".join(self._lines(file)[n - 1 : n]) for n in (line, end_line))
        if start < 0:
            return Site(file, line, len(first) - len(first.lstrip()) + 1, line, len(first) + 1)
        return Site(file, line, _column(first, start), end_line, _column(last, end))


def _column(line: str, byte_offset: int) -> int:
    return len(line.encode()[:byte_offset].decode(errors="ignore")) + 1


def _is_local(host: str) -> bool:
    return host in ("0.0.0.0", "::") or "localhost" in GRAMMARS["hosts"].exact_entries(host)
