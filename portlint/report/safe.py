"""Keeps text from the analysed project from acting on whatever displays it."""

import json
import re

from portlint.model.secrecy import redact_urls

# CI runners obey `::name::` at the start of a line, and `##[` or `##vso[` anywhere in one.
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:.*::)", re.MULTILINE)
_LEGACY_COMMAND = re.compile(r"(##(?:vso)?)\[")


def printable(text: str) -> str:
    """`text` on one line, with no credential, terminal escape, invisible mark or CI command."""
    text = redact_urls(text)
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return without_ci_commands(text)


def without_ci_commands(text: str) -> str:
    """`text` with a backslash escape in everything that a CI runner would take for an order."""
    if "::" in text:
        text = _COMMAND_START.sub(r"\1\\x3a", text)
    if "##" in text:
        text = _LEGACY_COMMAND.sub(r"\1\\[", text)
    return text


def dump_json(document: object) -> str:
    """`document` as ASCII JSON that reads back exactly, and that a CI log can safely hold."""
    return _LEGACY_COMMAND.sub(r"\1\\u005b", json.dumps(document, indent=2)) + "\n"
