"""Reads env files, and picks the variables that a command may have."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from portlint.contract import Contract
from portlint.contract.wildcards import matches
from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SHELLS_OWN = ("_", "SHLVL", "OLDPWD", "COLUMNS", "LINES")
_CURLY_QUOTES = ("\u2018", "\u2019", "\u201c", "\u201d", "\u201e")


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


def choose_variables(
    contract: Contract, given: Mapping[str, str], source: str, families: Iterable[str] = ()
) -> dict[str, str]:
    """The declared variables and the OS basics. `given`, from `source`, wins over the shell.

    A library's family comes only from `given`: the shell's `AWS_PROFILE` is what a run must lack.
    """
    # portlint: allow env.whole -- the contract picks from it
    offered = {**os.environ, **given}
    chosen = {name: value for name, value in offered.items() if contract.allows_variable(name)}
    chosen |= {name: given[name] for each in families for name in given if matches(each, name)}
    missing = [
        f"`{entry.value}`"
        for entry in contract.env
        if entry.required and not any(matches(entry.value, n) and v for n, v in chosen.items())
    ]
    if missing:
        raise PortlintError(
            f"required by the contract, but unset or empty: {', '.join(dict.fromkeys(missing))}\n"
            f"Give a value in the shell or in {source}."
        )
    return chosen


def withheld(given: Iterable[str], chosen: Iterable[str]) -> frozenset[str]:
    """The variables that are set, in an env file or the shell, and that the command lacks."""
    # portlint: allow env.whole -- only the names are used
    return frozenset({*os.environ, *given} - {*chosen, *_SHELLS_OWN})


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
