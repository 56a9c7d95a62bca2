"""Searches the text of the service's files, of any type, for the names of other files.

A cron table, a Makefile or a string in code can run a file that nothing imports. No format is
parsed for this: a mention anywhere counts, since a missed one would take a file from the service.
"""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from posixpath import basename, dirname, splitext
from typing import TypeVar

from portlint.reach import conventions
from portlint.reach.texts import Texts

T = TypeVar("T")

_RUNNER = re.compile(
    rb"^(?![ \t]*RUN\b)[^\n]*?\b(?:p?npm|yarn|bun|run-[sp]|turbo|nx|lerna|--run)\b"
    rb"([^\n]*(?:\s+- .*)*)",
    re.MULTILINE,
)
"""A command that runs package.json scripts, and its arguments. A Dockerfile's `RUN` only builds."""

_COPY_IN_PLACE = re.compile(
    rb"^[ \t]*(?:COPY|ADD)(?: +--\S+)* +(?:\S*/)?([\w.-]+)/? +(?:\S*/)?\1/?[ \t\r]*$", re.MULTILINE
)
"""`COPY scripts /app/scripts` ships a folder, and says nothing about running it."""


class Mentions:
    def __init__(self, texts: Sequence[Texts]) -> None:
        self._texts = texts
        self._paths: set[str] = set()
        self._scripts: list[bytes] = []
        """The parts of package.json and pyproject.toml files that count as the service's."""
        self._build_scripts: dict[str, str] = {}
        """The package.json scripts that no text has been seen to run."""
        self._searchable = cache(_searchable)

    def add(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        """More files that belong to the service."""
        for path in paths:
            if basename(path) == "package.json":
                self._scripts.append(self._without_build_scripts(_searchable(read(path))))
            elif basename(path) == "pyproject.toml":
                self._scripts.append(conventions.TOOL_TABLES.sub(b"", _searchable(read(path))))
            else:
                self._paths.add(path)
        while run := set(self._scripts_run()):
            self._scripts += (
                self._build_scripts.pop(name).encode(errors="replace") for name in run
            )

    def _found(self, key: Hashable, find: Callable[[bytes], T]) -> Iterator[T]:
        """What a search finds in the service's texts."""
        yield from filter(None, map(find, self._scripts))
        for texts in self._texts:
            found = texts.search(key, lambda data: find(self._searchable(data)))
            yield from (hit for path, hit in found.items() if path in self._paths)

    def _without_build_scripts(self, manifest: bytes) -> bytes:
        try:
            fields = dict(json.loads(manifest))
            scripts = {name: str(text) for name, text in fields.pop("scripts", {}).items()}
        except (ValueError, TypeError, AttributeError, RecursionError):
            return manifest
        kept = [json.dumps(fields[key]) for key in fields.keys() - conventions.TOOL_FIELDS]
        for name, text in scripts.items():
            if conventions.BUILD_SCRIPT.match(name):
                self._build_scripts[name] = f"{self._build_scripts.get(name, '')}\n{text}"
            else:
                kept.append(text)
        return "\n".join(kept).encode(errors="replace")

    def _scripts_run(self) -> Iterator[str]:
        if names := tuple(sorted(self._build_scripts)):
            for found in self._found(names, partial(_run_in, names)):
                yield from found

    def names_file(self, path: str) -> bool:
        """By its name, as `job.py`, or as a module: `scripts.job`, or `job` beside `scripts`."""
        module, suffix = splitext(path)
        module = re.sub(r"/(?:__init__|__main__|index)$", "", module)
        stem, folder = basename(module), basename(dirname(module))
        if stem == "setup" and not folder:  # It is run as a file, and its name is a common word.
            return self._has(stem + suffix, rb"\b%s\b")
        return self._has(stem, rb"\b%s\.(?:pyw?|[cm]?[jt]sx?)\b") or self._has(
            stem, rb"(?<![\w-])%s(?![\w-])", beside="" if folder == "src" else folder
        )

    def names_folder(self, folder: str) -> bool:
        """As a whole, or with a computed rest: `"jobs"`, `/app/jobs`, `jobs/*`, `jobs.{name}`."""
        whole, as_a_path = rb"""["'`/=]%s(?:["'`\s]|$)""", rb"""\b%s/\w*(?:[\s"'`*{$%]|$)"""
        as_a_package = rb"""\b%s\.(?:["'`]|\w*[*{$%])"""
        return self._has(basename(folder), b"|".join([whole, as_a_path, as_a_package]))

    def _has(self, name: str, template: bytes, beside: str = "") -> bool:
        """Whether one text matches the template, filled with the name, and also holds `beside`."""
        word, other = (each.encode(errors="replace") for each in (name, beside))
        pattern = template.replace(b"%s", re.escape(word))

        def find(text: bytes) -> bool:
            return word in text and other in text and re.search(pattern, text) is not None

        return bool(name) and any(self._found((pattern, other), find))


def _searchable(text: bytes) -> bytes:
    text = text.replace(b"\0", b"")  # UTF-16 then reads as ASCII does.
    return _COPY_IN_PLACE.sub(b"", text) if b"FROM " in text else text


def _run_in(scripts: Sequence[str], text: bytes) -> list[str]:
    """Those that it runs, with their `pre` and `post` scripts, or by a pattern such as `gen:*`."""
    runs = (each.decode("latin-1") for each in _RUNNER.findall(text))
    words = {word for each in runs for word in re.findall(r"\w[\w:.*-]*", each)}
    prefixes = tuple(word.partition("*")[0] for word in words if "*" in word)
    return [
        name
        for name in (scripts if words else ())
        if {name, re.sub("^(?:pre|post)", "", name)} & words or name.startswith(prefixes)
    ]
