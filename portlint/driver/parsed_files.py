"""The cache's outlines and graphs. An edited file keeps those of the units that did not change."""

import marshal
from functools import cached_property

from portlint.driver.store import Store, key_of
from portlint.ir import codec
from portlint.ir.outline import Outline


class ParsedFile:
    """What is kept about one file's content."""

    def __init__(self, key: str, data: bytes | None) -> None:
        self.key = key
        self.outline: bytes | None
        self.graphs: dict[int, tuple[int, bytes]]
        """Each with the line at which its unit began when it was lowered."""
        self.outline, self.graphs = marshal.loads(data) if data else (None, {})
        self.is_saved = True

    @cached_property
    def decoded(self) -> Outline:
        assert self.outline is not None
        return codec.decode_outline(self.outline)


class ParsedFiles:
    def __init__(self, store: Store, project: str, earlier: "ParsedFiles | None" = None) -> None:
        self._store = store
        self._index_key = key_of("the latest entry of each path", project)
        index = store.get(self._index_key)
        self._latest: dict[str, str] = marshal.loads(index) if index else {}
        self.by_path: dict[str, ParsedFile] = {}
        self._earlier: dict[str, ParsedFile] = earlier._earlier | earlier.by_path if earlier else {}
        """What this process has had under each path, which costs less than the store."""

    def open(self, path: str, key: str) -> ParsedFile:
        if path in self.by_path:
            self._earlier[path] = self.by_path[path]
        earlier = self._earlier.get(path)
        is_same = earlier and earlier.key == key
        self.by_path[path] = (
            earlier if earlier and is_same else ParsedFile(key, self._store.get(key))
        )
        return self.by_path[path]

    def inherit(self, path: str, outline: Outline) -> None:
        """Takes over, from the path's earlier content, the graphs of units that read the same."""
        key = self._latest.get(path, "")
        earlier = self._earlier.get(path) or ParsedFile(key, self._store.get(key) if key else None)
        if earlier.outline is None:
            return
        units = earlier.decoded.units
        known = {units[index].fingerprint: graph for index, graph in earlier.graphs.items()}
        for index, unit in enumerate(outline.units):
            if unit.fingerprint and unit.fingerprint in known:
                self.by_path[path].graphs[index] = known[unit.fingerprint]

    def save(self) -> None:
        if not self._store.is_enabled:
            return
        for file in self.by_path.values():
            if not file.is_saved:
                self._store.put(file.key, marshal.dumps((file.outline, file.graphs)))
                file.is_saved = True
        latest = {path: file.key for path, file in self.by_path.items()}
        if latest != self._latest:
            self._store.put(self._index_key, marshal.dumps(latest))
