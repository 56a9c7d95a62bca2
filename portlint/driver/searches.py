"""Keeps in the cache what was found by searching the text of a project's files."""

import marshal
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from portlint.driver.contents import Contents
from portlint.driver.store import Store, key_of
from portlint.reach.texts import Texts


class Searches:
    def __init__(self, store: Store, contents: Contents) -> None:
        self._store = store
        self._contents = contents
        self._opened: dict[str, Texts] = {}

    def texts(self, name: str, paths: Collection[str]) -> Texts:
        key = key_of("searches", name, self._contents.sources.folder_name)
        data = self._store.get(key)
        earlier = marshal.loads(data) if data else None
        self._opened[key] = Texts(paths, self._content, self._contents.digest, earlier)
        return self._opened[key]

    def _content(self, path: str) -> bytes:
        with suppress(OSError):
            return self._contents.read(path)
        return b""

    def save(self) -> None:
        for key, texts in self._opened.items():
            answers: Any = texts.answers
            self._store.put(key, marshal.dumps(answers))
