"""Keeps a project's last search in the cache, and tells which of its inputs have since changed."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from portlint.analysis.discover.replay import History, Record
from portlint.analysis.index.dependencies import Dependencies, Query, checksum_of
from portlint.analysis.index.program import File, Program
from portlint.driver.contents import Contents
from portlint.driver.request import Knowledge
from portlint.driver.store import Store, key_of

_MOST_GROWTH = 3
"""Keys are never removed, so once there are this many times as many, all is examined afresh."""


class Ledger:
    def __init__(self, store: Store, contents: Contents, knowledge: Knowledge) -> None:
        sources = contents.sources
        self._store = store
        self._contents = contents
        self._key = key_of("ledger", sources.folder_name, knowledge.rows, knowledge.fingerprint)
        self._listing = key_of(list(sources.paths), list(sources.reserve))
        self._others: dict[str, str] = {}
        """The digests of the other files that a front end has read, such as tsconfig.json."""
        self._states: dict[str | Query, object] = {}
        """For each key, what the file or the answer was like."""
        self._first_size = 0
        self._is_same_listing = False
        self.history = History({}, [], None)
        if data := store.get(self._key):
            self._load(data)
        self.dependencies = Dependencies(self._states)

    def _load(self, data: bytes) -> None:
        listing, others, states, first_size, records, *history = marshal.loads(data)
        is_bloated = len(states) > _MOST_GROWTH * first_size + 1000
        if not is_bloated and all(self._contents.digest(p) == old for p, old in others.items()):
            self._is_same_listing = listing == self._listing
            self._others, self._states, self._first_size = others, states, first_size
            self.history = History({unit: Record(*each) for unit, each in records}, *history)

    def noting(self, read: Callable[[str], bytes]) -> Callable[[str], bytes]:
        """The same function, for files that any result may depend on."""

        def noted(path: str) -> bytes:
            self._others[path] = self._contents.digest(path)
            return read(path)

        return noted

    def changes(self, program: Program) -> int:
        """The mask of the files and the answers that differ from those of the last search."""
        before, mask = self._states, 0
        with self.dependencies.paused():
            self._states = {key: self._state(program, key, before[key]) for key in before}
        for number, key in enumerate(before):
            mask |= (self._states[key] != before[key]) << number
        return mask

    def _state(self, program: Program, key: str | Query, before: object = None) -> object:
        if not isinstance(key, str):
            return self.dependencies.checksums.get(key) or _answer(program, key)
        if (file := program.files.get(key)) is None:
            return None
        digest = self._contents.digest(key)
        is_same = self._is_same_listing and isinstance(before, tuple) and before[0] == digest
        return before if is_same else (digest, _surroundings(file))

    def save(self, program: Program, history: History) -> None:
        with self.dependencies.paused():
            states = {
                key: self._states[key] if key in self._states else self._state(program, key)
                for key in self.dependencies.numbers
            }
        records = [(unit, tuple(each)) for unit, each in history.records.items()]
        known: tuple[Any, ...] = (
            self._listing,
            self._others,
            states,
            self._first_size or len(states),
        )
        whole: Any = (*known, records, *history[1:])
        self._store.put(self._key, marshal.dumps(whole))


def _answer(program: Program, query: Query) -> int | None:
    name, *plain = query
    owners = {type(each).__name__: each for each in (program, program.imports, program.users)}
    owner, _, method = name.partition(".")
    with suppress(KeyError):  # It was asked about a file that is gone.
        arguments = [program.files[each[0]] if type(each) is tuple else each for each in plain]
        return checksum_of(getattr(owners[owner], method)(*arguments), [])
    return None


def _surroundings(file: File) -> int:
    """Adding or removing another file can change what this one is called, and what it imports."""
    language, imports = file.language, (each for unit in file.units for each in unit.imports)
    resolved = [
        (language.resolve(file.path, each.module), list(language.loaded_files(file.path, each)))
        for each in imports
    ]
    return checksum_of([language.full_name(file.path), resolved], [])
