"""Looks among the strings of some files for the names of others."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from posixpath import dirname

from portlint.reach.conventions import LOADER, PLATFORM_FILES

_NAME = re.compile(rb"""["'`](?:(?:python3?|node|tsx) (?:-m )?)?([\w./:-]+)(?=["'`]| -)""")


class Strings:
    def __init__(self, texts: Mapping[str, bytes], seek: Callable[[bytes], None]) -> None:
        self._seek = seek
        self._texts = texts

    @cached_property
    def _names(self) -> bytes:
        """The strings that could be a path or a module, one a line, and a platform's words."""
        found: set[bytes] = set()
        for path, text in self._texts.items():
            found.update(
                re.split(rb"[^\w./-]", text) if path in PLATFORM_FILES else _NAME.findall(text)
            )
        return b"\n".join([b"", *found, b""])

    def has(self, name: str) -> bool:
        """Whether a string holds this name as whole parts: `app.jobs` in `app.jobs:run`."""
        pattern = rb"[\n./:]%s[\n.:]" % re.escape(name.encode(errors="replace"))
        self._seek(
            rb"""%s(?:["'`:]|\.[\w./:-]*["'`]| -)""" % re.escape(name.encode(errors="replace"))
        )
        is_possible = name.encode(errors="replace") in self._names
        return is_possible and re.search(pattern, self._names) is not None

    @cached_property
    def _loading(self) -> dict[str, bytes]:
        self._seek(LOADER.pattern)
        return {path: text for path, text in self._texts.items() if LOADER.search(text)}

    @cached_property
    def loading_folders(self) -> set[str]:
        """Those of the files that import by a computed name."""
        return set(map(dirname, self._loading))

    def loads_folder(self, name: str) -> bool:
        """Whether one of those files names a folder."""
        spelled = name.encode(errors="replace")
        pattern = re.compile(rb"""["'`./]%s[./]?[*{$%%"'`]""" % re.escape(spelled))
        self._seek(pattern.pattern)
        return bool(name) and any(
            spelled in t and pattern.search(t) for t in self._loading.values()
        )
