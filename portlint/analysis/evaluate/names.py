"""What modules' names hold, through imports of every form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.index.program import Code, File
from portlint.analysis.values.atoms import (
    UNKNOWN,
    ExternalRef,
    Module,
    Scalar,
    Table,
    Values,
    filled_in_later,
    join,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.outline import COMPUTED, EVERYTHING

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


class Names:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._program = evaluator.program
        self._final: dict[tuple[str, str], Values | None] = {}
        self._loaded: dict[tuple[str, str], Values | None] = {}

    def read(self, node: ir.Global, code: Code) -> Values:
        file, name = code.file, node.name
        if node.deferred:
            found = self.final(file, name)
            if found is not None and (earlier := self._while_loading(code, name)):
                found = join([found, *earlier])
        elif (found := self._in_class_body(code, name)) is None:
            position = code.id[1] if code.unit.owner is None else code.unit.owner
            found = self._before(file, name, position)
            if found is not None and name in file.rebinders:
                found = join([found, *self._rebound(file, name, position)])
            if found is None and not file.language.is_ambient(name):
                found = self.final(file, name)  # It is hoisted, or quoted in an annotation.
            found = self._with_computed(file, name, found, position)
        if found is None:
            found = self._evaluator.language_of(file).implicit_global(file.path, name)
        if found is None:
            found = (ExternalRef(name),) if file.language.is_ambient(name) else UNKNOWN
        return found

    def _while_loading(self, code: Code, name: str) -> list[Values]:
        """What a function sees if the module calls it before giving the name its last value."""
        file, own = code.file, code.id[1]
        later = (index for index in file.binders.get(name, ()) if index > own)
        return [self._before(file, name, i) or () for i in later if _is_used_by(file, own, i)]

    def _in_class_body(self, code: Code, name: str) -> Values | None:
        """A class's methods are units of their own, yet share its body's names."""
        owner = code.unit if code.unit.owner is None else code.file.units[code.unit.owner]
        is_member = name in owner.methods or (owner is not code.unit and name in owner.fields)
        cls = self._evaluator.objects.class_of_unit(code) if is_member else None
        return self._evaluator.objects.own_member(cls, name) if cls else None

    def final(self, file: File, name: str) -> Values | None:
        """What the name may hold once the module has run, or None if it has no such name."""
        key = (file.path, name)
        if key in self._final:
            return self._final[key]
        return self._evaluator.memo.memoize(
            self._final,
            key,
            lambda: self._after_running(file, name),
            lambda is_cycle: self._as_loaded(file, name) if is_cycle else UNKNOWN,
        )

    def _as_loaded(self, file: File, name: str) -> Values | None:
        """What the module's own top level leaves in it, on which every later change builds."""
        key, end = (file.path, name), len(file.units)
        if key in self._loaded:
            return self._loaded[key]
        return self._evaluator.memo.memoize(
            self._loaded,
            key,
            lambda: self._before(file, name, end),
            lambda _: self._before(file, name, end, follow_imports=False),
        )

    def _after_running(self, file: File, name: str) -> Values | None:
        loaded = self._with_computed(file, name, self._as_loaded(file, name))
        groups = [loaded, *self._rebound(file, name)]
        present = [group for group in groups if group is not None]
        if not present:
            return None
        held = join(present)
        if member := file.language.exported_as(name):
            held = self._evaluator.aliasing.in_attribute(Module(file.path), member, held)
        return filled_in_later(held)

    def _with_computed(
        self, file: File, name: str, held: Values | None, by: int | None = None
    ) -> Values | None:
        """Adds what `globals()[key] = …` may have put there.

        Unsound: only data is taken to be replaced, and never a function, a class or a module.
        """
        is_data = held is None or any(type(atom) in (Text, Scalar, Table) for atom in held)
        if not is_data or not (COMPUTED in file.binders or COMPUTED in file.rebinders):
            return held
        own = [each for each in file.binders.get(name, ()) if by is None or each < by]
        later = range(own[-1] + 1 if own else 0, len(file.units) if by is None else by)
        stores = [i for i in file.binders.get(COMPUTED, ()) if i in later]
        tables = [self._bound_by(file, index, COMPUTED, False) or () for index in stores]
        tables += self._rebound(file, COMPUTED, by)
        found = containers.computed(join(tables), name, known_keys_only=held is None)
        return join([held or (), found]) if found else held

    def _rebound(self, file: File, name: str, by: int | None = None) -> list[Values]:
        """What functions put in the name; with `by`, those that may have run by that unit."""
        groups: list[Values] = []
        for index in file.rebinders.get(name, ()):
            if by is not None and not _is_used_by(file, index, by):
                continue
            code = self._program.code((file.path, index))
            for node in code.graph.rebinds.get(name, ()):
                groups.append(self._evaluator.evaluate(node, self._evaluator.top(code)))
        return groups

    def _before(
        self, file: File, name: str, end: int, follow_imports: bool = True
    ) -> Values | None:
        binders = file.binders.get(name, [])
        stars = self._program.imports.stars_offering(file, name) if follow_imports else set()
        found: list[Values] = []
        reader = file.units[end].branch if end < len(file.units) else None
        settled = set()
        for index in sorted({*binders, *stars}, reverse=True):
            unit = file.units[index]
            if index >= end or unit.branch in settled:
                continue
            starred = self._starred(file, index, name) if index in stars else None
            is_sure = starred is not None and unit.first_line == unit.last_line
            may_bind = index in binders and not is_sure
            bound = self._bound_by(file, index, name, follow_imports) if may_bind else None
            found += [each for each in (starred, bound) if each is not None]
            if is_sure or bound is not None:
                if unit.branch in (None, reader):
                    return join(found)
                settled.add(unit.branch)
        if settled and file.language.is_ambient(name):  # Those branches may not have run.
            found.append((ExternalRef(name),))
        return join(found) if found else None

    def _bound_by(self, file: File, index: int, name: str, follow_imports: bool) -> Values | None:
        unit = file.units[index]
        if unit.only_imports:
            named = (each for each in unit.imports if each.local == name)
            held = (self.imported(file, each.module, each.member) for each in named)
            return join(held) if follow_imports else None
        code = self._program.code((file.path, index))
        export = code.graph.exports.get(name)
        return (
            None if export is None else self._evaluator.evaluate(export, self._evaluator.top(code))
        )

    def _starred(self, file: File, index: int, name: str) -> Values | None:
        found = []
        for imported in file.units[index].imports:
            if imported.local != EVERYTHING:
                continue
            path = file.language.resolve(file.path, imported.module)
            if path is None:
                dotted = f"{file.language.outside_name(imported.module)}.{name}"
                if self._evaluator.models.knows(dotted) or self._evaluator.language_of(file).knows(
                    dotted
                ):
                    found.append(self.imported(file, imported.module, name))
            elif path in self._program.files:
                values = self.final(self._program.files[path], name)
                found += [] if values is None else [values]
        return join(found) if found else None

    def imported(self, file: File, module: str, member: str | None) -> Values:
        language = self._evaluator.language_of(file)
        path = self._program.resolved(file, module)
        if path is None:
            outside = ExternalRef(file.language.outside_name(module))
            if member is None:
                return (outside,)
            return self._evaluator.objects.outside_attribute(outside, member, language)
        if member is None:
            return language.exported(self._evaluator, Module(path), None) or (Module(path),)
        # `from . import x` in a package's own file means its submodule, not the name being bound.
        own = self._program.submodule(file, path, member) if path == file.path else None
        return (Module(own),) if own else self.member(Module(path), member, file)

    def member(self, module: Module, name: str, reader: File) -> Values:
        file, language = self._program.files.get(module.path), self._evaluator.language_of(reader)
        found = language.exported(self._evaluator, module, name)
        if found is None and file:
            found = self.final(file, name)
        if found is None and (submodule := self._program.submodule(reader, module.path, name)):
            return (Module(submodule),)
        if found is None:
            found = language.implicit_global(module.path, name)
        if found is None and file:
            found = language.computed_global(self._evaluator, file, name)
        return UNKNOWN if found is None else found


def _is_used_by(file: File, definition: int, end: int) -> bool:
    """Whether a later unit, up to `end`, mentions what this one defines."""
    owner = file.units[definition].owner
    names = file.units[definition if owner is None else owner].binds
    users = (user for name in names for user in file.mentioning(name))
    return any(definition < user <= end for user in users)
