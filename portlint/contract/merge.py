"""Settles a merge conflict in a contract, entry by entry and key by key.

git compares lines, so two branches that add neighbouring entries collide. Compared as JSON they
do not: each side's additions, removals and new marks are kept, in the layout that they came in.
"""

import json
import re
from typing import NamedTuple

from portlint.contract.model import GRAMMARS, POLICY_KINDS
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
    if _data(theirs) in (_data(ours), _data(base)):
        return ours.text if ours else None
    if _data(ours) == _data(base):
        return theirs.text if theirs else None
    if ours is None or theirs is None:  # one side dropped what the other changed
        return next(each.text for each in (ours, theirs) if each)
    if ours.children is None or theirs.children is None:
        if path[-1] == "value":  # two spellings of one entry
            return ours.text
        where = " ".join(f"`{name.strip()}`" for name in path)
        raise PortlintError(
            f"{shown}: the two sides of the merge disagree on {where}: {ours.text} or {theirs.text}"
            "\nChoose one for both sides, and run `portlint update` again."
        )
    if ours.text[0] == theirs.text[0] == '"':  # two short forms give a short form
        (name,) = ours.children
        inner = base.children.get(name) if base and base.children else None
        return _merge(inner, ours.children[name], theirs.children[name], shown, (*path, name))
    old = (base and base.children) or {}
    names = [*{**ours.children, **theirs.children}]
    is_list = ours.text.startswith("[")
    if is_list and all(sorted(each) == [*each] for each in (ours.children, theirs.children)):
        names.sort()
    members = []
    for name in names:
        sides = old.get(name), ours.children.get(name), theirs.children.get(name)
        if text := _merge(*sides, shown, (*path, name)):
            members.append(text if is_list else f"{json.dumps(name)}: {text}")
    opening, separator, closing = (ours if ours.children else theirs).layout
    return opening + separator.join(members) + closing if members else opening[0] + closing[-1]


def _data(part: _Part | None) -> object:
    return part and json.loads(part.text)
