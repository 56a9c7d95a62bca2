"""The values of string and number literals."""

import warnings

import libcst as cst


def string_value(node: cst.SimpleString) -> str:
    """Bytes count as text: a variable's name or a path means the same in both."""
    return unescape(node.raw_value, node.prefix)


def unescape(text: str, prefix: str) -> str:
    if "\\" not in text or "r" in prefix:
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeError:
        return text


def number_value(node: cst.Integer | cst.Float) -> int | float | None:
    """None for a number too long to be worth knowing."""
    if len(node.value) > 40:
        return None
    return int(node.value, 0) if isinstance(node, cst.Integer) else float(node.value)
