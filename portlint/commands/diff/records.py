"""What a comparison concludes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from portlint.commands.confine.needs import Variable
from portlint.model.results import Size

Verdict = Literal[
    "removed",
    "narrowed",
    "unresolved",
    "introduced",
    "changed",
    "declared",
    "undeclared",
    "padded",
    "widened",
    "silenced",
]

VERDICTS: Mapping[Verdict, str] = {
    "removed": "the code no longer makes the assumption",
    "narrowed": "a tighter entry or mode, or fewer direct clock or random calls",
    "unresolved": "the use is still there, and its value is no longer known",
    "introduced": "a new use that the contract allows",
    "changed": "an assumption that is now made on other terms",
    "declared": "an old use that only gained an entry",
    "undeclared": "a use with no entry",
    "padded": "a new entry that nothing uses",
    "widened": "an entry that now covers more",
    "silenced": "newly accepted, or hidden from the check",
}


class Place(NamedTuple):
    """A position in one of the two versions. `file` is relative to the working directory."""

    file: str
    line: int
    column: int
    side: Literal["before", "after"]


class Change(NamedTuple):
    verdict: Verdict
    kind: str
    value: str
    detail: str
    """What the verdict alone does not say. Values are in backticks."""
    places: tuple[Place, ...]
    project: Path = Path()
    entry: str = ""
    """The entry that it falls under, or would. People get one row for each."""
    variable: Variable | None = None
    """For a variable that the working tree reads, what is known of it."""
    direct_calls: tuple[int, int] | None = None
    """Where there are fewer direct clock or random calls, how many before and after."""


class Lines(NamedTuple):
    """Lines of scanned source that are not blank. A line that only moved is in neither count."""

    added: int
    removed: int


class Remark(NamedTuple):
    text: str
    is_standing: bool = False
    """It is as true of the base, so only JSON repeats it."""


class Review(NamedTuple):
    base: str
    """How the reader knows the earlier version."""
    sizes: Mapping[str, tuple[Size, Size]]
    """Before and after, by kind, summed over the projects."""
    lines: Lines
    changes: tuple[Change, ...]
    remarks: tuple[Remark, ...]
    is_complete: bool
    """False if part of the working tree could not be read."""
    deployment: tuple[str, ...]
    """What must change where the service is deployed, one instruction each."""
    unread: tuple[str, ...]
    """The files that were not read in full, and are not known to be the same on both sides."""
