"""Reads a contract, and refuses anything whose meaning would be a guess."""

import re
from collections.abc import Iterable, Iterator, Sequence
from posixpath import normpath
from typing import get_args

from portlint.contract.model import (
    GRAMMARS,
    PACKAGES,
    UNRESOLVED,
    Accepted,
    Contract,
    Entries,
    Entry,
    Mode,
    Policy,
    Unresolved,
)
from portlint.contract.syntax import BACKSLASH_ADVICE, Document, Node
from portlint.model.records import KINDS
from portlint.model.spelling import unknown

MAX_CONTRACT_BYTES = 1 << 20
MODES: tuple[Mode, ...] = get_args(Mode)

_ENTRY_KEYS = ("value", "external", "reason")
_MARKS = {
    "env": ("dev", "required", "secret"),
    "hosts": ("dev", "link"),
    "writes": ("dev", "persistent", "file"),
    "providers": ("dev",),
}


def parse_contract(
    text: str, file: str, *, shown: str | None = None, ambient_env: Iterable[str] = ()
) -> Contract:
    """`file` is the path that sites carry; errors name `shown`. `{}` is the empty contract."""
    document = Document(text, file, shown or file)
    keys = _members(
        document, document.root, "a contract", (*KINDS, UNRESOLVED, "$schema", "version")
    )
    if (version := keys.get("version")) and (version.value != 1 or version.value is True):
        document.fail(version.start, '"version" must be the number 1 for this release of portlint')
    _string(document, keys.get("$schema"), '"$schema"')
    nowhere = document.site(0, 0)
    return Contract(
        env=_entries(document, keys.get("env"), "env"),
        hosts=_entries(document, keys.get("hosts"), "hosts"),
        writes=_entries(document, keys.get("writes"), "writes"),
        clock=_policy(document, keys.get("clock"), "clock"),
        random=_policy(document, keys.get("random"), "random"),
        ambient_env=Entries(GRAMMARS["env"], (Entry(name, nowhere) for name in ambient_env)),
        document=document,
        unresolved=read_unresolved(document),
    )


def _entries(document: Document, node: Node | None, key: str) -> Entries:
    grammar = GRAMMARS.get(key, GRAMMARS["writes"])  # providers are paths too
    if node is None:
        return Entries(grammar)
    if node.items is None:
        document.fail(node.start, f'"{key}" must be a list, in square brackets')
    entries, known = [], (*_ENTRY_KEYS, *_MARKS[key])
    for item in node.items:
        is_object = item.members is not None
        keys = _members(document, item, "an entry", known) if is_object else {"value": item}
        if "value" not in keys:
            document.fail(item.start, 'this entry has no "value"')
        spelling = keys["value"]
        written = _string(document, spelling, f'an entry of "{key}"') or ""
        _refuse_escapes(document, spelling)
        entry = Entry(
            value=grammar.clean(written),
            site=document.site(item.start, item.end),
            external=bool(_flag(document, keys, "external")),
            reason=_string(document, keys.get("reason"), '"reason"') or None,
            required=_flag(document, keys, "required"),
            secret=_flag(document, keys, "secret"),
            is_folder=grammar is GRAMMARS["writes"] and written.endswith(("/", "\\")),
            link=bool(_flag(document, keys, "link")),
            dev=bool(_flag(document, keys, "dev")),
            persistent=_flag(document, keys, "persistent"),
            file=bool(_flag(document, keys, "file")),
        )
        if entry.file and entry.is_folder:
            document.fail(item.start, 'a "file" cannot end in a slash')
        if not entry.value:
            document.fail(item.start, f'this entry of "{key}" names nothing')
        if entry.external and not entry.reason:
            document.fail(item.start, 'an "external" entry needs a "reason"')
        entries.append(entry)
    return Entries(grammar, entries)


def _policy(document: Document, node: Node | None, kind: str) -> Policy:
    if node is None:
        return Policy()
    is_object = node.members is not None
    keys = _members(document, node, kind, ("mode", "providers")) if is_object else {"mode": node}
    if "mode" not in keys:
        document.fail(node.start, f'"{kind}" has no "mode"')
    spelling = keys["mode"]
    word = _string(document, spelling, f'the mode of "{kind}" ({", ".join(MODES)})') or ""
    mode = next((mode for mode in MODES if mode == word.lower()), None)
    if mode is None:
        document.fail(spelling.start, unknown(f"{kind} mode", word, MODES))
    listed = keys.get("providers")
    if listed and mode != "injected":
        document.fail(listed.start, '"providers" goes only with the mode "injected"')
    providers = _entries(document, listed, "providers") if listed else None
    return Policy(mode, providers, document.site(spelling.start, spelling.end))


def read_unresolved(document: Document) -> Unresolved | None:
    _, node = (document.root.members or {}).get(UNRESOLVED, (None, None))
    if node is None:
        return None
    accepted: dict[tuple[str, str], Accepted] = {}
    for kind, listed in _members(document, node, f'"{UNRESOLVED}"', (*GRAMMARS, PACKAGES)).items():
        read = _packages if kind == PACKAGES else _counts
        for name, number, start, end in read(document, listed, f'"{kind}" in "{UNRESOLVED}"'):
            if (kind, name) in accepted:
                document.fail(start, f"`{name}` is repeated")
            accepted[kind, name] = Accepted(number, document.site(start, end))
    return accepted


def _packages(document: Document, node: Node, what: str) -> Iterator[tuple[str, int, int, int]]:
    if node.items is None:
        document.fail(node.start, f"{what} must be a list, in square brackets")
    for item in node.items:
        yield _string(document, item, "a package's name") or "", 1, item.start, item.end


def _counts(document: Document, node: Node, what: str) -> Iterator[tuple[str, int, int, int]]:
    if node.members is None:
        document.fail(node.start, f'{what} must give each file a count, as in {{"app.py": 1}}')
    for file, (key, count) in node.members.items():
        _refuse_escapes(document, key)
        if type(count.value) is not float or count.value < 0 or not count.value.is_integer():
            document.fail(count.start, "a count must be a whole number, without quotes")
        yield normpath(file.strip().replace("\\", "/")), int(count.value), key.start, count.end


def _refuse_escapes(document: Document, node: Node) -> None:
    raw = document.text[node.start : node.end]
    if re.search(r"\\[bfnrt]", raw.replace("\\\\", "")):  # ".\tmp" would hold a tab
        document.fail(node.start, BACKSLASH_ADVICE)


def _members(document: Document, node: Node, what: str, known: Sequence[str]) -> dict[str, Node]:
    if node.members is None:
        document.fail(node.start, f"{what} must be a JSON object, in braces")
    for name, (key, _) in node.members.items():
        if name not in known:
            document.fail(key.start, unknown("key", name, known))
    return {name: value for name, (_, value) in node.members.items()}


def _string(document: Document, node: Node | None, what: str) -> str | None:
    if node is None:
        return None
    if not isinstance(node.value, str):
        document.fail(node.start, f"{what} must be a string")
    return node.value.strip()


def _flag(document: Document, keys: dict[str, Node], name: str) -> bool | None:
    node = keys.get(name)
    if node is None:
        return None
    if not isinstance(node.value, bool):
        document.fail(node.start, f'"{name}" must be true or false, without quotes')
    return node.value
