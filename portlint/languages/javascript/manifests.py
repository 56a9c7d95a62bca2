"""Reads package.json, tsconfig.json and the other JSON files that a project's code refers to."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from posixpath import dirname, join
from typing import Any

import pyjson5


class ManifestReader:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self.value = cache(self._value)
        self.tools = cache(self._tools)

    def _value(self, path: str) -> Any:
        """A file of JSON, which may have comments; None if it is missing or broken."""
        try:
            data = self._read(path)
            return pyjson5.decode(data.decode(json.detect_encoding(data)))
        except (OSError, ValueError, pyjson5.Json5Exception):
            return None

    def exists(self, path: str) -> bool:
        try:
            self._read(path)
        except OSError:
            return False
        return True

    def table(self, path: str) -> Mapping[str, Any]:
        value = self.value(path)
        return value if isinstance(value, dict) else {}

    def _tools(self, folder: str) -> frozenset[str]:
        """The dependencies and script commands of every package.json in or above the folder."""
        package = self.table(join(folder, "package.json"))
        names = set(self.tools(dirname(folder))) if folder else set()
        for key in ("dependencies", "devDependencies"):
            names.update(package[key] if isinstance(package.get(key), dict) else ())
        for script in strings(package.get("scripts")):
            names.update(re.findall(r"(?:^|[;&|]) *(?:\w+=\S* +)*([\w-]+)", script))
        return frozenset(names)


def upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = dirname(folder)
    yield ""


def strings(value: object) -> Iterator[str]:
    """Every string in a JSON value, such as the nested conditions of a package's `exports`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)
