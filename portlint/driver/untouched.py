"""Reuses an inventory after edits to functions that the analysis never looked at."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from portlint.driver.contents import Contents
from portlint.driver.edits import Edit, comments_in, edit_between, matches
from portlint.driver.parsed_files import ParsedFile, entry_key
from portlint.driver.store import Store
from portlint.driver.tasks import Task, perform
from portlint.driver.workers import is_risky
from portlint.ir import codec, words
from portlint.ir.frontend import Sought
from portlint.model.records import Inventory

if TYPE_CHECKING:
    from portlint.analysis.index.program import Program

_MOST_FILES = 32
"""After more edits than this, one of them has surely touched something."""


class ReadSet(NamedTuple):
    """Plain data, for the store."""

    units: set[tuple[str, int]]
    words: set[tuple[str, str]]
    idle: set[str]
    patterns: set[str]
    matches: dict[str, list[bytes]]
    """What the patterns found in each file."""
    sought: list[list[str]]


def read_set(program: Program, sought: Sought, contents: Contents) -> ReadSet:
    reads = program.reads
    units = set(filter(program.is_lowered, program.units()))
    matching = {path: matches(reads.patterns, contents.read(path)) for path in program.files}
    idle = set(map(words.imported, reads.idle))
    asked = reads.words | reads.leads
    return ReadSet(units, asked, idle, reads.patterns, matching, list(map(list, sought)))


def after_edits(
    digests: Mapping[str, str],
    inventory: Inventory,
    reads: ReadSet,
    contents: Contents,
    store: Store,
) -> Inventory | None:
    changed = [path for path, digest in digests.items() if contents.digest(path) != digest]
    readable = set(inventory.files).difference(each.site.file for each in inventory.unreadable)
    if len(changed) > _MOST_FILES or not readable.issuperset(changed):
        return None
    for path in changed:
        edit = _edit(path, digests[path], reads, contents, store)
        if edit is None or not _touches_nothing(edit, reads):
            return None
        others = (each for each in inventory.comments if each.site.file != path)
        inventory = inventory._replace(
            findings=edit.moved(inventory.findings),
            comments=tuple(sorted([*others, *comments_in(path, edit.after)])),
            reach=edit.moved(inventory.reach),
        )
    return inventory


def _edit(path: str, digest: str, reads: ReadSet, contents: Contents, store: Store) -> Edit | None:
    sought = Sought(*reads.sought)
    try:
        task = Task(path, contents.read(path), sought)
    except OSError:
        return None
    if is_risky(task) or reads.matches[path] != matches(reads.patterns, task.data):
        return None
    key = entry_key(path, digest, sought)
    before = ParsedFile(key, store.get(key)).outline
    after = before and perform(task).outline
    if not (before and after):
        return None
    return edit_between(path, codec.decode_outline(before), codec.decode_outline(after))


def _touches_nothing(edit: Edit, reads: ReadSet) -> bool:
    if edit.after.eager or any((edit.path, index) in reads.units for index in edit.units):
        return False
    names = map(words.imported, edit.after.imported_names)
    return not edit.touches(reads.words) and edit.words.intersection(names) <= reads.idle
