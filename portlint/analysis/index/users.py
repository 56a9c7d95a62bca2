"""Chooses, from outlines alone, the units that a flow has to read.

Each choice is one query, with as little in its answer as the flow needs. So an edit to one of the
many files that only look up `settings.DEBUG` leaves the answer, and what rests on it, unchanged.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.index.dependencies import query
from portlint.analysis.index.imports import usual_names
from portlint.analysis.limits import Limits
from portlint.ir import words
from portlint.ir.outline import COMPUTED, EVERYTHING, UnitId

if TYPE_CHECKING:
    from portlint.analysis.index.program import File, Program

Chosen = list[UnitId] | None
"""None if they are more than any flow may read."""


class ExportUsers(NamedTuple):
    imports: list[tuple[UnitId, str, str]]
    """Each unit that imports it among other statements, with the file and the name imported."""
    variables: list[tuple[str, list[UnitId]]]
    """The names that files import it as, with the units that use each."""
    attributes: list[tuple[str, str, Chosen]]
    """The words for it as a module's attribute, each with the attribute and its units."""


class Users:
    """With `changes_only`, a method leaves out the units that only look up the value's members."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.dependencies = program.dependencies
        self._holders = cache(self._find_holders)

    def of_variable(self, file: File, name: str, changes_only: bool) -> list[UnitId]:
        harmless = file.mentioning(words.only_looked_into(name)) if changes_only else ()
        return [(file.path, index) for index in file.mentioning(name) if index not in harmless]

    @query
    def of_word(self, word: str) -> Chosen:
        return _capped(self._program.mentions(word))

    @query
    def of_attribute(
        self, name: str, changes_only: bool, cls: str, ancestors: frozenset[UnitId]
    ) -> Chosen:
        """For a class, unrelated classes' reads of their own attributes are left out."""
        program, units = self._program, self._reading(words.attribute(name), name, changes_only)
        if ancestors:
            family = ancestors.union(program.possible_heirs(cls))
            own = set(program.mentions(words.own_attribute(name)))
            own.difference_update(program.mentions(words.also_foreign(name)), family)
            owners = {unit: (unit[0], program.unit(unit).owner) for unit in own}
            others = {u for u, cls in owners.items() if cls[1] is not None and cls not in family}
            units = [unit for unit in units if unit not in others]
        return _capped(units)

    @query
    def of_export(self, file: File, member: str, changes_only: bool) -> ExportUsers:
        found, imports = ExportUsers([], [], []), self._program.imports
        spellings: set[tuple[str, str]] = set()
        for holder, name in self._holders(file, member):
            for importer, index, _ in imports.importers(holder.path, name):
                if not importer.units[index].only_imports:
                    found.imports.append(((importer.path, index), holder.path, name))
            if (holder, name) != (file, member) and (
                units := self.of_variable(holder, name, changes_only)
            ):
                found.variables.append((name, units))
            if holder.language.is_distinctive(name):
                spellings.add((words.attribute(name), name))
            else:
                spellings.update(
                    (words.member(a, name), name) for a in imports.module_aliases(holder)
                )
        for word, name in sorted(spellings):
            if units := self._reading(word, name, changes_only):
                found.attributes.append((word, name, _capped(units)))
        return found

    @query
    def holds_export(self, file: File, member: str, path: str, name: str) -> bool:
        """Whether the module at `path` has the file's member under that name."""
        return any(
            (each.path, local) == (path, name) for each, local in self._holders(file, member)
        )

    @query
    def holding_module(self, module: File) -> list[File]:
        """The files that import the module itself, and not only names from it."""
        members = (None, module.language.module_name(module.path))
        return [
            file
            for file in self._program.imports.files_importing(module.path)
            if any(
                each.member in members
                and module.path in file.language.loaded_files(file.path, each)
                for unit in file.units
                for each in unit.imports
            )
        ]

    @query
    def assigning_in_module(self, module: File, name: str) -> list[UnitId]:
        """The units that assign this attribute, on the module's name or where it is imported."""
        aliases = self._program.imports.module_aliases(module)
        spellings = (words.stored(words.member(alias, name)) for alias in aliases)
        named = {unit for word in spellings for unit in self._program.mentions(word)}
        holding = {file.path for file in self.holding_module(module)}
        units = self._program.mentions(words.stored(words.attribute(name)))
        return [unit for unit in units if unit in named or unit[0] in holding]

    @query
    def assigning_computed(self, cls: str) -> list[UnitId]:
        """The units with a `setattr(obj, name, …)` that name the class, or `obj` after it."""
        mentions = self._program.mentions
        holders = (prefix + each for each in usual_names(cls) for prefix in ("", "_"))
        spellings = [cls, *(words.stored(words.member(each, COMPUTED)) for each in holders)]
        likely = {unit for word in spellings for unit in mentions(word)}
        return [u for u in mentions(words.stored(words.attribute(COMPUTED))) if u in likely]

    @query
    def heirs_defining(self, cls: str, member: str) -> list[UnitId]:
        """The units that may define a descendant of a class so named, which has that member."""
        return [
            unit for unit in self._program.possible_heirs(cls) if self._may_define(unit, member)
        ]

    def _may_define(self, unit_id: UnitId, name: str) -> bool:
        file, index = self._program.files[unit_id[0]], unit_id[1]
        unit = file.units[index]
        if not unit.is_class or name in unit.methods or name in unit.fields:
            return True
        return bool(file.methods_storing(index, name))

    def _find_holders(self, file: File, member: str) -> list[tuple[File, str]]:
        """The file, and each whose top level imports the member, directly or not, with its name."""
        holders, seen = [(file, member)], {(file, member)}
        for holder, name in holders:
            for importer, index, local in self._program.imports.importers(holder.path, name):
                unit = importer.units[index]
                is_starred = any(each.local == EVERYTHING for each in unit.imports)
                if (unit.only_imports or is_starred) and (importer, local) not in seen:
                    seen.add((importer, local))
                    holders.append((importer, local))
        return holders

    def _reading(self, word: str, attribute: str, changes_only: bool) -> list[UnitId]:
        only_reads = words.only_looked_into(words.attribute(attribute))
        harmless = set(self._program.mentions(only_reads)) if changes_only else ()
        return [unit for unit in self._program.mentions(word) if unit not in harmless]


def _capped(units: Iterable[UnitId]) -> Chosen:
    chosen = list(units)
    return None if len(chosen) > max(Limits.flow_units, Limits.combinations) else chosen
