"""Analyses the parts of one installed package, and those of its own unknown dependencies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from portlint.analysis.discover.hook_table import HookTable, hooks_in
from portlint.commands.check.inspected import EVERY_PART, Effects, Package
from portlint.commands.inspect.effects import as_possible, effects_of, without_noise
from portlint.commands.inspect.installed import find_node, find_python
from portlint.commands.inspect.node import NodeNarrowing
from portlint.commands.inspect.python import PythonNarrowing
from portlint.commands.inspect.reachable import Dependency, Narrowing, Reached
from portlint.driver import analyse
from portlint.driver.interpreter import tuned_interpreter
from portlint.driver.request import Knowledge, Options, Sources
from portlint.model.records import Finding
from portlint.rulebook import load_rulebook

_SMALL = 150
"""Files. A package that has no more is also read whole, in case no part of it does anything."""
_MOST_HOSTS = 40
_ANY_VARIABLE = ("env", "*")
_BY_NAME = "code that it may load by a computed name"


def read_package(language: str, name: str, parts: Collection[str], folders: list[Path]) -> Package:
    with tuned_interpreter():
        package = _Reader(language).read(name, parts, folders, ())
    effects = {part: without_noise(each) for part, each in package.parts.items()}
    if any(sum(key.endswith("hosts") for key, _ in e) > _MOST_HOSTS for e in effects.values()):
        reason = f"one part of it names more than {_MOST_HOSTS} hosts"
        return package._replace(unknown=reason, parts=dict.fromkeys(parts, frozenset()))
    if not package.unknown and any(map(_has_only_possible_hosts, effects.values())):
        package = package._replace(unknown="it connects to a host that is not known for sure")
    return package._replace(parts=effects)


def _has_only_possible_hosts(effects: Effects) -> bool:
    return {key for key, _ in effects if key.endswith("hosts")} == {"possible-hosts"}


class _Reader:
    def __init__(self, language: str) -> None:
        self._language = language
        self._find = find_python if language == "python" else find_node
        self._knowledge = Knowledge(load_rulebook(installed=False).modules, (), "", "")
        self._hooks = HookTable(hooks_in(self._knowledge.modules, (), ""))

    def read(
        self, name: str, parts: Collection[str], folders: list[Path], above: tuple[str, ...]
    ) -> Package:
        """`above` are the packages that led to this one. It has no parts if it is missing."""
        is_python = self._language == "python"
        installed = self._find(name, folders)
        if installed is None:
            return Package(name, self._language, unknown="it is not installed")
        if not is_python:  # Node looks beside a package, wherever a link has put it.
            around = (installed.folder, *installed.folder.parents)
            folders = [*filter(Path.is_dir, (each / "node_modules" for each in around)), *folders]
        narrowing = (PythonNarrowing if is_python else NodeNarrowing)(name, installed, self._hooks)
        package = self._read(narrowing, parts, folders, (*above, name))
        is_idle = not (above or package.unknown or any(map(without_noise, package.parts.values())))
        if is_idle and len(installed.files) <= _SMALL and EVERY_PART not in parts:
            whole = self._read(narrowing, [EVERY_PART], folders, (name,))
            return package if whole.unknown or without_noise(whole.parts[EVERY_PART]) else whole
        return package

    def _read(
        self,
        narrowing: Narrowing,
        parts: Collection[str],
        folders: list[Path],
        above: tuple[str, ...],
    ) -> Package:
        name, installed = narrowing.name, narrowing.installed
        sure = {part: narrowing.reached(part, by_name=False) for part in parts}
        possible = {part: narrowing.reached(part, by_name=True) for part in parts}
        data = [path for path in installed.files if path not in narrowing.files]
        sources = Sources(narrowing.to_analyse(), (), narrowing.read, "", unscanned=data.copy)
        inventory = analyse(sources, self._knowledge, Options(jobs=1, cache=False))
        obstacles = {each for found in possible.values() for each in found.obstacles}
        obstacles.update(f"{each.site.file}: {each.reason}" for each in inventory.unreadable)
        theirs: dict[Dependency, Effects] = {}
        needed = {each for found in sure.values() for each in found.dependencies}
        for uses, other in self._dependencies(needed, folders, above):
            theirs |= {each: other.parts.get(each.part, frozenset()) for each in uses}
            if other.unknown and (other.parts or not all(each.is_optional for each in uses)):
                obstacles.add(_because_of(other))
        unread = {each for found in possible.values() for each in found.dependencies} - needed
        for each in sorted({each.package for each in unread} - {*above}):
            if self._find(each, folders):
                obstacles.add(f"{_BY_NAME} uses `{each}`")

        def own_effects(found: Reached) -> Effects:
            return frozenset(effects_of(_within(found, inventory.findings, narrowing), name))

        effects = {}
        for part, found in sure.items():
            certain = own_effects(found).union(*(theirs.get(d, ()) for d in found.dependencies))
            doubtful = own_effects(possible[part]) - certain
            if any(key in ("env", "writes") for key, _ in doubtful):
                obstacles.add(f"{_BY_NAME} needs variables or paths")
            if _ANY_VARIABLE in certain:
                obstacles.add("it reads a variable whose name is not known")
            effects[part] = (certain - {_ANY_VARIABLE}) | as_possible(doubtful)
        version, unknown = installed.version, min(obstacles, default="")
        return Package(name, self._language, installed.distribution, version, unknown, effects)

    def _dependencies(
        self, needed: Iterable[Dependency], folders: list[Path], above: tuple[str, ...]
    ) -> Iterator[tuple[list[Dependency], Package]]:
        by_package = defaultdict(list)
        for each in needed:
            by_package[each.package].append(each)
        for name in sorted(by_package.keys() - above):
            uses = by_package[name]
            yield uses, self.read(name, {each.part for each in uses}, folders, above)


def _because_of(dependency: Package) -> str:
    """In a chain of dependencies, only the last is named."""
    name, reason = dependency.name, dependency.unknown
    if reason.startswith("it uses "):
        return reason
    if reason.startswith("it "):
        return f"it uses `{name}`, which {reason.removeprefix('it ')}"
    return f"it uses `{name}`, where {reason}"


def _within(reached: Reached, findings: Iterable[Finding], narrowing: Narrowing) -> list[Finding]:
    """A finding in a data file counts for every part, and so does a variable that loading needs."""

    def is_reached(finding: Finding) -> bool:
        file, line = finding.site[:2]
        units = narrowing.outline(file).units if file in narrowing.files else ()
        holding = [i for i, unit in enumerate(units) if unit.first_line <= line <= unit.last_line]
        if not holding or (file, holding[-1]) in reached.units:
            return True
        return finding.required and not narrowing.read(file).splitlines()[line - 1][:1].isspace()

    return list(filter(is_reached, findings))
