"""Makes a record of each note, and keeps a copy under ./tmp/."""

import json
import logging
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypedDict

from notes.model import Description, Model, ModelError, Reason

FOLDER = Path(__file__).parent.parent / "tmp"
LONGEST_TITLE = 60


class Record(TypedDict):
    """A degraded record has the same keys as any other, so callers need no second parser."""

    id: str
    created_at: str
    status: Literal["ok", "degraded"]
    reason: Reason | None
    title: str
    tags: list[str]
    note: str


class Recorder:
    """The clock and the source of ids are handed in, so a test can fix both."""

    def __init__(
        self,
        model: Model,
        clock: Callable[[], float] = time.time,
        new_id: Callable[[], uuid.UUID] = uuid.uuid4,
    ) -> None:
        self.model = model
        self.clock = clock
        self.new_id = new_id

    def record(self, note: str) -> Record:
        reason = None
        try:
            description = self.model.describe(note)
        except ModelError as error:
            reason = error.reason
            description = Description(note.splitlines()[0][:LONGEST_TITLE], [])
        record = Record(
            id=self.new_id().hex,
            created_at=datetime.fromtimestamp(self.clock(), UTC).isoformat(timespec="seconds"),
            status="degraded" if reason else "ok",
            reason=reason,
            title=description.title,
            tags=description.tags,
            note=note,
        )
        _keep(record)
        return record


def _keep(record: Record) -> None:
    try:
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / f"{record['id']}.json").write_text(json.dumps(record), encoding="utf-8")
    except OSError as error:  # The copy is scratch: the caller still gets the record.
        logging.warning("could not keep record %s: %s", record["id"], error)
