"""Keeps a whole inventory under one key.

Findings depend on absences too (no caller, no subclass), so any edit means evaluating again.
"""

import json
from typing import Any

from portlint.driver.contents import Contents
from portlint.driver.request import Knowledge, Options
from portlint.driver.store import Store, key_of
from portlint.model.deployment import Reach
from portlint.model.records import Cause, Comment, Finding, Inventory, Site, Step, Unreadable


class FindingsCache:
    def __init__(self, store: Store, contents: Contents, knowledge: Knowledge, options: Options):
        self._store = store
        self._contents = contents
        sources = contents.sources
        self._key = key_of(
            [(path, contents.digest(path)) for path in sources.paths],
            list(sources.reserve),
            sources.folder_name,
            sources.starts,
            knowledge.rows,
            knowledge.fingerprint,
            options.exhaustive,
            options.files_only,
        )

    def load(self) -> Inventory | None:
        data = self._store.get(self._key)
        if data is None:
            return None
        also_read, files, findings, comments, unreadable, unwatched, reach = json.loads(data)
        if any(self._contents.digest(path) != digest for path, digest in also_read.items()):
            return None
        return Inventory(
            tuple(files),
            tuple(map(_finding, findings)),
            tuple(Comment(Site(*site), *rest) for site, *rest in comments),
            tuple(Unreadable(Site(*site), reason) for site, reason in unreadable),
            tuple(unwatched),
            Reach.from_json(reach),
        )

    def save(self, inventory: Inventory) -> None:
        if self._store.is_enabled:
            keyed = set(self._contents.sources.paths)
            also_read = {p: d for p, d in self._contents.digests.items() if p not in keyed}
            reach = (inventory.reach or Reach()).to_json()
            self._store.put(self._key, json.dumps([also_read, *inventory[:5], reach]).encode())


def _finding(row: list[Any]) -> Finding:
    site, kind, rule, value, trace, *details, cause, contact, dev = row
    steps = tuple(Step(Site(*where), note) for where, note in trace)
    why = cause and Cause(cause[0], Site(*cause[1]))
    found = Finding(Site(*site), kind, rule, value, steps, *details)
    return found._replace(cause=why, contact=contact, dev=dev)
