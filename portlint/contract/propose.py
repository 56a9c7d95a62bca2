"""Chooses the entries to write for a set of findings: few, and no wider than they must be."""

import re
from collections import Counter
from collections.abc import Iterable

from portlint.contract.model import GRAMMARS, Entries, Entry
from portlint.contract.paths import DYNAMIC, split, unsplit
from portlint.model.records import Finding, Site

# Folders that hold other programs' files too, so that owning two files there is not owning it.
_SHARED_FOLDER = re.compile(
    r"[./]+|[A-Z]:(?:/(?:Windows.*|Temp|ProgramData|Program Files[^/]*|Users(?:/[^/]+)?))?"
    r"|(?:~\w*|\$\{(?:HOME|USERPROFILE)\}|/root|/(?:home|Users)/[^/]+)"
    r"(?:/\.(?:cache|config|local(?:/(?:bin|share|state))?)|/Library(?:/[^/]+)?)?"
    r"|/(?:bin|boot|etc|home|lib|media|mnt|opt|run|sbin|srv|tmp|Users|var|var/[^/]+)"
    r"|/(?:dev|proc|sys)(?:/.*)?|/usr(?:/local)?(?:/[^/]+)?|.*/\.\."
)


def entry_for(finding: Finding) -> str:
    """The narrowest entry that covers a finding of kind `env`, `hosts` or `writes`."""
    value = GRAMMARS[finding.kind].clean(finding.value)
    if finding.kind == "hosts" and "localhost" in GRAMMARS["hosts"].exact_entries(value):
        return "localhost"
    if finding.kind != "writes":
        return value
    if value.endswith("/*") and (folder := _own_folder(value)):
        return folder
    return f"{value}/" if finding.shape == "folder" or value == "." else value


def fewest_entries(kind: str, values: Iterable[str]) -> list[str]:
    """Sorted, with sibling files folded into their folder and nothing that another covers."""
    grammar = GRAMMARS[kind]
    spellings = {grammar.clean(value): value for value in sorted(values)}
    if kind == "writes":
        if len(spellings) > 1:
            spellings.pop(DYNAMIC, None)
        files = [value for value, spelling in spellings.items() if not spelling.endswith("/")]
        siblings = Counter(filter(None, map(_own_folder, files)))
        spellings |= {grammar.clean(name): name for name, count in siblings.items() if count > 1}
    nowhere = Site("", 1, 1, 1, 1)
    entries = Entries(grammar, (Entry(value, nowhere) for value in spellings))
    return sorted(
        spelling for value, spelling in spellings.items() if not entries.covering(value)[1:]
    )


def _own_folder(path: str) -> str | None:
    root, names = split(path)
    folder = unsplit(root, names[:-1])
    return None if not names or _SHARED_FOLDER.fullmatch(folder) else f"{folder}/"
