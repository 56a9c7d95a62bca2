"""Finds, through the word index, the nodes in other units that read a name or an attribute."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from portlint.analysis.flow.resolver import Owner, Resolver
from portlint.analysis.flow.uses import ONLY_READ, literal_at, uses_of
from portlint.analysis.index.program import Code, File, Place, UnitId
from portlint.analysis.index.users import Chosen
from portlint.analysis.values.atoms import Module, Values
from portlint.ir import nodes as ir
from portlint.ir import words
from portlint.ir.graph import TOP
from portlint.ir.nodes import NodeId


class BudgetSpent(Exception):
    """A flow has come to more units than it may read."""


class UnitBudget:
    """The units that one flow has read. Lowering and evaluating them is nearly all of its cost."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._read: set[UnitId] = set()

    def spend(self, units: Iterable[UnitId]) -> None:
        fresh = set(units) - self._read
        if len(self._read) + len(fresh) > self._most:
            raise BudgetSpent
        self._read |= fresh


class Reader(NamedTuple):
    code: Code
    node: NodeId
    is_certain: bool = True
    """False for an attribute of the right name on an object that is not known."""


class Readers:
    def __init__(self, resolver: Resolver, budget: UnitBudget, *, changes_only: bool) -> None:
        """`changes_only` leaves out the units that only look up members of what they read."""
        self._resolver = resolver
        self._program = resolver.program
        self._users = resolver.program.users
        self._budget = budget
        self._changes_only = changes_only

    def of_variable(self, file: File, name: str) -> Iterator[Reader]:
        """Of a module's name, in that module."""
        return self._mentions(self._users.of_variable(file, name, self._changes_only), name)

    def of_export(self, file: File, member: str) -> Iterator[Reader]:
        """Of what `from file import member` gives, and of that name on the module itself."""
        users = self._users.of_export(file, member, self._changes_only)
        for unit, path, name in users.imports:
            yield from _imports_in(self._program.code(unit), path, name)
        for name, units in users.variables:
            yield from self._mentions(units, name)
        for word, name, chosen in users.attributes:
            yield from self._owned(chosen, word, partial(self._has_export, file, member, name))

    def _has_export(self, file: File, member: str, name: str, holders: Values) -> bool | None:
        paths = (each.path for each in holders if type(each) is Module)
        is_held = any(self._users.holds_export(file, member, path, name) for path in paths)
        return is_held or self._resolver.is_owner(holders, "")

    def imports_of(self, file: File) -> Iterator[tuple[Reader, str | None]]:
        """Each import of a JavaScript module, with the member that it takes, if it takes one."""
        importers = self._program.imports.files_importing(file.path)
        # These cost no budget: such a file is lowered already, and most only look up members.
        for code in (self._program.code((each.path, 0)) for each in importers):
            for node_id in code.graph.landmarks:
                node = code.nodes[node_id]
                if type(node) is ir.Import and _source(code, node) == file.path:
                    yield Reader(code, node_id), node.member

    def of_module(self, file: File) -> Iterator[Reader]:
        """The nodes that hold the module itself."""
        resolver = self._resolver
        for importer in self._users.holding_module(file):
            for each in self._imported_names(importer, file):
                if resolver.is_owner(resolver.values(each.code, each.node, ()), file.path):
                    yield each

    def _imported_names(self, importer: File, module: File) -> Iterator[Reader]:
        """The reads of whatever the importer's statements that load the module may call it."""
        name, language = module.language.module_name(module.path), importer.language
        for index, unit in enumerate(importer.units):
            whole = (each for each in unit.imports if each.member in (None, name))
            loading = [e for e in whole if module.path in language.loaded_files(importer.path, e)]
            if loading and (code := self._unless_only_imports(importer, index)):
                landmarks = code.graph.landmarks
                yield from (Reader(code, n) for n in landmarks if type(code.nodes[n]) is ir.Import)
            for each in loading:
                # `import app.config` binds `app`, and the module is read as `app.config`.
                word = each.local if each.loads == each.module else words.attribute(name)
                yield from self.of_variable(importer, word)
                if unit.only_imports and not language.keys_are_attributes:
                    yield from self.of_export(importer, each.local)  # It may be imported from here.

    def of_attribute(self, name: str, owner: Owner | None) -> Iterator[Reader]:
        """With no `owner`, of that attribute on anything."""
        resolver = self._resolver
        line = resolver.ancestors(owner) if isinstance(owner, tuple) else ()
        cls = getattr(line[0][0].nodes[line[0][1]], "name", "") if line else ""
        ancestors = frozenset(code.id for code, _ in line)
        units = self._users.of_attribute(name, self._changes_only, cls, ancestors)
        is_owner = None if owner is None else partial(resolver.is_owner, owner=owner)
        return self._owned(units, words.attribute(name), is_owner)

    def of_key(self, name: str) -> Iterator[Reader]:
        """The look-ups of that key, in any mapping."""
        for code in self._lowered(self._users.of_word(words.looked_up(name))):
            for node_id, node in enumerate(code.nodes):
                if literal_at(code.nodes, _key_looked_up(code, node)) == name:
                    yield Reader(code, node_id, is_certain=False)

    def receivers(self, classes: Sequence[Place], name: str) -> Iterator[Reader]:
        """The `self`, or with that `name` the `cls`, of each method of these classes."""
        for code, cls in classes:
            file, methods = code.file, set(code.file.methods_of(code.id[1]))
            units = self._users.of_variable(file, name, self._changes_only)
            for each in (code, *self._lowered([unit for unit in units if unit[1] in methods])):
                for scope in each.graph.scopes[1:]:
                    is_method = scope.owner == cls if each is code else scope.parent == TOP
                    roles = ("classmethod",) if name == "cls" else ("method", "property")
                    if is_method and scope.role in roles:
                        yield from (Reader(each, first) for first in scope.parameters[:1])

    def _owned(
        self, units: Chosen, word: str, is_owner: Callable[[Values], bool | None] | None
    ) -> Iterator[Reader]:
        for code in self._lowered(units):
            for node_id in code.graph.mentions.get(word, ()):
                if self._changes_only and all(u.kind in ONLY_READ for u in uses_of(code, node_id)):
                    continue  # Finding whose attribute it is would cost more than all the rest.
                node, verdict = code.nodes[node_id], None
                if is_owner and type(node) is ir.Attribute:
                    verdict = is_owner(self._resolver.values(code, node.base, ()))
                if verdict is not False:
                    yield Reader(code, node_id, is_certain=bool(verdict))

    def _mentions(self, units: list[UnitId], word: str) -> Iterator[Reader]:
        for code in self._lowered(units):
            yield from (Reader(code, node) for node in code.graph.mentions.get(word, ()))

    def _lowered(self, units: Chosen) -> Iterable[Code]:
        if units is None:
            raise BudgetSpent
        self._budget.spend(units)
        self._program.prefetch(units)
        return map(self._program.code, sorted(units, key=self._program.rank))

    def _unless_only_imports(self, file: File, index: int) -> Code | None:
        return None if file.units[index].only_imports else self._program.code((file.path, index))


def _key_looked_up(code: Code, node: ir.Node) -> NodeId | None:
    if type(node) is ir.Call and getattr(code.nodes[node.callee], "name", "") in ("get", "pop"):
        return next(iter(node.arguments), None)
    return node.key if type(node) is ir.Item else None


def _imports_in(code: Code, path: str, member: str) -> Iterator[Reader]:
    for node_id in code.graph.landmarks:
        node = code.nodes[node_id]
        if type(node) is ir.Import and node.member == member and _source(code, node) == path:
            yield Reader(code, node_id)


def _source(code: Code, node: ir.Import) -> str | None:
    return code.file.language.resolve(code.file.path, node.module)
