"""The YAML, JSON, TOML and INI files that a project ships, as tables of values."""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property, partial

from portlint.analysis.values.atoms import Collection, Lazy, Scalar, Table, Values
from portlint.analysis.values.text import Text
from portlint.ir import spans
from portlint.ir.spans import Origin


class DataFile:
    """One that does not parse holds nothing but its lines, so that no address in it is missed."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._text = content.decode(json.detect_encoding(content), "replace")
        self._origin = cache(self._find)

    @cached_property
    def _data(self) -> object:
        """None if it does not parse."""
        try:
            return _parsed(self.path, self._text)
        except Exception:  # Each parser has errors of its own, and deep nesting raises another.
            return None

    def values(self, unknown: Lazy) -> Values:
        """`unknown` is what a deployment's own copy may hold where this one has nothing."""
        return self._values(self._data, unknown)

    def _values(self, data: object, unknown: Lazy) -> Values:
        """Members are made when they are asked for: a file of translations has thousands."""
        if isinstance(data, dict):
            pairs = data.items()
            held = ((partial(self._key, k), partial(self._values, v, unknown)) for k, v in pairs)
            return (Table(((None, unknown), *held)),)
        if isinstance(data, list) and data:
            return (Collection(tuple(partial(self._values, each, unknown) for each in data)),)
        if isinstance(data, (int, float)):
            return (Scalar(data),)
        return (Text.of(data, self._origin(data)),) if data and isinstance(data, str) else unknown()

    def _key(self, key: object) -> Values:
        return (Scalar(key),) if isinstance(key, int) else (Text.of(str(key)),)

    def texts(self, needle: str) -> Iterator[tuple[tuple[str, ...], Text]]:
        """Each string that holds `needle`, with the keys that lead to it, outermost first."""
        if needle not in self._text.replace("\\/", "/"):
            return
        lines = (line for line in self._text.splitlines() if not line.lstrip().startswith("#"))
        whole = [word for line in lines for word in line.split()] if self._data is None else None
        pending: list[tuple[tuple[str, ...], object]] = [((), whole or self._data)]
        seen = set()  # A YAML anchor may be used many times, or inside itself.
        for keys, data in pending:
            if isinstance(data, str) and needle in data:
                yield keys, Text.of(data, self._origin(data))
            elif isinstance(data, (dict, list)) and id(data) not in seen:
                seen.add(id(data))
                if isinstance(data, dict):
                    pending += (((*keys, str(key)), held) for key, held in data.items())
                else:
                    pending += ((keys, held) for held in data)

    def _find(self, text: str) -> Origin:
        """The parsers keep no positions, so this is where the string's first line first stands."""
        sought = text.strip().partition("\n")[0]
        start = self._text.find(sought)
        if start < 0:  # It is escaped or folded.
            sought = max(re.findall(r"[\w.-]+", text), key=len, default="")
            start = max(self._text.find(sought), 0)
        line = self._text.count("\n", 0, start) + 1
        column = start - self._text.rfind("\n", 0, start)
        return Origin(self.path, spans.span(line, column, line, column + len(sought)))


def _parsed(path: str, text: str) -> object:
    """The parsers are imported late, since most projects load no such file."""
    if path.endswith(".json"):
        import pyjson5

        return pyjson5.decode(text)
    if path.endswith(".toml"):
        import tomli

        return tomli.loads(text)
    if path.endswith((".yml", ".yaml")):
        import yaml

        documents = list(yaml.safe_load_all(text))  # The C loader can crash on deep nesting.
        return documents[0] if len(documents) == 1 else documents
    from configparser import RawConfigParser

    parser = RawConfigParser(strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}
