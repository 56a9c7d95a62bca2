"""Takes apart JSON that may not be what it should."""

import json
from typing import TypeVar

_T = TypeVar("_T")
_KIND_NAMES: dict[type, str] = {
    str: "text",
    int: "a whole number",
    list: "a list",
    dict: "an object",
}


class BadJson(Exception):
    """The message names the cause."""


def parse_object(text: str) -> dict[str, object]:
    """The one JSON object that `text` must be."""
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        cause = f"{error.msg.removesuffix(' at')} at {line}column {error.colno}"
        raise BadJson(f"not valid JSON ({cause})" if text.strip() else "it is empty") from None
    except ValueError:
        raise BadJson("a number is too long") from None
    except RecursionError:
        raise BadJson("nested too deeply") from None
    if not isinstance(document, dict):
        raise BadJson("not a JSON object")
    return document


def member(document: object, key: str, kind: type[_T]) -> _T:
    """The value that an object must have under `key`."""
    if not isinstance(document, dict) or key not in document:
        raise BadJson(f"`{key}` is missing")
    if type(value := document[key]) is not kind:
        raise BadJson(f"`{key}` is not {_KIND_NAMES[kind]}")
    return value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        if key in members:
            raise BadJson(f"the key `{key}` is repeated")
        members[key] = value
    return members
