"""Procfiles, start scripts and cron tables, which run a project with no image."""

import re
from collections.abc import Iterator, Sequence

from portlint.deployment.document import Document, ParseError
from portlint.deployment.names import (
    is_cron_table,
    is_for_development,
    is_job_list,
    is_start_script,
)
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


def cron_tables(workspace: Workspace, services: Sequence[Service]) -> Iterator[Workload]:
    """The project's own that no start command was seen to lead to. Something else installs them."""
    followed = {c.site.file for each in services if not each.is_dev for c in each.commands}
    lists = (path for path in workspace.of_kind("yaml") if "templates" not in path.split("/"))
    tables = [path for path in lists if is_job_list(workspace.peek(path).encode(errors="replace"))]
    for path in (*filter(is_cron_table, workspace.layout.others), *tables):
        if path not in followed and not path.startswith("../"):
            top = Site(path, 1, 1, 1, 1)
            service = Service("cron", path, top, is_dev=is_for_development(path))
            yield Workload(service, hooks=(Command(("crontab", f"./{path}"), top),))


def _procfile(document: Document) -> Iterator[Workload]:
    for match in _PROCESS.finditer(document.text):
        if match[3]:
            raise ParseError(document.site(*match.span(3)), "this line is not `name: command`")
        if match[1]:
            is_dev = is_for_development(document.path)
            service = Service("procfile", match[1], document.site(*match.span(1)), is_dev=is_dev)
            command = Command(("sh", "-c", match[2]), document.site(*match.span(2)))
            yield Workload(service, entrypoint=command)
