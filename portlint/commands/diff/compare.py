"""Takes both versions through analysis, and gathers the verdicts."""

from collections.abc import Iterator
from pathlib import Path

from portlint.commands.check.checker import (
    checker_for,
    empty_contract,
    read_contract,
    require_source,
)
from portlint.commands.check.reports import exit_status
from portlint.commands.check.request import Request
from portlint.commands.check.secrets import Marks
from portlint.commands.check.targets import find_project
from portlint.commands.diff.base import find_base, refuse_two_revisions
from portlint.commands.diff.deployment import instructions
from portlint.commands.diff.entries import changed_entries
from portlint.commands.diff.objections import fresh_problems, objections
from portlint.commands.diff.policies import narrowed_policies
from portlint.commands.diff.projects import Pair, pair_projects
from portlint.commands.diff.records import VERDICTS, Change, Remark, Review
from portlint.commands.diff.remarks import differing, not_read, remarks
from portlint.commands.diff.silences import silences
from portlint.commands.diff.sizes import changed_lines, total_sizes
from portlint.commands.diff.uses import changed_uses
from portlint.commands.diff.version import Version
from portlint.commands.diff.wording import described
from portlint.contract import uses
from portlint.judge import Severities, require_known
from portlint.model.errors import PortlintError
from portlint.model.records import KINDS
from portlint.model.results import Diagnostic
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
    versions, all_remarks = [], list[Remark]()
    changes, deployment, unread = list[Change](), list[str](), list[str]()
    for pair in pairs:
        notes = list(map(Remark, pair.remarks))
        where = f"`{relative(pair.after.folder, '.')}`: " if pairs[1:] else ""
        if pair.after.contract or pair.before.contract or len(pairs) == 1:
            before, after = _examine(pair, request, notes)
            versions.append((before, after))
            files = differing(pair.before, pair.after, not_read(before) | not_read(after))
            notes += remarks(before, after, files)
            problems = fresh_problems(before, after)
            changes += _changes(before, after, problems)
            deployment += (where + text for text in instructions(before, after, problems))
        else:
            paths = pair.after.files.paths
            files = differing(pair.before, pair.after, {*pair.before.files.paths, *paths})
            if paths:
                text = f"{counted(len(paths), 'file')} under no contract, and not compared"
                notes.append(Remark(text, is_standing=not files))
            notes += map(Remark, absent_remarks(pair.after.files.absent_projects))
        unread += (relative(pair.after.folder / file, ".") for file in files)
        all_remarks += (note._replace(text=where + note.text) for note in notes)
    earlier, later = zip(*versions, strict=True)
    old, new = total_sizes(earlier), total_sizes(later)
    return Review(
        base=base.label,
        sizes={kind: (old[kind], new[kind]) for kind in KINDS},
        lines=changed_lines(versions),
        changes=tuple(sorted(changes, key=_order)),
        remarks=tuple(all_remarks),
        is_complete=all(exit_status(each.verdict.diagnostics, "error") < 2 for each in later),
        deployment=tuple(dict.fromkeys(deployment)),
        unread=tuple(unread),
    )


def _examine(pair: Pair, request: Request, notes: list[Remark]) -> tuple[Version, Version]:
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
        notes.append(Remark(f"the base's contract counts as empty: {error}"))
    marks = Marks(old_contract, new_contract)  # a mark on either side hides the default on both
    return (
        Version("before", earlier, old_contract, after.settings, marks, request.options),
        Version("after", today, new_contract, before.settings, marks, request.options),
    )


def _changes(before: Version, after: Version, problems: list[Diagnostic]) -> Iterator[Change]:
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
    changes += list(narrowed_policies(before, after, changes))
    changes += list(objections(after, problems, changes))
    return _with_variables(changes, before, after)


def _with_variables(changes: list[Change], before: Version, after: Version) -> Iterator[Change]:
    old, new = ({each.value for each in uses(v.assumptions, "env")} for v in (before, after))
    for change in changes:
        is_read = change.kind == "env" and change.value in new
        variable = after.variables(dev=True).get(change.value) if is_read else None
        if variable and change.value not in old:  # It gets its own row, even under a wildcard.
            detail = "; ".join(filter(None, (described(variable), change.detail)))
            change = change._replace(detail=detail, entry="")
        yield change._replace(project=after.project.folder, variable=variable)


def _order(change: Change) -> tuple[object, ...]:
    rank = KINDS.index(change.kind) if change.kind in KINDS else len(KINDS)
    return list(VERDICTS).index(change.verdict), change.project, rank, change[:5]
