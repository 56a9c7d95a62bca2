"""Quotes the lines around an audit's diagnostics, with credentials masked."""

from collections.abc import Sequence

from portlint.commands.check.entry import scan
from portlint.commands.triage.audit import Item
from portlint.model.errors import PortlintError
from portlint.report.paths import from_cwd
from portlint.report.sources import Sources

_LINES_BEFORE = 5
_LINES_AFTER = 2
_WIDEST = 160
_ADVICE = "make the audit again, and run `triage` in the same folder as `check`"


def excerpts(items: Sequence[Item], *, isolated: bool) -> list[str]:
    """One for each item.

    The code is scanned again because masking needs every finding, not only those in the audit.
    It also means that no audit can have a file quoted that is not the project's source.
    """
    if not items:
        return []
    try:
        report = scan(*sorted({item.project for item in items}), isolated=isolated)
    except PortlintError as error:
        raise PortlintError(f"{error}\n{_ADVICE}") from None
    places = {}
    for project in report.projects:
        sources = Sources(project)
        for finding in project.findings:
            site = finding.site
            places[from_cwd(project, site.file), site.line, finding.kind] = sources, site.file
    quoted = []
    for item in items:
        if (place := places.get((item.file, item.line, item.kind))) is None:
            raise PortlintError(f"the code here does not give {item.label}\n{_ADVICE}")
        quoted.append(_around(item, *place))
    return quoted


def _around(item: Item, sources: Sources, file: str) -> str:
    rows = []
    for number in range(item.line - _LINES_BEFORE, item.line + _LINES_AFTER + 1):
        if text := sources.quotable(file, number).rstrip():
            marked = number == item.line
            start = max(0, item.column - _WIDEST // 2) if marked and len(text) > _WIDEST else 0
            rows.append(f"{'>' if marked else ' '} {number} | {text[start : start + _WIDEST]}")
    return "\n".join(rows)
