"""What package.json, pyproject.toml and requirements files say about a project."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from posixpath import join
from typing import Any

_REQUIREMENT = re.compile(r"^\s*([A-Za-z][\w.-]*)", re.MULTILINE)


class Manifests:
    """Those of one folder. One that is missing or broken says nothing."""

    def __init__(self, read: Callable[[str], bytes], folder: str = "") -> None:
        self._read = read
        self._folder = folder

    @cached_property
    def _package(self) -> Any:
        return self._load("package.json", json.loads)

    @cached_property
    def _pyproject(self) -> Any:
        import tomli

        return self._load("pyproject.toml", tomli.loads)

    def _load(self, name: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self._read(join(self._folder, name)).decode("utf-8-sig"))
        except (OSError, ValueError, RecursionError):
            return None

    @property
    def is_package_broken(self) -> bool:
        try:
            self._read(join(self._folder, "package.json"))
        except OSError:
            return False
        return self._package is None

    @property
    def names(self) -> list[str]:
        tables = (self._package, at(self._pyproject, "project"), self._poetry)
        return [name for table in tables for name in strings(at(table, "name"))]

    @property
    def scripts(self) -> Mapping[str, str]:
        """What `npm run` runs."""
        return _table(at(self._package, "scripts"))

    @property
    def programs(self) -> Mapping[str, str]:
        """The commands that installing the project gives, each with its module or file."""
        binaries = at(self._package, "bin")
        named = dict.fromkeys(self.names, binaries) if isinstance(binaries, str) else binaries
        tables = (named, at(self._pyproject, "project", "scripts"), at(self._poetry, "scripts"))
        return {name: target for table in tables for name, target in _table(table).items()}

    @property
    def exported(self) -> list[str]:
        """The files and modules that other programs load."""
        plugins = at(self._pyproject, "project", "entry-points"), at(self._poetry, "plugins")
        exports = (at(self._package, key) for key in ("main", "module", "exports"))
        return list(strings([*plugins, *exports]))

    @property
    def dependencies(self) -> list[str]:
        project = at(self._pyproject, "project")
        listed = strings([at(project, "dependencies"), at(project, "optional-dependencies")])
        tables = [at(self._package, key) for key in ("dependencies", "devDependencies")]
        tables.append(at(self._poetry, "dependencies"))
        keys = (name for table in tables if isinstance(table, dict) for name in table)
        return [*requirements("\n".join(listed)), *keys]

    @property
    def dev_dependencies(self) -> list[str]:
        groups = [("dependency-groups", "dev"), ("tool", "uv", "dev-dependencies")]
        listed = strings([at(self._pyproject, *keys) for keys in groups])
        own = _table(at(self._package, "devDependencies")).keys()
        return [*requirements("\n".join(listed)), *own - _table(at(self._package, "dependencies"))]

    @property
    def _poetry(self) -> Any:
        return at(self._pyproject, "tool", "poetry")


def requirements(text: str) -> list[str]:
    return _REQUIREMENT.findall(text)


def at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _table(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {key: text for key, text in pairs if isinstance(text, str)}


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)
