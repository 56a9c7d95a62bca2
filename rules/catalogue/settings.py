"""Turns rows for frameworks' settings into hooks.

A setting is a name in a module's or a class's body, a key of a mapping, an item that is assigned,
or a keyword of `from_mapping`. To a row it looks like a call: its own value is at position 0, and
the settings around it are the keywords. An entry's keywords are the other keys of its mapping, and
`settings.NAME` for a setting.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from portlint.api import (
    Binding,
    Call,
    Found,
    Hook,
    Mapping,
    Project,
    Site,
    Undecided,
    Value,
    on_binding,
    on_mapping,
    on_method,
)

from . import effects
from .rows import Effects, SettingRow, Spec, listed

_LISTS_OF_PARTS = ("INSTALLED_APPS", "MIDDLEWARE", "AUTHENTICATION_BACKENDS")
"""Django is told to use a package by a string in one of these."""


class _Setting(NamedTuple):
    value: Value
    neighbour: Callable[[str], Value | None]

    def argument(self, position: int | None, *keywords: str, surely: bool = False) -> Value | None:
        return self.value if position == 0 else _first(map(self.neighbour, keywords))


def hooks(rows: Iterable[SettingRow]) -> Iterator[Hook]:
    by_name: dict[str, list[SettingRow]] = {}
    for row in rows:
        yield on_mapping(*row.names, *row.entries)(partial(_in_mapping, row))
        for name in row.names:
            by_name.setdefault(name, []).append(row)
    if by_name:
        yield on_binding("|".join(map(re.escape, by_name)))(partial(_bound, by_name))
        yield on_method("from_mapping", packages=("flask", "quart"))(partial(_passed, by_name))


def _bound(rows: dict[str, list[SettingRow]], binding: Binding) -> Iterator[Found | Undecided]:
    neighbour = partial(_nearest, binding.project, binding.site)
    for row in rows[binding.name]:
        if _is_used(row, binding.project):
            yield from _find(row, _Setting(binding.value, neighbour), row.effects)


def _passed(rows: dict[str, list[SettingRow]], call: Call) -> Iterator[Found | Undecided]:
    def neighbour(name: str) -> Value | None:
        return call.argument(None, name, surely=True) or _nearest(call.project, call.site, name)

    for name in call.keywords:
        for row in rows.get(name, ()):
            if _is_used(row, call.project) and (value := neighbour(name)):
                yield from _find(row, _Setting(value, neighbour), row.effects)


def _in_mapping(row: SettingRow, mapping: Mapping) -> Iterator[Found | Undecided]:
    def neighbour(name: str) -> Value | None:
        found = mapping.value.get(name)
        if found is None and (row.names or name.startswith("settings.")):
            return _nearest(mapping.project, mapping.site, name)
        return found

    for name in (*row.names, *row.entries):
        if (value := mapping.value.get(name)) and _is_used(row, mapping.project):
            for effect, spec in row.effects:
                at = mapping.site_of(_key(spec, mapping) or name)
                for found in _find(row, _Setting(value, neighbour), [(effect, spec)]):
                    yield found._replace(at=found.at or at) if isinstance(found, Found) else found


def _find(row: SettingRow, setting: _Setting, chosen: Effects) -> Iterator[Found | Undecided]:
    for value in [each for _, each in setting.value.entries()] if row.each else [setting.value]:
        yield from effects.find(setting._replace(value=value), chosen)


def _key(spec: Spec, mapping: Mapping) -> str | None:
    return next(filter(mapping.value.get, listed(spec.get("keyword"))), None)


def _nearest(project: Project, site: Site, name: str) -> Value | None:
    """Another setting: in the class above, else in the same file, else anywhere."""
    name = name.removeprefix("settings.")
    classes = list(project.classes_with(name))
    above = [cls for cls in classes if cls.site.file == site.file and cls.site.line <= site.line]
    files = sorted(project.files_binding(name), key=lambda path: path != site.file)
    return (
        _first(cls.member(name) for cls in reversed(above))
        or _first(project.module_value(path, name) for path in files)
        or _first(cls.member(name) for cls in classes)
        or _first(each.value for each in project.keyed(name))
    )


def _first(values: Iterable[Value | None]) -> Value | None:
    return next(filter(None, values), None)


def _is_used(row: SettingRow, project: Project) -> bool:
    if not row.used_by or any(map(project.files_using, row.used_by)):
        return True
    return any(_is_within(part, row.used_by) for part in _installed(project))


def _is_within(name: str, packages: Sequence[str]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def _installed(project: Project) -> Iterator[str]:
    for name in _LISTS_OF_PARTS:
        in_files = (project.module_value(path, name) for path in project.files_binding(name))
        in_classes = (cls.member(name) for cls in project.classes_with(name))
        for parts in filter(None, (*in_files, *in_classes)):
            yield from parts.elements().literals()
