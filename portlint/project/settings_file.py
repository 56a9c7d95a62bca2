"""Finds and parses portlint.toml, or `[tool.portlint]` in pyproject.toml."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError
from portlint.project.settings import Settings, SettingsTable
from portlint.project.tree import Tree, relative

_MAX_BYTES = 4 << 20


def find_settings(tree: Tree, folder: Path) -> Settings:
    """The folder's own settings, or else the nearest above it in the same repository."""
    for place in (folder, *folder.parents):
        if table := _open(tree, place):
            prefix = "" if place == folder else relative(folder, place) + "/"
            settings = table.settings(prefix)
            # Settings that exclude this folder were not written with it in mind.
            return Settings() if prefix and settings.excludes.verdict("") else settings
        if tree.repository in (None, place):
            break
    return Settings()


def has_settings(tree: Tree, folder: Path) -> bool:
    """Whether the folder has settings, sound or not."""
    try:
        return _open(tree, folder) is not None
    except PortlintError:
        return True


def _open(tree: Tree, folder: Path) -> SettingsTable | None:
    own, shared = folder / "portlint.toml", folder / "pyproject.toml"
    if tree.exists(own.as_posix()):
        text = read_text(tree, own)
        table = parse_toml(own, text)
        # A table moved over from pyproject.toml often keeps its header.
        return SettingsTable(own, text, _tool_table(table) if list(table) == ["tool"] else table)
    if tree.exists(shared.as_posix()) and "portlint" in (text := read_text(tree, shared)):
        table = _tool_table(parse_toml(shared, text))
        return None if table is None else SettingsTable(shared, text, table)
    return None


def _tool_table(document: Mapping[str, Any]) -> Any:
    tool = document.get("tool")
    return tool.get("portlint") if isinstance(tool, dict) else None


def read_text(tree: Tree, file: Path) -> str:
    try:
        content = tree.read(file.as_posix(), _MAX_BYTES)
    except OSError as error:
        raise PortlintError(f"{relative(file, '.')}: cannot be read: {error.strerror}") from None
    return decode_text(content, relative(file, "."))


def parse_toml(file: Path, text: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        place = f"{relative(file, '.')}:{error.lineno}:{error.colno}"
        found = text[error.pos : error.pos + 1]  # a curly quote or a no-break space looks right
        stray = (
            "" if found.isascii() else f" (found {unicodedata.name(found, ascii(found)).lower()})"
        )
        raise PortlintError(f"{place}: not valid TOML: {error.msg}{stray}") from None
    except (RecursionError, ValueError) as error:
        raise PortlintError(f"{relative(file, '.')}: cannot be parsed: {error}") from None
