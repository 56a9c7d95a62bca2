"""Settles a merge conflict in a contract, entry by entry and key by key.

git compares lines, so two branches that add neighbouring entries collide. Compared as JSON they
do not: each side's additions, removals and new marks are kept, in the layout that they came in.

The exception is a mark that takes something away, such as `link`. The side that lacks it may have
added code that needs the plain entry, so the mark stays only if both sides have it.
"""

import json
import re
from typing import NamedTuple

from portlint.contract.model import GRAMMARS, POLICY_KINDS, UNRESOLVED
from portlint.contract.parse import parse_contract
from portlint.contract.syntax import Document, Node
from portlint.model.errors import PortlintError

_MARKER = r"(?<![^\r\n]){}{{7,}}[^\r\n]*+(?:\r\n?|\n|\Z)"
_CONFLICT = re.compile(
    r"{}(?P<ours>.*?)(?:{}(?P<base>.*?))?{}(?P<theirs>.*?){}".format(
        *(_MARKER.format(re.escape(sign)) for sign in "<|=>")
    ),
    re.DOTALL,
)
_SAFE_VALUES = {
    **dict.fromkeys(("link", "dev"), "false"),
    **dict.fromkeys(("external", "secret", "persistent", "file"), "true"),
}
"""For each mark, the value that takes no permission and no protection away."""

_PROTECTIONS = ("secret", "persistent")


class _Part(NamedTuple):
    """A JSON value. A short form has the one child that it stands for."""

    text: str
    children: "dict[str, _Part] | None" = None
    """An object's members by key, and a list's entries by value."""
    layout: tuple[str, str, str] = ("{", ", ", "}")
    """What stands before, between and after the children."""


def has_conflict(text: str) -> bool:
    return _CONFLICT.search(text) is not None


def settle_conflict(text: str, ancestor: str | None, shown: str) -> str:
    """The text without its conflicts. With no common ancestor, what either side has is kept."""
    if ancestor is None and all(each["base"] is not None for each in _CONFLICT.finditer(text)):
        ancestor = _side(text, "base")
    ours, theirs = (_read(_side(text, s), f"{shown} ({s})") for s in ("ours", "theirs"))
    try:
        base = _read(ancestor, shown) if ancestor else None
    except PortlintError:
        base = None
    merged = _merge(base, ours, theirs, shown, ())
    return _side(text, "ours").replace(ours.text, merged or "{}", 1)


def _side(text: str, side: str) -> str:
    return _CONFLICT.sub(lambda conflict: conflict[side], text)


def _read(text: str, shown: str) -> _Part:
    document = parse_contract(text, shown).document
    return _part(document, document.root, ())


def _part(document: Document, node: Node, path: tuple[str, ...]) -> _Part:
    text = document.text[node.start : node.end]
    if node.members is not None:
        spans = [(key.start, value.end) for key, value in node.members.values()]
        children = {k: _part(document, v, (*path, k)) for k, (_, v) in node.members.items()}
    elif node.items is not None:
        spans, children = [(item.start, item.end) for item in node.items], {}
        for item in node.items:
            value = item.members["value"][1] if item.members else item
            name = GRAMMARS.get(path[-1], GRAMMARS["writes"]).clean(str(value.value))
            while name in children:  # a repeated entry may say more than the first
                name += " "
            entry = _part(document, item, (*path, name))
            children[name] = entry if item.members else entry._replace(children={"value": entry})
    else:
        is_policy = len(path) == 1 and path[0] in POLICY_KINDS
        return _Part(text, {"mode": _Part(text)} if is_policy else None)
    if not spans:
        return _Part(text, children, (text[0], ", ", text[-1]))
    opening, closing = (
        document.text[node.start : spans[0][0]],
        document.text[spans[-1][1] : node.end],
    )
    return _Part(text, children, (opening, f",{opening[1:] or ' '}", closing))


def _merge(
    base: _Part | None, ours: _Part | None, theirs: _Part | None, shown: str, path: tuple[str, ...]
) -> str | None:
    """`path` is the way to the part, such as `("hosts", "example.org", "link")`."""
    if _data(ours) == _data(theirs):
        return ours.text if ours else None
    may_hold_marks = not path or path[0] in GRAMMARS
    sides = [each for each in (ours, theirs) if each]
    if may_hold_marks and len(path) == 3 and (safe := _SAFE_VALUES.get(path[-1])):
        return safe if any(each.text == safe for each in sides) else None
    if ours is None or theirs is None:
        is_dropped = _data(sides[0]) == _data(base) and not _is_protective(sides[0], path)
        return None if is_dropped else sides[0].text
    if _data(ours) == _data(base):
        ours, theirs = theirs, ours  # The side that changed gives the order and the layout.
    if _data(theirs) == _data(base) and (ours.children is None or not may_hold_marks):
        return ours.text
    if ours.children is None or theirs.children is None:
        if path[0] == UNRESOLVED:  # `update` then raises the count to what the merged code needs.
            return min(ours.text, theirs.text, key=float)
        if path[-1] == "value":  # two spellings of one entry
            return ours.text
        where = " ".join(f"`{name.strip()}`" for name in path)
        raise PortlintError(
            f"{shown}: the two sides of the merge disagree on {where}: {ours.text} or {theirs.text}"
            "\nChoose one for both sides, and run `portlint update` again."
        )
    old = (base and base.children) or {}
    names = [*{**ours.children, **theirs.children}]
    is_list = ours.text.startswith("[")
    is_sortable = is_list or (path[:1] == (UNRESOLVED,) and len(path) == 2)
    if is_sortable and all(sorted(each) == [*each] for each in (ours.children, theirs.children)):
        names.sort()
    members = {}
    for name in names:
        parts = old.get(name), ours.children.get(name), theirs.children.get(name)
        if text := _merge(*parts, shown, (*path, name)):
            members[name] = text
    if len(members) == 1 and '"' in (ours.text[0], theirs.text[0]):  # a short form stays short
        return next(iter(members.values()))
    texts = [text if is_list else f"{json.dumps(name)}: {text}" for name, text in members.items()]
    opening, separator, closing = (ours if ours.children else theirs).layout
    merged = opening + separator.join(texts) + closing if texts else opening[0] + closing[-1]
    return ours.text if json.loads(merged) == _data(ours) else merged


def _is_protective(part: _Part, path: tuple[str, ...]) -> bool:
    """Whether it stays though one side dropped it.

    If the other side's code needs a dropped entry, `update` adds it again, but not its marks.
    An `external` mark always stays, and is not valid without its reason.
    """
    marks = (each for name, each in (part.children or {}).items() if name in _PROTECTIONS)
    return path[2:] == ("reason",) or any(each.text == "true" for each in marks)


def _data(part: _Part | None) -> object:
    return part and json.loads(part.text)
