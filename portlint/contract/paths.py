"""The grammar of `writes`. Paths are compared as text: the disk is never consulted."""

import posixpath
import re
from collections.abc import Iterable

from portlint.contract.grammar import Grammar
from portlint.contract.wildcards import matches, overlap

DYNAMIC = "<dynamic>"
"""The entry that permits nothing, and admits to writes or hosts that no entry can name."""

_DRIVE = re.compile(r"[A-Za-z]:")
_NAMED_ROOT = re.compile(r"~\w*|<tmp>|\$\{.*|[A-Z]:|\*.*", re.DOTALL)
_BARE_VARIABLE = re.compile(r"^(?:\$(\w+)|%(\w+)%)")


def split(path: str) -> tuple[str, list[str]]:
    """A clean path's root (`.`, `../..`, `~`, `${DIR}`, empty for `/`) and the names below it."""
    first, *names = path.rstrip("/").split("/")
    climb = names.count("..")
    return "/".join([first, *names[:climb]]), names[climb:]


def unsplit(root: str, names: Iterable[str]) -> str:
    return "/".join([root, *names]) or "/"


class PathGrammar(Grammar):
    def clean(self, text: str) -> str:
        text = super().clean(text).replace("\\", "/")
        if text in ("", DYNAMIC):
            return text
        text = _BARE_VARIABLE.sub(lambda found: f"${{{found[1] or found[2]}}}", text)
        parts = [part.strip() for part in text.split("/")]
        root = parts[0].upper() if _DRIVE.fullmatch(parts[0]) else parts[0]
        if root and not _NAMED_ROOT.fullmatch(root):
            root, parts = ".", [".", *parts]
        names: list[str] = []
        for part in parts[1:]:
            if part == ".." and names and names[-1] != "..":
                names.pop()
            elif part not in ("", ".") and not (part == ".." and _is_absolute(root)):
                names.append(part)
        return "/".join(names) if root == "." and names[:1] == [".."] else unsplit(root, names)

    def is_vague(self, value: str) -> bool:
        root, names = split(value)
        if _is_absolute(root):
            return not names or names[0].startswith("*")
        return root.startswith(("*", "${*}"))

    def covers(self, entry: str, value: str) -> bool:
        (root, patterns), (value_root, names) = split(entry), split(value)
        return (
            matches(root, value_root)
            and root.count("/") == value_root.count("/")
            and len(patterns) <= len(names)
            and all(map(matches, patterns, names))
        )

    def could_cover(self, entry: str, value: str) -> bool:
        if value.startswith("*"):
            # An unknown root could be under any folder; only a matching ending is evidence.
            return overlap(entry, value)
        # An unknown part may hold slashes, and an entry also covers what lies under it.
        reaches = overlap(entry, value) or overlap(f"{entry}/*", value)
        return self.covers(entry, value) or (
            "*" in value and reaches and overlap(split(entry)[0], split(value)[0])
        )

    def could_be(self, known: str, unknown: str) -> bool:
        may_be_folder = not posixpath.splitext(known)[1] or known.endswith(".d")
        return overlap(known, unknown) or (may_be_folder and overlap(f"{known}/*", unknown))

    def exact_entries(self, value: str) -> Iterable[str]:
        root, names = split(value)
        return [unsplit(root, names[:depth]) for depth in range(len(names) + 1)]


def _is_absolute(root: str) -> bool:
    return not root or _DRIVE.fullmatch(root) is not None
