"""Decides which units are worth lowering, and where in a unit evaluation starts.

A value is *tracked* if a hook may be reached through it: `os`, a wrapper, an object with a wrapping
method. Hooks give the first *relevant* words. A name becomes relevant once it is found to hold a
tracked value, and then every unit that mentions it is examined.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from copy import copy
from functools import wraps
from typing import Any, TypeVar, cast

from portlint.analysis.discover.facts import Facts
from portlint.analysis.discover.hook_table import HookTable
from portlint.analysis.index.imports import COMMON_NAMES
from portlint.analysis.index.program import Code, File, Program, UnitId
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId
from portlint.ir.operands import holders_of
from portlint.ir.outline import EVERYTHING, Imported

F = TypeVar("F", bound=Callable[..., None])

_COMMON_WORDS = frozenset(map(words.attribute, COMMON_NAMES))
_ANYWHERE = ""
_METHODS = None
"""The key of the relevant words that have the form `receiver.method`."""


def method_key(code: Code, node: NodeId) -> str:
    """The method's name, or `store.get` for a common one.

    Unsound, to avoid noise: a common method on an unknown receiver with another name is missed.
    """
    method = code.nodes[node]
    assert isinstance(method, ir.Attribute)
    if method.name not in COMMON_NAMES:
        return method.name
    return f"{getattr(code.nodes[method.base], 'name', '').lstrip('_')}.{method.name}"


def _journalled(mark: F) -> F:
    """A replay calls the method again, since the units that it leads to may have changed."""

    @wraps(mark)
    def noted(relevance: Relevance, *arguments: Any) -> None:
        facts = relevance._facts
        journal, facts.journal = facts.journal, None
        if journal:
            journal.marks[mark.__name__, *arguments] = None
        with relevance._program.dependencies.paused():
            mark(relevance, *arguments)
        facts.journal = journal

    return cast(F, noted)


class Relevance:
    def __init__(self, program: Program, hooks: HookTable, facts: Facts) -> None:
        self._program = program
        self._hooks = hooks
        self._facts = facts
        self._agenda = facts.agenda
        self._relevant = facts.words
        packages = {imported.module.partition(".")[0] for _, _, imported in program.imports}
        self._methods = list(hooks.method_words(packages))
        self._method_words = {words.attribute(name) for name, _ in self._methods}
        own = {name for file in program.files.values() for name in file.language.always_tracked}
        self.always_tracked = own | {
            name for name, standard in hooks.likes.items() if standard in own
        }
        self._key_words = set(map(words.key, hooks.keys))
        self._keywords = set(map(words.key, hooks.keywords))
        self.configuration = sorted(self._method_words), sorted(self.always_tracked)
        """What it has taken from the project as a whole."""

    def following(self, facts: Facts) -> Relevance:
        """The same, for another search of the same program."""
        other = copy(self)
        other._facts, other._relevant, other._agenda = facts, facts.words, facts.agenda
        return other

    def start(self, files: Collection[File]) -> None:
        hooks = self._hooks
        self._schedule(word for _, leading in self._methods for word in leading)
        self._schedule(
            [
                words.CALLS_COMPUTED_MEMBER,
                *self._key_words,
                *self._keywords,
                *map(words.text, hooks.needles),
            ]
        )
        self.mark_words(*map(words.attribute, self._leading_methods()))
        verdicts: dict[str, bool] = {}
        for language in {file.language for file in files}:
            self.mark_words(
                *filter(language.is_ambient, {*hooks.children(""), *language.always_tracked})
            )
        for file in files:
            everything = file.outline.eager or hooks.watches_every_call
            for index, unit in enumerate(file.units):
                if everything or any(map(hooks.bindings.fullmatch, (*unit.binds, *unit.fields))):
                    self._agenda.add([(file.path, index)])
                for imported in unit.imports:
                    self._start_from(imported, file, index)
            for dotted, indexes in file.outline.imported_names.items():
                if dotted not in verdicts:
                    is_lead = dotted.removesuffix("()") in self.always_tracked
                    verdicts[dotted] = is_lead or hooks.passes_through(dotted)
                if verdicts[dotted]:
                    self._agenda.add((file.path, index) for index in indexes)

    def _leading_methods(self) -> set[str]:
        """Inherited method names distinctive enough to search for, such as `model_copy`."""
        names = {name.rpartition(".")[2] for name in self.always_tracked if name.count(".") > 1}
        return {name for name in names - COMMON_NAMES if "_" in name}

    def _start_from(self, imported: Imported, file: File, index: int) -> None:
        unit = file.units[index]
        if imported.local == EVERYTHING:
            for name in self._hooks.children(file.language.outside_name(imported.module)):
                self.mark_name(file, name)
        elif imported.local in unit.binds and self._leads_outside(file, *imported[1:3]):
            self._agenda.add([(file.path, index)])
            if unit.only_imports:
                # The file's own users of the import were already chosen from `imported_names`.
                self.mark_name(file, imported.local, False)

    def _schedule(self, relevant: Iterable[str]) -> None:
        for word in relevant:
            self._agenda.add(self._program.leads_to(word))

    def _mentioning(self, file: File, word: str) -> list[UnitId]:
        return [(file.path, index) for index in file.outline.mentions.get(word, ())]

    def _leads_outside(self, file: File, module: str, member: str | None) -> bool:
        language = file.language
        name = language.outside_name(module) + (f".{member}" if member else "")
        always_tracked = self._hooks.leads_to(name) or name in self.always_tracked
        return always_tracked and language.resolve(file.path, module) is None

    # Learning

    @_journalled
    def mark_words(self, *relevant: str) -> None:
        self._schedule(self._relevant(_ANYWHERE).add(relevant))

    @_journalled
    def mark_name(self, file: File, name: str, mentioned_here: bool = True) -> None:
        """Makes a module's name relevant, and whatever each importer calls it."""
        pending, imports = [(file, name)], self._program.imports
        while pending:
            file, name = pending.pop()
            if not self._relevant(file.path).add([name]):
                continue
            if mentioned_here:
                self._agenda.add(self._mentioning(file, name))
            mentioned_here = True
            self.mark_words(*(words.member(alias, name) for alias in imports.module_aliases(file)))
            pending += ((package, name) for package in imports.packages_serving(file, name))
            for importer, index, local in imports.importers(file.path, name):
                unit = importer.units[index]
                if unit.only_imports or any(each.local == EVERYTHING for each in unit.imports):
                    pending.append((importer, local))
                self._agenda.add([(importer.path, index)])

    @_journalled
    def mark_method(self, holder: str, name: str) -> None:
        """Makes a common method name relevant where its receiver is called `holder`."""
        if self._relevant(_METHODS).add([f"{holder}.{name}"]):
            spellings = (holder, f"_{holder}", *map(words.attribute, (holder, f"_{holder}")))
            mentions = self._program.leads_to
            holders = {unit for word in spellings for unit in mentions(word)}
            files = self._program.files  # A JavaScript outline lists no local variables.
            callers = mentions(words.attribute(name))
            self._agenda.add(u for u in callers if u in holders or files[u[0]].outline.eager)

    @_journalled
    def mark_in_holders(self, module: File, name: str) -> None:
        """Makes an attribute relevant in the files that mention the module."""
        word, program = words.attribute(name), self._program
        aliases = program.imports.module_aliases(module)
        for holder in (*aliases, *map(words.attribute, aliases)):
            for file in program.files_mentioning(holder):
                if self._relevant(file.path).add([word]):
                    self._agenda.add(self._mentioning(file, word))

    @_journalled
    def mark_in_class(self, code: Code, *relevant: str) -> None:
        """Makes words relevant only in one class's methods."""
        own = {code.id[1], *code.file.methods_of(code.id[1])}
        for word in self._relevant(code.id).add(relevant):
            self._agenda.add(unit for unit in self._mentioning(code.file, word) if unit[1] in own)

    # Starting points

    def sources(self, code: Code) -> Iterator[NodeId]:
        """The nodes that may hold a tracked value without having got it from another node."""
        file, graph = code.file, code.graph
        owner = code.id if code.unit.owner is None else (file.path, code.unit.owner)
        in_class = self._relevant(owner).relevant
        for relevant in (
            self._relevant(_ANYWHERE).relevant,
            self._relevant(file.path).relevant,
            in_class,
        ):
            for word in graph.mentions.keys() & relevant:
                yield from graph.mentions[word]
        for word in (
            graph.mentions.keys() & _COMMON_WORDS if self._relevant(_METHODS).relevant else ()
        ):
            relevant = self._relevant(_METHODS).relevant
            yield from (node for node in graph.mentions[word] if method_key(code, node) in relevant)
        for node_id in graph.landmarks:
            node = code.nodes[node_id]
            if isinstance(node, ir.Import) and self._is_relevant(file, node):
                yield node_id
        for scope in graph.scopes if "cls" in in_class else ():
            first = scope.parameters[:1] if scope.role != "function" else ()
            yield from (p for p in first if getattr(code.nodes[p], "name", "") in in_class)

    def consulted_by(self, code: Code) -> tuple[list[Hashable], list[str]]:
        """The sets of relevant words that `sources` looks in, and the words that it looks for."""
        file, mentions = code.file, code.graph.mentions
        owner = code.id if code.unit.owner is None else (file.path, code.unit.owner)
        imports = [node for node in code.nodes if type(node) is ir.Import]
        paths = filter(None, (file.language.resolve(file.path, each.module) for each in imports))
        methods = (node for word in mentions.keys() & _COMMON_WORDS for node in mentions[word])
        sought = {*mentions, *(method_key(code, node) for node in methods), "cls", "self"}
        sought.update(each.member for each in imports if each.member)
        return list({_ANYWHERE, _METHODS, file.path, owner, *paths}), list(sought)

    def _is_relevant(self, file: File, node: ir.Import) -> bool:
        # JavaScript has no list of imported names, so each import is evaluated.
        if file.outline.eager:
            return True
        path = file.language.resolve(file.path, node.module)
        if path is None:
            return self._leads_outside(file, node.module, node.member)
        return node.member in self._relevant(path).relevant

    def triggers(self, code: Code) -> Iterator[NodeId]:
        """The nodes that a hook asks for by their spelling: methods, keys, strings and names."""
        graph, nodes, hooks = code.graph, code.nodes, self._hooks
        for word in graph.mentions.keys() & self._method_words:
            for attribute in graph.mentions[word]:
                users = (
                    user for each in holders_of(graph, attribute) for user in graph.users[each]
                )
                yield from (user for user in users if isinstance(nodes[user], ir.Call))
        for word in graph.mentions.keys() & self._key_words:
            yield from (n for n in graph.mentions[word] if may_be_a_mapping(code, nodes[n]))
        for word in graph.mentions.keys() & self._keywords:
            yield from (n for n in graph.mentions[word] if type(nodes[n]) is ir.Call)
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
    """A call with keywords can be a mapping only if it is a built-in's, as in `dict(key=value)`."""
    callee = code.nodes[node.callee] if isinstance(node, ir.Call) else None
    return callee is None or (
        type(callee) is ir.Global and code.file.language.is_ambient(callee.name)
    )
