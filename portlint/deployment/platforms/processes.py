"""Procfiles and start scripts, which run a project with no image."""

import re
from collections.abc import Iterator

from portlint.deployment.document import Document, ParseError
from portlint.deployment.names import is_for_development, is_start_script
from portlint.deployment.platforms.workload import Workload
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Service
from portlint.model.records import Site

_PROCESS = re.compile(r"^[ \t]*(?:#.*|([\w-]+)[ \t]*:[ \t]*(.*?)|(\S.*?))[ \t]*$", re.MULTILINE)


def procfiles(workspace: Workspace) -> Iterator[Workload]:
    for path in workspace.of_kind("procfile"):
        with workspace.reporting(path):
            yield from _procfile(workspace.open(path))


def start_scripts(workspace: Workspace) -> Iterator[Workload]:
    """With no other word on how the project starts, a `start.sh` at its top is how."""
    for path in filter(is_start_script, workspace.of_kind("shell")):
        top = Site(path, 1, 1, 1, 1)
        yield Workload(Service("script", path, top), entrypoint=Command((f"./{path}",), top))


def _procfile(document: Document) -> Iterator[Workload]:
    for match in _PROCESS.finditer(document.text):
        if match[3]:
            raise ParseError(document.site(*match.span(3)), "this line is not `name: command`")
        if match[1]:
            is_dev = is_for_development(document.path)
            service = Service("procfile", match[1], document.site(*match.span(1)), is_dev=is_dev)
            command = Command(("sh", "-c", match[2]), document.site(*match.span(2)))
            yield Workload(service, entrypoint=command)
