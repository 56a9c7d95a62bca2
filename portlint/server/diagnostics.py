"""Tells the editor of problems, for each file where they have changed."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types

from portlint.model.records import Site, Step
from portlint.model.results import Diagnostic
from portlint.project import CONTRACT_NAME
from portlint.report.safe import printable
from portlint.report.wording import CAUSES
from portlint.server.buffers import Buffer
from portlint.server.places import Places
from portlint.server.project import Project
from portlint.server.workspace import Workspace

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Hint,  # as quiet as in the text report
}
_NEEDLESS = ("comment.unused", "contract.redundant", "contract.unused")


class _Shown(NamedTuple):
    uri: str
    buffer: Buffer | None
    """An editor moves or drops diagnostics as it edits, so each version is told again."""
    items: list[tuple[Project, Diagnostic]]


class Publisher:
    def __init__(
        self,
        workspace: Workspace,
        places_for: Callable[[Project], Places],
        send: Callable[[types.PublishDiagnosticsParams], None],
    ) -> None:
        self._workspace = workspace
        self._places_for = places_for
        self._send = send
        self._shown: dict[str, _Shown] = {}

    def publish(self) -> None:
        """The active file comes first, and then the other open ones."""
        workspace, problems = self._workspace, self._problems()
        buffers = workspace.buffers
        places = {project: self._places_for(project) for project in workspace.projects.values()}
        paths = problems.keys() | self._shown.keys()
        for path in sorted(paths, key=lambda p: (p != workspace.active, p not in buffers, p)):
            old, items, buffer = self._shown.get(path), problems.get(path), buffers.get(path)
            if old and (old.buffer is buffer and old.items == items):
                continue
            if any(each.is_stale and each.previewed != path for each, _ in items or ()):
                continue  # its sites are in an earlier text
            uri = workspace.uri_of(path)
            if old and (not items or old.uri != uri):
                self._send(types.PublishDiagnosticsParams(self._shown.pop(path).uri, []))
            if items:
                self._shown[path] = _Shown(uri, buffer, items)
                # Services that share a file often have the same to say of it.
                distinct = {(item.site[1:], item.why): (each, item) for each, item in items}
                told = [as_protocol(item, places[each]) for each, item in distinct.values()]
                version = buffer.version if buffer else None
                self._send(types.PublishDiagnosticsParams(uri, told, version))

    def _problems(self) -> dict[str, list[tuple[Project, Diagnostic]]]:
        problems = defaultdict(list)
        for project in self._workspace.projects.values():
            for file, items in project.result.by_file().items():
                for item in _in_a_file(project, file, items):
                    problems[project.path(item.site.file)].append((project, item))
        return problems


def _in_a_file(project: Project, file: str, items: list[Diagnostic]) -> Iterator[Diagnostic]:
    """An editor cannot show a problem of a folder or a missing file, so the contract has it."""
    is_unread = items[0].rule.endswith(".unreadable")
    if not is_unread or project.text(file) or os.path.isfile(project.path(file)):
        return iter(items)
    top = Site(CONTRACT_NAME, 1, 1, 1, 1)
    return (each._replace(site=top, why=f"`{file}`: {each.why}") for each in items)


def as_protocol(item: Diagnostic, places: Places) -> types.Diagnostic:
    steps = list(item.trace)
    if item.cause and item.cause.site != item.site:
        steps.append(Step(item.cause.site, CAUSES[item.cause.kind]))
    related = [
        types.DiagnosticRelatedInformation(places.location(step.site), printable(step.note))
        for step in steps
    ]
    return types.Diagnostic(
        places.range(item.site),
        printable(item.why) + (f"\nhelp: {printable(item.help)}" if item.help else ""),
        _SEVERITIES[item.severity],
        code=item.rule,
        source="portlint",
        tags=[types.DiagnosticTag.Unnecessary] if item.rule in _NEEDLESS else None,
        related_information=related or None,
    )
