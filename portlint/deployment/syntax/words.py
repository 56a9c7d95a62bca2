"""Text that may hold variables, as Dockerfiles, compose files and shells write it."""

import re
import shlex
from collections.abc import Callable, Mapping

_REFERENCE = re.compile(
    r"\$(?:\$|(?P<bare>[A-Za-z_]\w*)"
    r"|\{(?P<name>\w+)(?P<operator>:?[-=+?]|[^\w}])?(?P<rest>(?:[^{}]|\{[^{}]*\})*)\})"
)
LONGEST = 4096


def substitute(text: str, values: Mapping[str, str | None]) -> str:
    """With each variable's value, or else its default, or else `*`. `$$` is a dollar sign."""

    def replace(name: str, default: str | None) -> str:
        if name in values:
            value = values[name]
            return "*" if value is None else value or substitute(default or "", values)
        return "*" if default is None else substitute(default, values)

    return _replace(text, replace)


def alternatives(text: str) -> list[str]:
    """`${A:-x}/y` is `${A}/y` or `x/y`."""
    named = _replace(text, lambda name, default: f"${{{name}}}")
    plain = _replace(text, lambda name, default: default or f"${{{name}}}")
    return list(dict.fromkeys([named, *([] if plain == text else alternatives(plain))]))


def known(text: str) -> str | None:
    return None if "*" in text else text


def split(line: str) -> tuple[str, ...]:
    """A command line that no shell is given."""
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return tuple(line.split())


def _replace(text: str, replace: Callable[[str, str | None], str]) -> str:
    def one(match: re.Match[str]) -> str:
        operator = (match["operator"] or "?").lstrip(":")
        if match[0] == "$$":
            return "$"
        if operator not in ("-", "=", "?"):
            return "*"
        return replace(match["bare"] or match["name"], None if operator == "?" else match["rest"])

    # A value that doubles at each line would otherwise fill the memory.
    return result if len(result := _REFERENCE.sub(one, text)) <= LONGEST else "*"
