"""Keeps a whole inventory, for a run in which no file has changed."""

import json
from typing import Any

from portlint.driver.contents import Contents
from portlint.driver.request import Knowledge, Options
from portlint.driver.store import Store, key_of
from portlint.model.deployment import Reach
from portlint.model.records import (
    Cause,
    Comment,
    Condition,
    Finding,
    Inventory,
    PackageUse,
    Site,
    Step,
    Unreadable,
)


class FindingsCache:
    def __init__(self, store: Store, contents: Contents, knowledge: Knowledge, options: Options):
        self._store = store
        self._contents = contents
        sources = contents.sources
        self._key = key_of(
            list(sources.paths),
            list(sources.reserve),
            sources.folder_name,
            sources.starts,
            knowledge.rows,
            knowledge.fingerprint,
            options.exhaustive,
            options.files_only,
            [contents.digest(path) for path in sources.paths],
        )

    def load(self) -> Inventory | None:
        found = self._stored(self._key)
        self._contents.sources.preload(found[0] if found else ())
        if found and all(self._contents.digest(p) == digest for p, digest in found[0].items()):
            return found[1]
        return None

    def save(self, inventory: Inventory) -> None:
        if self._store.is_enabled:
            reach = inventory.reach or Reach()
            record = [self._contents.digests, *inventory[:5], reach.to_json()]
            self._store.put(self._key, json.dumps(record).encode())

    def _stored(self, key: str) -> tuple[dict[str, str], Inventory] | None:
        """The digest of each file that was read, and what came of them."""
        data = self._store.get(key)
        if data is None:
            return None
        digests, files, findings, comments, unreadable, packages, reach = json.loads(data)
        return digests, Inventory(
            tuple(files),
            tuple(map(_finding, findings)),
            tuple(Comment(Site(*site), *rest) for site, *rest in comments),
            tuple(Unreadable(Site(*site), reason) for site, reason in unreadable),
            tuple(PackageUse(Site(*site), *rest) for site, *rest in packages),
            Reach.from_json(reach),
        )


def _finding(row: list[Any]) -> Finding:
    parts: list[Any] = [tuple(each) if type(each) is list else each for each in row]
    found = Finding(*parts)
    return found._replace(
        site=Site(*found.site),
        trace=tuple(Step(Site(*where), note) for where, note in found.trace),
        cause=Cause(found.cause[0], Site(*found.cause[1])) if found.cause else None,
        conditions=tuple(Condition(*each) for each in found.conditions),
    )
