"""Decides which units are worth lowering, and where in a unit evaluation starts.

A value is *tracked* if a hook may be reached through it: `os`, a wrapper, an object with a
wrapping method. Hooks give the first *hot* words. A name becomes hot once it is found to hold a
tracked value, and then every unit that mentions it is examined.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.discover.agenda import Agenda
from portlint.analysis.hooks import HookTable
from portlint.analysis.index.program import Code, File, Program, UnitId
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.outline import EVERYTHING, Imported

if TYPE_CHECKING:
    from portlint.analysis.values.frames import Place

_COMMON_NAMES = frozenset(
    """add append apply build call clear close connect copy create data decode delete dump encode
    execute exists extend filter find format get handle index init insert items join keys list
    load log move name open parse path pop post process push put read remove rename render replace
    request reset run save send set setdefault setup split start stop update url validate value
    values write""".split()  # noqa: SIM905
)
_RARE = 30
_FEW_DEFINITIONS = 3


def is_distinctive(name: str) -> bool:
    """Whether a member's name alone is good evidence of whose member it is."""
    return name not in _COMMON_NAMES and not name.startswith("__") and name != "constructor"


class Watch(NamedTuple):
    """The functions, classes and method names that one node's examination asked about."""

    since: int
    subjects: set[Place | str]


