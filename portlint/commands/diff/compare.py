"""Takes both versions through analysis, and gathers the verdicts."""

from collections.abc import Iterator
from pathlib import Path

from portlint.commands.check.checker import (
    checker_for,
    empty_contract,
    read_contract,
    require_source,
)
from portlint.commands.check.remarks import left_out
from portlint.commands.check.reports import exit_status
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.commands.check.targets import find_project
from portlint.commands.diff.base import find_base, refuse_two_revisions
from portlint.commands.diff.entries import changed_entries, pruned_entries
from portlint.commands.diff.objections import objections
from portlint.commands.diff.projects import Pair, pair_projects
from portlint.commands.diff.records import VERDICTS, Change, Review
from portlint.commands.diff.silences import silences
from portlint.commands.diff.sizes import changed_lines, total_sizes
from portlint.commands.diff.uses import changed_uses
from portlint.commands.diff.version import Version
from portlint.judge import Severities, require_known
from portlint.model.errors import PortlintError
from portlint.model.records import KINDS
from portlint.model.spelling import counted
from portlint.project import relative
from portlint.project.files import absent_remarks
from portlint.project.git import find_repository


def compare(request: Request, base_name: str | None) -> Review:
    """Compare the working tree with a revision or a folder; by default, the merge base."""
    missing = [str(path) for path in request.paths if not path.exists()]
    if base_name and missing and (repository := find_repository(Path.cwd())):
        refuse_two_revisions(repository, base_name, missing[0])
    root = find_project(request)
    base = find_base(root, base_name)
    pairs = pair_projects(base, root)
    versions, remarks = [], []
    for pair in pairs:
        notes = list(pair.remarks)
        if pair.after.contract or pair.before.contract or len(pairs) == 1:
            versions.append(_examine(pair, request, notes))
            notes += _remarks(*versions[-1])
        elif files := pair.after.files.paths:
            notes.append(f"{counted(len(files), 'file')} under no contract, and not compared")
        else:
            notes += absent_remarks(pair.after.files.absent_projects)
        where = f"`{relative(pair.after.folder, '.')}`: " if pairs[1:] else ""
        remarks += [where + note for note in notes]
    earlier, later = zip(*versions, strict=True)
    old, new = total_sizes(earlier), total_sizes(later)
    return Review(
        base=base.label,
        sizes={kind: (old[kind], new[kind]) for kind in KINDS},
        lines=changed_lines(versions),
        changes=tuple(sorted((c for pair in versions for c in _changes(*pair)), key=_order)),
        remarks=tuple(remarks),
        is_complete=all(exit_status(each.verdict.diagnostics, "error") < 2 for each in later),
    )


def _examine(pair: Pair, request: Request, notes: list[str]) -> tuple[Version, Version]:
    before, after = pair.before, pair.after
    if not (before.files.paths or after.files.has_projects):
        require_source(after)
    today = checker_for(after, request.severity)
    require_known(request.severity, today.rulebook.infos)
    # Today's rules judge both versions, so no plug-in of the base is ever loaded.
    severities = Severities(today.rulebook.infos, before.settings, request.severity, strict=False)
    earlier = today._replace(project=before, severities=severities)
    new_contract = read_contract(after)
    try:
        old_contract = read_contract(before)
    except PortlintError as error:  # the change may be what repairs it
        old_contract = empty_contract(before)
        notes.append(f"the base's contract counts as empty: {error}")
    marks = Marks(old_contract, new_contract)  # a mark on either side hides the default on both
    return (
        Version("before", earlier, old_contract, after.settings, marks, request.options),
        Version("after", today, new_contract, before.settings, marks, request.options),
    )


def _changes(before: Version, after: Version) -> Iterator[Change]:
    hidden = list(silences(before, after))
    spoken_for = {(each.kind, each.value, place) for each in hidden for place in each.places}
    changes = list(hidden)
    for change in (*changed_uses(before, after), *changed_entries(before, after)):
        # A silenced place has its verdict, but a wider entry is news even so.
        places = [p for p in change.places if (change.kind, change.value, p) not in spoken_for]
        if change.verdict == "widened":
            changes.append(change)
        elif places:
            changes.append(change._replace(places=tuple(places)))
    changes += list(objections(before, after, changes))
    return (change._replace(project=after.project.folder) for change in changes)


def _order(change: Change) -> tuple[object, ...]:
    rank = KINDS.index(change.kind) if change.kind in KINDS else len(KINDS)
    return list(VERDICTS).index(change.verdict), change.project, rank, change


def _remarks(before: Version, after: Version) -> Iterator[str]:
    for version, name in ((before, "the base"), (after, "the working tree")):
        if version.project.contract is None:
            yield f"{name} has no contract, which counts as an empty one"
        if not version.inventory.files:
            yield f"{name} has no source to scan"
        for site, reason in version.inventory.unreadable:
            yield f"`{site.file}` could not be read in {name}, so its uses are unknown: {reason}"
    if pruned := list(pruned_entries(before, after)):
        names = ", ".join(f"`{name}`" for name in pruned)
        yield f"dropped from the contract, and unused before: {names}"
    old, new = ({each.package for each in v.inventory.packages} for v in (before, after))
    if new - old and after.contract.unresolved is None:
        names = ", ".join(f"`{name}`" for name in sorted(new - old))
        yield f"newly imported, and nothing is known of their hosts, variables or paths: {names}"
    old_plugins, new_plugins = (
        {p.name for p in v.project.settings.plugins} for v in (before, after)
    )
    for name in sorted(old_plugins - new_plugins):
        yield f"the plug-in `{name}` was dropped: what it found is missing from both sides"
    if after.project.isolated:
        yield "--isolated ignored settings, plug-ins, directives and `external` marks on both sides"
    yield from left_out(after.project, after.inventory)
