"""Turns changes into the smallest edits of a contract's text, in the layout that it already has."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from portlint.contract.model import GRAMMARS, PACKAGES, POLICY_KINDS, UNRESOLVED, Change, Unresolved
from portlint.contract.parse import MODES, read_unresolved
from portlint.contract.syntax import Document, Node
from portlint.model.records import KINDS


class Patch(NamedTuple):
    """Replaces the text between two offsets, and so makes `changes`."""

    start: int
    end: int
    text: str
    changes: tuple[Change, ...]
    repeatable: bool = False
    """Whether the contract is still valid if this is applied twice."""


def plan_patches(document: Document, changes: Iterable[Change]) -> list[Patch]:
    """Patches that do not overlap, and leave valid JSON whichever of them are applied."""
    rank = (*KINDS, UNRESOLVED).index
    ordered = sorted(set(changes), key=lambda each: (rank(each.kind), each.value, each))
    by_kind = {kind: tuple(group) for kind, group in groupby(ordered, lambda each: each.kind)}
    root = document.root
    if not root.members:
        line, indent = document.newline, "  "
        members = [_member(kind, group, line + indent, indent) for kind, group in by_kind.items()]
        text = "{" + ",".join(line + indent + member for member in members) + line + "}"
        return [Patch(root.start, root.end, text, tuple(ordered))] if ordered else []
    last_key, last_value = list(root.members.values())[-1]
    gap, step = _gap(document, last_key), document.indentation(last_key.start) or ""
    patches = []
    for kind, group in by_kind.items():
        if kind not in root.members:
            text = f",{gap}{_member(kind, group, gap, step)}"
            patches.append(Patch(last_value.end, last_value.end, text, group))
        elif kind == UNRESOLVED:
            _, old = root.members[kind]
            text = _unresolved(read_unresolved(document) or {}, group, gap, step)
            patches.append(Patch(old.start, old.end, text, group))
        elif kind in POLICY_KINDS:
            patches += _policy_patches(document, root.members[kind][1], group)
        else:
            patches += _list_patches(document, root.members[kind][1], group, gap, step)
    return patches


def apply_changes(document: Document, changes: Iterable[Change]) -> str:
    """The contract's text with the changes made."""
    pieces, position = [], 0
    for patch in sorted(plan_patches(document, changes), key=lambda each: (each.start, each.end)):
        pieces += [document.text[position : patch.start], patch.text]
        position = patch.end
    return "".join([*pieces, document.text[position:]])


def quote(value: str) -> str:
    """A JSON string. The parser takes `\\t` for a mistyped path, so `\\u0009` is written."""
    if value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return '"' + "".join(map(_escape, value)) + '"'


def _entry(change: Change) -> str:
    """The short form, unless it has marks."""
    marks = "".join(f', "{mark}": true' for mark in change.marks)
    marks += f', "reason": {quote(change.reason)}' if change.reason else ""
    return f'{{"value": {quote(change.value)}{marks}}}' if marks else quote(change.value)


def _escape(character: str) -> str:
    if character < " ":
        return f"\\u{ord(character):04x}"
    return json.dumps(character, ensure_ascii=not character.isprintable())[1:-1]


def _gap(document: Document, node: Node) -> str:
    """What separates a neighbour from `node`: a new line if it has one to itself."""
    indentation = document.indentation(node.start)
    return " " if indentation is None else document.newline + indentation


def _member(kind: str, changes: Sequence[Change], gap: str, step: str) -> str:
    if kind == UNRESOLVED:
        return f'"{kind}": {_unresolved({}, changes, gap, step)}'
    value = _widest_mode(changes) if kind in POLICY_KINDS else _new_list(changes, gap, step)
    return f'"{kind}": {value}'


def _unresolved(old: Unresolved, changes: Sequence[Change], gap: str, step: str) -> str:
    """It is written afresh and sorted, with a line for each item so that branches merge."""
    numbers = {key: each.number for key, each in old.items()}
    numbers |= {(each.under, each.value): each.number for each in changes}
    members, inner = [], gap if gap == " " else gap + step
    for kind in (*GRAMMARS, PACKAGES):
        items = sorted((name, n) for (under, name), n in numbers.items() if under == kind and n)
        if items and kind == PACKAGES:
            members.append(f'"{kind}": {_block("[]", [quote(n) for n, _ in items], inner, step)}')
        elif items:
            counts = [f"{quote(file)}: {number}" for file, number in items]
            members.append(f'"{kind}": {_block("{}", counts, inner, step)}')
    return _block("{}", members, gap, step)


def _block(brackets: str, items: Sequence[str], gap: str, step: str) -> str:
    if gap == " " or not items:
        return brackets[0] + ", ".join(items) + brackets[1]
    return brackets[0] + ",".join(gap + step + each for each in items) + gap + brackets[1]


def _widest_mode(changes: Sequence[Change]) -> str:
    return quote(max((change.value for change in changes), key=list(map(str, MODES)).index))


def _new_list(changes: Sequence[Change], gap: str, step: str) -> str:
    return _block("[]", [_entry(each) for each in changes if each.action == "add"], gap, step)


def _policy_patches(document: Document, node: Node, changes: Sequence[Change]) -> Iterator[Patch]:
    members = node.members or {}
    if modes := tuple(change for change in changes if change.action == "set"):
        mode = members["mode"][1] if members else node
        yield Patch(mode.start, mode.end, _widest_mode(modes), modes)
    if providers := [change for change in changes if change.action != "set"]:
        yield from _list_patches(document, members["providers"][1], providers, " ", "")


def _list_patches(
    document: Document, node: Node, changes: Sequence[Change], gap: str, step: str
) -> Iterator[Patch]:
    items = node.items or ()
    removals = {change.site: change for change in changes if change.action == "remove"}
    doomed = [removals.get(document.site(item.start, item.end)) for item in items]
    kept = [item for item, change in zip(items, doomed, strict=True) if change is None]
    if not kept:  # with no entry to hang commas on, the changes stand or fall together
        is_inline = bool(items) and document.indentation(items[0].start) is None
        text = _new_list(changes, " " if is_inline else gap, step)
        yield Patch(node.start, node.end, text, tuple(changes))
        return
    last = kept[-1]
    for index, (item, removal) in enumerate(zip(items, doomed, strict=True)):
        if removal and item.start < last.start:
            yield Patch(item.start, items[index + 1].start, "", (removal,))
        elif removal:
            yield Patch(items[index - 1].end, item.end, "", (removal,))
    yield from _insertions(document, kept, [each for each in changes if each.action == "add"])


def _insertions(document: Document, kept: list[Node], changes: list[Change]) -> Iterator[Patch]:
    """A sorted list stays sorted; any other grows at its end."""
    values = [str((item.members["value"][1] if item.members else item).value) for item in kept]
    is_sorted = values == sorted(values)
    for change in changes:
        index = bisect_right(values, change.value) if is_sorted else len(kept)
        if index < len(kept):
            at, text = kept[index].start, f"{_entry(change)},{_gap(document, kept[index])}"
        else:
            at, text = kept[-1].end, f",{_gap(document, kept[-1])}{_entry(change)}"
        yield Patch(at, at, text, (change,), repeatable=True)
