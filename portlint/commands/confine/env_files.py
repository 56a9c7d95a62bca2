"""Reads the env files that `run` and `export` are given."""

import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_CURLY_QUOTES = ("\u2018", "\u2019", "\u201c", "\u201d", "\u201e")


def read_env_files(paths: Iterable[Path]) -> dict[str, str]:
    """The last one wins."""
    return {name: value for path in paths for name, value in read_env_file(path).items()}


def read_env_file(path: Path) -> dict[str, str]:
    """A line that python-dotenv would skip or misread is refused. No message quotes a value."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise PortlintError(f"cannot read {path}: {error.strerror}") from None
    # `cat` leaves a BOM where each file began.
    text = re.sub(r"\r\n?", "\n", decode_text(content, str(path))).replace("\n\ufeff", "\n")
    for binding in parse_stream(io.StringIO(text)):
        if fault := _fault(binding):
            source = binding.original.string
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            raise PortlintError(f"{path}:{binding.original.line + blank_lines}: {fault}")
    values = dotenv_values(stream=io.StringIO(text))
    # The command gets UTF-8, whatever the locale can spell.
    return {
        name: os.fsdecode(value.encode(errors="surrogateescape"))
        for name, value in values.items()
        if value is not None
    }


def _fault(binding: Binding) -> str | None:
    if binding.error:
        return "expected NAME=value; look for an unclosed quote, or a space in the name"
    if binding.key is None:
        return None
    if binding.value is None:
        return "expected NAME=value, but the line has no `=`"
    if not _NAME.fullmatch(binding.key):
        return "a variable's name is letters, digits and `_`, and does not start with a digit"
    if "\0" in binding.value:
        return f"the value of `{binding.key}` holds a NUL character"
    if binding.original.string.partition("=")[2].lstrip().startswith(_CURLY_QUOTES):
        return f"the value of `{binding.key}` is in curly quotes; use straight ones"
    return None
