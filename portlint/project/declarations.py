"""Reads which packages of the same repository a manifest may depend on."""

import json
import re
from collections.abc import Iterator
from posixpath import basename
from typing import Any, NamedTuple

from portlint.deployment.manifests import at, requirements, strings
from portlint.model.packages import NPM_DEPENDENCIES, folder_in

PYTHON_MANIFESTS = ("pyproject.toml", "Pipfile", "requirements.txt")
MANIFESTS = ("package.json", *PYTHON_MANIFESTS)
MENTIONS_A_PACKAGE = r"(?m)workspace|(?:file|link|portal):|\bpath\W*=|:uri\}|^\s*(?:-[er]|--|\.)"
"""A manifest with no match names no folder, and outside a workspace need not be parsed."""

_REQUIREMENTS = re.compile(r"requirements(?:[^/]*|/[^/]+)\.(?:txt|in)$")
_INCLUDED = re.compile(r"(?m)^\s*(?:-r|--requirement)[ =]*(\S+)")
# `-e ../lib`, `./lib[extra]`, `lib @ file:../lib`, and PDM's and Hatch's names for the own folder.
_PYTHON_PATH = re.compile(
    r"(?m)^[ \t]*(?:[\w.,\[\]-]+ *@ *|(?P<flag>-e|--editable)[ =]*)?[\"']?"
    r"(?:file:/*\$\{PROJECT_ROOT\}/|\{root:uri\}/|file:(?://)?|(?=\.)|(?(flag)(?![\w+]+[:@])|(?!)))"
    r"(?P<path>[^\s\"'#;\[]+)"
)


class Dependency(NamedTuple):
    name: str
    path: str | None = None
    """Its folder, as the manifest writes it."""
    is_member: bool = False
    """The manifest says that the workspace has it. Any other name may be a registry's."""


def is_manifest(path: str) -> bool:
    is_list = "requirements" in path and _REQUIREMENTS.search(path) is not None
    return is_list or basename(path) in MANIFESTS


def parse(path: str, text: str) -> Any:
    """Raises ValueError. A list of requirements stays text."""
    if path.endswith((".toml", "Pipfile")):
        import tomli

        return tomli.loads(text)
    if path.endswith((".yaml", ".yml")):
        from portlint.deployment.syntax.yaml import plain

        return plain(path, text)
    return json.loads(text) if path.endswith(".json") else text


def included(document: Any) -> list[str]:
    return _INCLUDED.findall(document) if isinstance(document, str) else []


def of_node(package: Any) -> Iterator[Dependency]:
    for name, version in (pair for key in NPM_DEPENDENCIES for pair in _pairs(at(package, key))):
        if path := folder_in(version):
            yield Dependency(name, path)
        elif match := re.match(r"workspace:(?:(.+)@)?", str(version)):
            yield Dependency(match[1] or name, is_member=True)
        elif not re.match(r"(?!catalog:).*[:/]", str(version)):  # Not an alias, nor a URL.
            yield Dependency(name)


def of_python(document: Any) -> Iterator[Dependency]:
    project, tool = at(document, "project"), at(document, "tool")
    lists = [at(project, "dependencies"), at(project, "optional-dependencies")]
    lists += (at(document, "dependency-groups"), at(tool, "pdm", "dev-dependencies"))
    text = document if isinstance(document, str) else "\n".join(strings(lists))
    yield from (Dependency(each["path"], each["path"]) for each in _PYTHON_PATH.finditer(text))
    yield from (Dependency(python_name(name)) for name in requirements(text))
    poetry = [at(tool, "poetry"), *(each for _, each in _pairs(at(tool, "poetry", "group")))]
    tables = [at(each, key) for each in poetry for key in ("dependencies", "dev-dependencies")]
    for table in (*tables, at(tool, "uv", "sources"), at(document, "packages")):
        yield from sources_in(table)


def sources_in(table: Any) -> Iterator[Dependency]:
    """uv, Poetry and Pipenv give each name a table, or one for each platform."""
    for name, value in _pairs(table):
        for source in value if isinstance(value, list) else [value]:
            if isinstance(path := at(source, "path"), str):
                yield Dependency(python_name(name), path)
            elif at(source, "workspace"):
                yield Dependency(python_name(name), is_member=True)


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _pairs(table: Any) -> list[tuple[str, Any]]:
    return list(table.items()) if isinstance(table, dict) else []
