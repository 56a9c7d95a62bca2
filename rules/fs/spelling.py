"""Spells a partly known path the way a contract does."""

import re

from portlint.api import NAME, Text

_LONG_PATH = "\\\\?\\"
"""Lifts Windows' limit on a path's length, and changes nothing else."""
_DRIVE = re.compile(r"[A-Za-z]:$")


def spell(path: Text) -> str:
    """`./a`, `../a`, `/a`, `C:/a`, `~/a`, `<tmp>/a`, `${DIR}/a`; with no known root, `*/a`."""
    if not path.skeleton:
        return "."
    while path.skeleton.startswith(_LONG_PATH) and path.skeleton != _LONG_PATH:
        path = path.cut(len(_LONG_PATH))
    if [each.kind for each in path.cut(0, 3).filled] == ["root", "literal", "env"] and (
        path.filled[0].text == "." and path.skeleton[1] == "/"
    ):
        path = path.cut(2)  # A variable's relative path starts at the project anyway.
    if path.filled[0][:2] == ("unknown", NAME):
        path = Text.join(["./", path])
    first = path.filled[0]
    root = {"literal": "", "unknown": "*", "env": f"${{{first.text}}}", "root": first.text}[
        first.kind
    ]
    rest = (path.cut(1) if root else path).pattern.replace("\\", "/")
    head, *segments = re.sub(r"\*+", "*", root + rest).split("/")
    if not root and head and not _DRIVE.match(head):
        head, segments = ".", [head, *segments]
    kept: list[str] = []
    for segment in segments:
        if segment == ".." and kept and kept[-1] != "..":
            kept.pop()
        elif segment not in ("", ".") and (segment != ".." or head):
            kept.append(segment)
    if head == "." and kept[:1] == [".."]:
        return "/".join(kept)
    return "/".join([head, *kept]) or "/"


def parse(template: str) -> Text:
    """The reverse, for the paths in catalogue rows."""
    head, slash, tail = template.partition("/")
    start, rest = (
        ([Text.root(head)], slash + tail) if head in (".", "~", "<tmp>") else ([], template)
    )
    if head.startswith("${") and head.endswith("}"):
        start, rest = [Text.env(head[2:-1])], slash + tail
    parts = (Text.unknown() if part == "*" else part for part in re.split(r"(\*)", rest))
    return Text.join([*start, *parts])
