"""Decides which text of each open file a check is given.

While a buffer does not parse, its last sound text stands in for it. Otherwise all that flows from
the file would turn unknown or unused with every half-typed line.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from portlint.server.buffers import Buffer, Fault, language_of, syntax_fault
from portlint.server.tree import EditorTree


class Edit(NamedTuple):
    """What the tree gave for a file, and gives now. None is no file."""

    path: str
    before: bytes | None
    after: bytes | None


class Overlay:
    def __init__(self, tree: EditorTree) -> None:
        self.buffers: dict[str, Buffer] = {}
        self.held: dict[str, Fault] = {}
        """The buffers for which an earlier text stands in."""
        self._tree = tree
        self._untried: dict[str, bytes] = {}
        """The earlier texts of files that only the deployment readers can call sound."""

    def follow(self, buffers: Mapping[str, Buffer]) -> Iterator[Edit]:
        """Takes in the editor's buffers, and gives the edits that may concern the project."""
        for path in self.buffers.keys() | buffers.keys():
            old, new = self.buffers.get(path), buffers.get(path)
            if old is not new:
                comes_or_goes = not (old and new) and not os.path.lexists(path)
                matters = comes_or_goes or self._tree.has_read(path)
                before = self._read(path) if matters else self._tree.overlay.get(path)
                if new:
                    self._take(new, before)
                else:
                    self._drop(path)
                if matters:
                    yield Edit(path, before, self._read(path))

    def withdraw(self, faults: Mapping[str, Fault]) -> bool:
        """Takes back the edits since the last call that caused these faults, if any did."""
        culprits = self._untried.keys() & faults.keys()
        for path in culprits:
            self._tree.overlay[path], self.held[path] = self._untried[path], faults[path]
        self._untried.clear()
        return bool(culprits)

    def _take(self, buffer: Buffer, before: bytes | None) -> None:
        path, data = buffer.path, buffer.data
        self.buffers[path] = buffer
        was_held = self.held.pop(path, None)
        if before == data:
            data = before
        elif before is not None and not language_of(path, data):
            self._untried.setdefault(path, before)
        elif before is not None and buffer.fault and (was_held or not syntax_fault(path, before)):
            data, self.held[path] = before, buffer.fault
        self._tree.overlay[path] = data

    def _drop(self, path: str) -> None:
        for table in (self.buffers, self.held, self._untried, self._tree.overlay):
            table.pop(path, None)

    def _read(self, path: str) -> bytes | None:
        with suppress(OSError):
            return self._tree.read(path)
        return None
