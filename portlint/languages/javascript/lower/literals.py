"""The values of string and number literals."""

import re

_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}|(.))", re.DOTALL
)
_SHORT = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_LARGEST_CODE_POINT = 0x10FFFF
_LONGEST_NUMBER = 40


def unescape(raw: str) -> str:
    if "\\" not in raw:
        return raw
    # Through UTF-16, so that surrogate pairs join and lone halves cannot reach a report.
    halves = _ESCAPE.sub(_character, raw).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    if escape[4]:
        return _SHORT.get(escape[4], escape[4])
    return chr(min(int(escape[1] or escape[2] or escape[3], 16), _LARGEST_CODE_POINT))


def number_value(raw: str) -> int | float | None:
    if len(raw) > _LONGEST_NUMBER:
        return None
    try:
        return int(raw.removesuffix("n"), 0)
    except ValueError:
        pass
    try:
        number = float(raw)
    except ValueError:
        return None
    return int(number) if number.is_integer() else number
