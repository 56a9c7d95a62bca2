"""The files that the editor has open."""

import io
import symtable
import tokenize
import warnings
from contextlib import suppress
from functools import cached_property
from posixpath import basename

from portlint.driver.tasks import Task, perform
from portlint.ir.frontend import Sought
from portlint.ir.outline import SourceError
from portlint.model.suffixes import is_node_script
from portlint.project import names

Fault = tuple[str, int, int]
"""The reason, line and column."""

_LARGEST_SCRIPT = 150_000
"""A larger one is left to the analysis, which parses it where a crash does no harm."""


class Buffer:
    """One version of an open file."""

    def __init__(self, path: str, uri: str, version: int, text: str) -> None:
        self.path = path
        self.uri = uri
        self.version = version
        self.text = text

    @cached_property
    def data(self) -> bytes:
        """As it would be saved."""
        text = self.text.removeprefix("\ufeff")
        data = text.encode(errors="replace")
        if not data.isascii() and language_of(self.path, data) == "python":
            with suppress(SyntaxError, LookupError, UnicodeError):
                encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
                return text.encode(encoding, "replace")
        return data

    @cached_property
    def fault(self) -> Fault | None:
        return syntax_fault(self.path, self.data)


def language_of(path: str, data: bytes) -> names.Language | None:
    """None for a file that is not code."""
    name = basename(path)
    if "." in name:
        return names.language_of(name)
    if names.is_python_script(data):
        return "python"
    return "javascript" if is_node_script(data) else None


def syntax_fault(path: str, data: bytes) -> Fault | None:
    """Why code does not parse. It takes much less than an analysis of it would."""
    language = language_of(path, data)
    if language == "python" and not _is_plain_python(data):
        return perform(Task(path, data, Sought())).failure  # which knows newer syntax too
    if language == "javascript" and len(data) <= _LARGEST_SCRIPT:
        from portlint.languages.javascript.source import SyntaxTree

        try:
            SyntaxTree(path, data)
        except SourceError as error:
            return error.reason, error.line, error.column
    return None


def _is_plain_python(data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(data, "", "exec")  # type: ignore[arg-type]  # builds no syntax tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