class Interest:
    def __init__(self, program: Program, hooks: HookTable) -> None:
        self._program = program
        self._hooks = hooks
        self.hot_words: set[str] = set()
        self._hot_names: dict[str, set[str]] = defaultdict(set)
        self._class_words: dict[UnitId, set[str]] = {}
        packages = {imported.module.partition(".")[0] for _, _, imported in program.imports()}
        self._methods = list(hooks.method_words(packages))
        self._method_words = {words.attribute(name) for name, _ in self._methods}
        self._key_words = set(map(words.key, hooks.keys))
        self._watchers: dict[Place | str, set[UnitId]] = defaultdict(set)
        self._clock = 0
        self._changed_at: dict[Place | str, int] = {}
        self._watch = Watch(0, set())
        self.examining: UnitId = ("", 0)
        self.agenda = Agenda(program)

    def start(self) -> None:
        hooks = self._hooks
        self._schedule(word for _, leading in self._methods for word in leading)
        self._schedule([*self._key_words, *map(words.text, hooks.needles)])
        verdicts: dict[str, bool] = {}
        for language in {file.language for file in self._program.files.values()}:
            self.heat_words(filter(language.is_ambient, {*hooks.children(""), *language.leads}))
        for file in self._program.files.values():
            everything = file.outline.eager or hooks.watches_every_call
            for index, unit in enumerate(file.units):
                if everything or any(map(hooks.bindings.fullmatch, (*unit.binds, *unit.fields))):
                    self.agenda.add([(file.path, index)])
            for dotted, indexes in file.outline.imported_names.items():
                if dotted not in verdicts:
                    is_lead = dotted.removesuffix("()") in file.language.leads
                    verdicts[dotted] = is_lead or hooks.passes_through(dotted)
                if verdicts[dotted]:
                    self.agenda.add((file.path, index) for index in indexes)
        for file, index, imported in self._program.imports():
            self._start_from(imported, file, index)

    def widen_to_everything(self) -> None:
        files = self._program.files.values()
        self.agenda.add((file.path, index) for file in files for index in range(len(file.units)))

    def _start_from(self, imported: Imported, file: File, index: int) -> None:
        unit = file.units[index]
        if imported.local == EVERYTHING:
            for name in self._hooks.children(file.language.outside_name(imported.module)):
                self.heat_name(file, name)
        elif imported.local in unit.binds and self._leads_outside(file, *imported[1:3]):
            self.agenda.add([(file.path, index)])
            if unit.only_imports:
                # `imported_names` has already told which of this file's units get far enough.
                self.heat_name(file, imported.local, mentioned_here=False)

    def _schedule(self, hot: Iterable[str]) -> None:
        for word in hot:
            self.agenda.add(self._program.mentions(word))

    def _leads_outside(self, file: File, module: str, member: str | None) -> bool:
        language = file.language
        name = language.outside_name(module) + (f".{member}" if member else "")
        leads = self._hooks.leads_to(name) or name in language.leads
        return leads and language.resolve(file.path, module) is None

    # Learning

    def heat_words(self, hot: Iterable[str]) -> None:
        fresh = set(hot) - self.hot_words
        self.hot_words |= fresh
        self._schedule(fresh)

    def heat_name(self, file: File, name: str, mentioned_here: bool = True) -> None:
        pending = [(file, name)]
        while pending:
            file, name = pending.pop()
            if name in self._hot_names[file.path]:
                continue
            self._hot_names[file.path].add(name)
            if mentioned_here:
                self.agenda.add((file.path, i) for i in file.outline.mentions.get(name, ()))
            mentioned_here = True
            self.heat_words(words.member(a, name) for a in self._program.module_aliases(file))
            for importer, index, local in self._program.importers(file.path, name):
                unit = importer.units[index]
                if unit.only_imports or any(each.local == EVERYTHING for each in unit.imports):
                    pending.append((importer, local))
                self.agenda.add([(importer.path, index)])

    def heat_member(self, name: str, is_method: bool) -> bool:
        """False if the name is too widely used to follow on just any receiver."""
        anywhere, own = words.attribute(name), words.own_attribute(name)
        if is_distinctive(name) and (is_method or self._is_rare(anywhere)):
            self.heat_words([anywhere])
            return True
        if not name.endswith("__"):
            self.heat_words(filter(self._is_rare, (anywhere, own)))
        return False

    def heat_if_rare(self, name: str) -> None:
        """A module's member may be read through any variable that holds the module."""
        self.heat_words(filter(self._is_rare, [words.attribute(name)]))

    def names_one_method(self, name: str) -> bool:
        """Whether a call of this name on an unknown receiver is likely the project's method."""
        return is_distinctive(name) and self._program.definitions[name] <= _FEW_DEFINITIONS

    def _is_rare(self, word: str) -> bool:
        return len(self._program.mentions(word)) <= _RARE

    def heat_in_class(self, code: Code, hot: set[str]) -> None:
        """Words that are hot only in one class's methods."""
        known = self._class_words.setdefault(code.id, set())
        if fresh := hot - known:
            known |= fresh
            own = {code.id[1], *code.file.methods_of(code.id[1])}
            for word in fresh:
                mentioning = own.intersection(code.file.outline.mentions.get(word, ()))
                self.agenda.add((code.file.path, index) for index in mentioning)

    def begin(self, unit: UnitId) -> None:
        self.examining = unit
        self.new_watch()

    def new_watch(self) -> Watch:
        self._watch = Watch(self._clock, set())
        return self._watch

    def watch(self, subject: Place | str) -> None:
        """What is being examined depends on what is known about the subject."""
        self._watch.subjects.add(subject)
        self._watchers[subject].add(self.examining)
        if not isinstance(subject, str):
            self.agenda.note_need(self.examining, subject[0].id)

    def is_current(self, watch: Watch) -> bool:
        return all(self._changed_at.get(subject, 0) <= watch.since for subject in watch.subjects)

    def changed(self, subject: Place | str) -> None:
        self._clock += 1
        self._changed_at[subject] = self._clock
        self.agenda.add(self._watchers.get(subject, ()))

    def again(self, unit: UnitId) -> None:
        self.agenda.add([unit])

    # Starting points

    def sources(self, code: Code) -> Iterator[NodeId]:
        """The nodes that may hold a tracked value without having got it from another node."""
        file, graph = code.file, code.graph
        owner = code.id if code.unit.owner is None else (file.path, code.unit.owner)
        in_class = self._class_words.get(owner, set())
        for hot in (self.hot_words, self._hot_names[file.path], in_class):
            for word in graph.mentions.keys() & hot:
                yield from graph.mentions[word]
        for node_id in graph.landmarks:
            node = code.nodes[node_id]
            if isinstance(node, ir.Import) and self._is_hot(file, node):
                yield node_id
        for scope in graph.scopes if "cls" in in_class else ():
            if scope.role == "classmethod":
                yield from (
                    p for p in scope.parameters[:1] if getattr(code.nodes[p], "name", "") == "cls"
                )

    def _is_hot(self, file: File, node: ir.Import) -> bool:
        if file.outline.eager:  # Its imports are evaluated, and what they give is then watched.
            return True
        path = file.language.resolve(file.path, node.module)
        if path is None:
            return self._leads_outside(file, node.module, node.member)
        return node.member in self._hot_names.get(path, ())

    def triggers(self, code: Code) -> Iterator[NodeId]:
        """The nodes that are events by their own words: methods, keys, strings and names."""
        graph, nodes, hooks = code.graph, code.nodes, self._hooks
        for word in graph.mentions.keys() & self._method_words:
            for attribute in graph.mentions[word]:
                users = graph.users[attribute]
                yield from (user for user in users if isinstance(nodes[user], ir.Call))
        for word in graph.mentions.keys() & self._key_words:
            yield from (n for n in graph.mentions[word] if may_be_a_mapping(code, nodes[n]))
        for node_id in graph.landmarks:
            node = nodes[node_id]
            if isinstance(node, ir.Constant) and any(n in str(node.value) for n in hooks.needles):
                yield node_id
        if any(map(hooks.bindings.fullmatch, (*code.unit.binds, *code.unit.fields))):
            for node_id, node in enumerate(nodes):
                if isinstance(node, ir.Binding) and code.scope_of[node_id] == TOP:
                    yield node_id
        if hooks.watches_every_call:
            yield from (node_id for node_id, node in enumerate(nodes) if isinstance(node, ir.Call))


def may_be_a_mapping(code: Code, node: ir.Node) -> bool:
    """Of calls with keywords, only a built-in's: `dict(key=value)`."""
    callee = code.nodes[node.callee] if isinstance(node, ir.Call) else None
    return callee is None or (type(callee) is ir.Global and code.language.is_ambient(callee.name))


def calls_of(code: Code, callee: NodeId) -> Iterator[NodeId]:
    for user in code.graph.users[callee]:
        if isinstance(node := code.nodes[user], ir.Call) and node.callee == callee:
            yield user
