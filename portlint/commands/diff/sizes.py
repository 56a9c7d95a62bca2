"""Measures the growth of the contract, and of the code that it is read against."""

from collections import Counter
from collections.abc import Iterable, Sequence

from portlint.commands.diff.records import Lines
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS
from portlint.judge import measure
from portlint.model.records import KINDS
from portlint.model.results import Size


def total_sizes(versions: Sequence[Version]) -> dict[str, Size]:
    measured = [_sizes(version) for version in versions]
    return {
        kind: Size(*map(sum, zip(*(sizes[kind] for sizes in measured), strict=True)))
        for kind in KINDS
    }


def _sizes(version: Version) -> dict[str, Size]:
    sizes = measure(version.verdict, version.contract)
    for kind in GRAMMARS:
        marks = sum(entry.external for entry in version.contract.entries(kind))
        sizes[kind] = sizes[kind]._replace(suppressions=sizes[kind].suppressions + marks)
    return sizes


def changed_lines(pairs: Iterable[tuple[Version, Version]]) -> Lines:
    balance: Counter[bytes] = Counter()
    for before, after in pairs:
        # The same names on both sides, so that excluding a file does not count as deleting it.
        for file in {*before.inventory.files, *after.inventory.files}:
            old, new = _content(before, file), _content(after, file)
            if old != new:
                balance.update(map(bytes.strip, new.splitlines()))
                balance.subtract(map(bytes.strip, old.splitlines()))
    del balance[b""]
    return Lines(added=(+balance).total(), removed=(-balance).total())


def _content(version: Version, file: str) -> bytes:
    try:
        return version.project.read(file)
    except OSError:
        return b""
