"""Chooses the entries for the paths that one run wrote: few, and true of the next run too."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile
from posixpath import dirname, splitext

from portlint.contract.paths import split, unsplit
from portlint.contract.propose import is_shared_folder

_MANY = 4
# A part that is already unknown or masked, a number or date, a hash, or a token.
_CHANGING = re.compile(
    r"\*|\$\{|<token>|^\d+$|\d{3}|(?<![A-Za-z\d])(?=[a-f]*\d)[\da-f]{6}"
    r"|\d[A-Za-z]+\d+[A-Za-z]|(?:[a-z][A-Z]+[a-z\d]?){3}|[A-Z][a-z]?\d+[a-z]?[A-Z]"
)
_STEADY_START = re.compile(r"\.?(?:[a-z]{3,}[-_.])*")
_STEADY_END = re.compile(r"\.[a-z]{1,8}\d?")


def steady_name(name: str) -> str:
    """`report-20260302.csv` is `report-*.csv`."""
    if not (changing := _CHANGING.search(name)):
        return name
    if changing[0] == "*" and not _CHANGING.search(name.replace("*", "")):
        return name
    start, end = _STEADY_START.match(name, 0, changing.start()), splitext(name)[1]
    return f"{start[0] if start else ''}*{end if _STEADY_END.fullmatch(end) else ''}"


def entries_for(
    written: Mapping[str, bool], shipped: Iterable[str], with_folder: Collection[str] = ()
) -> dict[str, str]:
    """The entry for each path. `written` says whether each is a folder.

    The files in `with_folder` get their whole folder, if that is theirs alone.
    """
    taken = {path[:at] for file in shipped for path in [f"./{file}"] for at in _slashes(path)}
    entries, by_home = {}, defaultdict(list)
    for path, is_folder in written.items():
        entries[path], home = _entry_and_home(path, is_folder, taken)
        if home and path in with_folder and entries[path] == path and not is_folder:
            entries[path] = f"{dirname(path)}/"
        by_home[home or dirname(entries[path]), home is not None].append(path)
    for (folder, is_own), paths in by_home.items():
        distinct = {entries[path] for path in paths}
        if is_own and len(distinct) > 1:
            entries |= dict.fromkeys(paths, _common_folder(distinct))
        elif len(distinct) >= _MANY and (pattern := _common_pattern(folder, distinct)):
            entries |= dict.fromkeys(paths, pattern)
    return entries


def _slashes(path: str) -> list[int]:
    return [at for at, character in enumerate(path) if character == "/"]


def _entry_and_home(path: str, is_folder: bool, taken: Collection[str]) -> tuple[str, str | None]:
    """Its home is the outermost folder above it that holds nobody else's files."""
    root, names = split(path)
    home = None
    for depth in range(len(names) + is_folder):
        folder = unsplit(root, names[:depth])
        if home is None and folder not in taken and not is_shared_folder(folder):
            home = folder
        if depth < len(names) and (name := steady_name(names[depth])).count("*"):
            return f"{folder}/" if home else unsplit(root, [*names[:depth], name]), home
    return path + "/" * is_folder, home


def _common_start(texts: Iterable[str]) -> str:
    alike = takewhile(lambda column: len({*column}) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in alike)


def _common_folder(entries: Iterable[str]) -> str:
    start = _common_start(each.rstrip("/") + "/" for each in entries)
    return start[: start.rindex("/") + 1]


def _common_pattern(folder: str, entries: Collection[str]) -> str | None:
    names = [each.removeprefix(folder).strip("/") for each in entries]
    start = _common_start(name.partition("*")[0] for name in names)
    ends = {splitext(name)[1] for name in names}
    end = ends.pop() if len(ends) == 1 else ""
    return f"{folder.rstrip('/')}/{start}*{end}" if start or end else None
