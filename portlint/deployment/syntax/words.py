"""Text that may hold variables, as Dockerfiles, compose files and shells write it."""

import re
import shlex
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

_REFERENCE = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{(\w+)(:?[-=+?]|##?|%%?|//?|))")
_DEFAULTS = ("-", ":-", "=", ":=")
LONGEST = 4096


def substitute(text: str, values: Mapping[str, str | None]) -> str:
    """With each variable's value, or else its default, or else `*`. `$$` is a dollar sign."""

    def expand(name: str, operator: str, operand: str) -> str:
        value, operand = values.get(name), substitute(operand, values)
        if value is None:
            return operand if name not in values and operator in _DEFAULTS else "*"
        is_set = bool(value) or not operator.startswith(":")
        match operator.lstrip(":"):
            case "-" | "=":
                return value if is_set else operand
            case "+":
                return operand if is_set else ""
            case "#" | "##" | "%" | "%%":
                return _trimmed(value, operator, operand)
            case "/" | "//" if not re.search(r"[*?]", operand):
                old, _, new = operand.partition("/")
                return value.replace(old, new, 1 if operator == "/" else -1)
        return value if operator.endswith("?") or not (operator or operand) else "*"

    return _replace(text, expand)


def alternatives(text: str) -> list[str]:
    """`${A:-x}/y` is `${A}/y` or `x/y`."""

    def named(name: str, operator: str, operand: str) -> str:
        is_plain = operator in _DEFAULTS or operator.endswith("?") or not (operator or operand)
        return f"${{{name}}}" if is_plain else "*"

    def default(name: str, operator: str, operand: str) -> str:
        return operand if operand and operator in _DEFAULTS else named(name, operator, operand)

    plain = _replace(text, default)
    others = [] if plain == text else alternatives(plain)
    return list(dict.fromkeys([_replace(text, named), *others]))


def referred_to(text: str) -> tuple[str, ...]:
    """The names of the variables in a text."""
    return tuple(name for match in _REFERENCE.finditer(text) if (name := match[1] or match[2]))


def known(text: str) -> str | None:
    return None if "*" in text else text


def split(line: str) -> tuple[str, ...]:
    """A command line that no shell is given."""
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return tuple(line.split())


def _replace(text: str, expand: Callable[[str, str, str], str]) -> str:
    """Gives `expand` the name, operator and operand of each reference, as `A`, `:-` and `x`."""
    result, position = "", 0
    while reference := _REFERENCE.search(text, position):
        result += text[position : reference.start()]
        position = reference.end()
        if reference[2]:
            end = _closing_brace(text, position)
            result += expand(reference[2], reference[3], text[position:end])
            position = end + 1
        else:
            result += expand(reference[1], "", "") if reference[1] else "$"
    result += text[position:]
    # A value that doubles at each line would otherwise fill the memory.
    return result if len(result) <= LONGEST else "*"


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for index in range(start, len(text)):
        depth += (text[index] == "{") - (text[index] == "}")
        if not depth:
            return index
    return len(text)


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """`#` cuts the shortest matching prefix, and `%` suffix. Doubled, they cut the longest."""
    cuts = [(value[:index], value[index:]) for index in range(len(value) + 1)]
    if operator[0] == "%":
        cuts = [(suffix, rest) for rest, suffix in reversed(cuts)]
    rests = [rest for cut, rest in cuts if fnmatchcase(cut, pattern)] or [value]
    return rests[-1 if operator[1:] else 0]
