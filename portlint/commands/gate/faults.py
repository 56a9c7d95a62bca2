"""What a gate has against a file."""

from collections.abc import Iterable
from typing import NamedTuple

from portlint.model.secrecy import redact_urls

WHOLE_FILE = 1
"""The line given for something that is missing, so that editors can still open the place."""

_WIDEST_VALUE = 80


class Fault(NamedTuple):
    line: int
    message: str


def fault_lines(path: str, faults: Iterable[Fault]) -> list[str]:
    """`path:line: message`, from the top of the file down."""
    return [f"{path}:{line}: {message}" for line, message in sorted(faults, key=lambda f: f.line)]


def quoted(value: str) -> str:
    """A value for a message. It is masked first: a URL that is cut short hides its password."""
    value = redact_urls(value)
    return f"`{value[:_WIDEST_VALUE]}{'...' if len(value) > _WIDEST_VALUE else ''}`"
