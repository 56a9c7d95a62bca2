"""Env files, and the samples that document them."""

import io
import re
from collections.abc import Iterator
from posixpath import dirname

from portlint.deployment.document import Document
from portlint.deployment.names import kind_of
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Sample, Variable, is_within
from portlint.model.records import Site
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES

_COMMENTED_OUT = re.compile(
    r"^[ \t]*#+[ \t]*(?:export +)?([A-Z][A-Z\d_]+) ?=(?!\S*(?: +[a-z]+){3})", re.MULTILINE
)
_ASSIGNMENT = re.compile(r"\s*(?:export\s+)?([A-Za-z_][\w.-]*)=")
# Compose also takes `NAME: value`. In a sample, `Note: …` is more likely to be prose.
_WITH_COLON = re.compile(r"""\s*(?:export\s+)?(?![A-Z][a-z]+:)([A-Za-z_][\w.-]*) *: +(.*)""")
_CAMEL_CASE = re.compile(r"[A-Z]?[a-z]+(?:\d?[A-Z]{1,4}[a-z]+)+\d?[A-Z]{0,3}")


def env_file(workspace: Workspace, path: str) -> list[Variable] | None:
    """None if the file is absent, private or broken: then it may set anything."""
    if workspace.exists(path) and (kind_of(path) == "sample" or workspace.layout.is_shared(path)):
        with workspace.reporting(path):
            variables = list(_assignments(workspace, workspace.open(path)))
            return None if path in workspace.unreadable else variables
    return None


def samples(workspace: Workspace) -> Iterator[Sample]:
    for path in workspace.of_kind("sample"):
        if folder := _documented_folder(workspace, path):
            with workspace.reporting(path):
                document = workspace.open(path)
                variables = [*_assignments(workspace, document)]
                for match in _COMMENTED_OUT.finditer(document.text):
                    variables.append(Variable(match[1], document.site(*match.span(1))))
                first = {each.name: each._replace(origin="sample") for each in reversed(variables)}
                listed = tuple(sorted(first.values(), key=lambda each: each.site))
                nested = (each for each in workspace.layout.nested if is_within(each, folder))
                is_whole = path not in workspace.unreadable
                yield Sample(path, folder, listed, is_whole, next(nested, None))


def _documented_folder(workspace: Workspace, path: str) -> str | None:
    """The nearest folder with source, unless the sample belongs to code that is not scanned."""
    layout, folder = workspace.layout, dirname(path) or "."
    while not folder.startswith(".."):
        if any(is_within(each, folder) for each in layout.sources):
            return folder
        others = (each for each in layout.others if is_within(each, folder))
        if folder == "." or any(each.endswith(JAVASCRIPT_SUFFIXES) for each in others):
            break
        folder = dirname(folder) or "."
    return None


def _is_encoded(name: str, value: str | None) -> bool:
    """Whether the line may be part of a key in base64, which has `=` only at its end."""
    is_mixed = name.isalnum() and name not in (name.upper(), name.lower()) and len(name) > 15
    is_words = _CAMEL_CASE.fullmatch(name) and 3 * sum(map(str.islower, name)) > 2 * len(name)
    return name[0] == "-" or (is_mixed and not is_words and not (value or "").strip("="))


def _assignments(workspace: Workspace, document: Document) -> Iterator[Variable]:
    from dotenv.parser import parse_stream

    offset = 0
    for binding in parse_stream(io.StringIO(document.text)):
        written = binding.original.string
        start = offset + len(written) - len(written.lstrip())
        offset += len(written)
        whole = document.site(start, start + len(written.strip()))
        name, value = binding.key, binding.value
        if match := _WITH_COLON.match(written):
            name, value = match[1], match[2].partition(" #")[0].strip(" \"'")
        # Docker takes the rest of the line as it is, where python-dotenv wants quotes to match.
        elif (
            binding.error and (match := _ASSIGNMENT.match(written)) and whole.line == whole.end_line
        ):
            name = match[1]
        # A line of a key that was pasted without quotes must not be shown as a name.
        if name and re.fullmatch(r"[\w.-]+", name) and not _is_encoded(name, value):
            value = None if value is None or "$" in value else value
            yield Variable(name, document.find(name, whole), value, "env_file")
        elif binding.error or name:
            line = Site(document.path, whole.line, 1, whole.line, 1)
            workspace.report(line, "this line is not `NAME=value`")
