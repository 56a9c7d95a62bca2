"""Chooses the entries to write for a set of findings: few, and no wider than they must be."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from portlint.contract.model import GRAMMARS, Change, Entries, Entry
from portlint.contract.paths import split, unsplit
from portlint.model.records import Finding, Site

Excess = Callable[[str, str], str | None]
"""Given a kind and an entry, says what the entry would allow beyond the need, if anything."""

_NOWHERE = Site("", 1, 1, 1, 1)
_TEMPORARY_FOLDER = re.compile(r"<tmp>|(?:/var)?/tmp|/dev/shm|\$\{(?:TMPDIR|TEMP|TMP)\}")
# The project's own folder, those above it, a home and the folders of the system.
_EVERYONES_FOLDER = re.compile(
    r"[./]+|.*/\.\.|\$\{(?:PWD|XDG_\w+|(?:LOCAL)?APPDATA)\}"
    r"|[A-Z]:(?:/(?:Windows|Temp|ProgramData|Program Files[^/]*|Users(?:/[^/]+)?))?"
    r"|(?:~\w*|\$\{(?:HOME|USERPROFILE)\}|/root|/(?:home|Users)/[^/]+)"
    r"(?:/\.(?:cache|config|local(?:/(?:bin|share|state))?)|/Library(?:/[^/]+)?)?"
    r"|/(?:bin|boot|dev|etc|home|lib|media|mnt|opt|proc|run|sbin|srv|sys|Users)"
    r"|/(?:var|usr|usr/local)(?:/(?:bin|cache|lib|log|run|sbin|share|spool))?"
)
# Below these, a folder may be one program's own or the system's.
_UNDER_THE_SYSTEM = re.compile(
    r"[A-Z]:/Windows.*|/(?:dev|proc|sys)/.*|/(?:var|usr|usr/local)/[^/]+"
)


def entry_for(finding: Finding) -> str:
    """The narrowest entry that covers a finding of kind `env`, `hosts` or `writes`."""
    value = GRAMMARS[finding.kind].clean(finding.value)
    if finding.kind == "hosts" and "localhost" in GRAMMARS["hosts"].exact_entries(value):
        return "localhost"
    if finding.kind != "writes":
        return value
    if value == "<tmp>/*":
        return "<tmp>/"
    if value.endswith("/*") and (folder := _own_folder(value)):
        return folder
    return f"{value}/" if finding.shape == "folder" or value == "." else value


def fewest_entries(kind: str, values: Iterable[str], excess: Excess) -> list[str]:
    """Sorted, with sibling files folded into their folder and nothing that another covers."""
    grammar = GRAMMARS[kind]
    spellings = {grammar.clean(value): value for value in sorted(values)}
    if kind == "writes":
        files = [value for value, spelling in spellings.items() if not spelling.endswith("/")]
        siblings = Counter(filter(None, map(_own_folder, files)))
        folders = (name for name, count in siblings.items() if count > 1)
        spellings |= {grammar.clean(name): name for name in folders if not excess(kind, name)}
    entries = Entries(grammar, (Entry(value, _NOWHERE) for value in spellings))
    return sorted(
        spelling for value, spelling in spellings.items() if not entries.covering(value)[1:]
    )


def fewest_additions(kind: str, additions: Sequence[Change], excess: Excess) -> list[Change]:
    """A folded entry is `dev` or `link` only if all its parts are, and `persistent` if any is."""
    grammar = GRAMMARS[kind]
    fewest = fewest_entries(kind, (each.value for each in additions), excess)
    labels = {grammar.clean(label): label for label in fewest}
    entries = Entries(grammar, (Entry(value, _NOWHERE) for value in labels))
    parts: dict[str, list[set[str]]] = {value: [] for value in labels}
    for change in additions:
        covering = {entry.value for entry in entries.covering(change.value)}
        for value in (covering | {grammar.clean(change.value)}) & parts.keys():
            parts[value].append({*change.marks})
    return [
        Change("add", kind, labels[value], marks=tuple(sorted(_shared_marks(marks))))
        for value, marks in parts.items()
    ]


def _shared_marks(parts: list[set[str]]) -> set[str]:
    return set.intersection(*parts) | (set.union(*parts) & {"persistent"})


def is_temporary_folder(path: str) -> bool:
    return _TEMPORARY_FOLDER.fullmatch(path) is not None


def is_everyones_folder(path: str) -> bool:
    return _EVERYONES_FOLDER.fullmatch(path) is not None


def is_shared_folder(path: str) -> bool:
    """It may hold other programs' files too, so that owning two files there is not owning it."""
    folders = (_TEMPORARY_FOLDER, _EVERYONES_FOLDER, _UNDER_THE_SYSTEM)
    return any(each.fullmatch(path) for each in folders)


def _own_folder(path: str) -> str | None:
    root, names = split(path)
    folder = unsplit(root, names[:-1])
    return None if not names or is_shared_folder(folder) else f"{folder}/"
