"""Finds what a result must not hold: a secret's value, a token or the whole environment."""

import json
import re
from collections.abc import Iterator

from portlint.commands.run.masking import TOKEN, Secrets
from portlint.commands.swap.shapes import Pointer
from portlint.model.secrecy import looks_secret

# `swap` sets both for every run, and no result has a reason to name the pair.
_DUMP_MARKS = (re.compile(r"(?:\b|\\n)HOME\b"), re.compile(r"(?:\b|\\n)TMPDIR\b"))
_CREDENTIAL_FIELD = re.compile(r"(?:token|secret|password|api_?key|authorization)$", re.IGNORECASE)
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.~+/=-]{20,}")


def find_leaks(node: object, secrets: Secrets, at: Pointer = ()) -> Iterator[tuple[Pointer, str]]:
    """Each place, with what it holds."""
    children = _children(node)
    if _is_dump(node) and not any(_is_dump(child) for _, child in children):
        yield at, "a dump of the environment"
        return
    for key, child in children:
        if isinstance(node, dict):
            yield from find_leaks(key, secrets, at)
        yield from find_leaks(child, secrets, (*at, key))
    if isinstance(node, str) or (type(node) is int and node > 99_999):
        text = str(node)
        if names := secrets.names_in(text):
            yield at, f"the value of {', '.join(f'`{name}`' for name in names)}"
        elif TOKEN.search(text) or (
            at and _CREDENTIAL_FIELD.search(at[-1]) and _OPAQUE.fullmatch(text)
        ):
            yield at, "a token"


def is_quotable(at: Pointer, leaks: list[Pointer]) -> bool:
    """Whether a value may be shown: it is not part of a leak, nor under a secret's name."""
    named_secret = any(looks_secret(key) or _CREDENTIAL_FIELD.search(key) for key in at)
    return not named_secret and not any(at[: len(leak)] == leak for leak in leaks)


def _children(node: object) -> list[tuple[str, object]]:
    if isinstance(node, dict):
        return list(node.items())
    return [(str(n), child) for n, child in enumerate(node)] if isinstance(node, list) else []


def _is_dump(node: object) -> bool:
    text = json.dumps(node)
    return all(mark.search(text) for mark in _DUMP_MARKS)
