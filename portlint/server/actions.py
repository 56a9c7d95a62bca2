"""The quick fixes."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types

from portlint.commands.check.request import Request
from portlint.commands.fix.plan import RULES, Plan, Planner
from portlint.commands.update.upkeep import draft_new, fewest_changes, save_new, undeclared
from portlint.contract import Contract
from portlint.contract.edit import plan_patches
from portlint.judge import Verdict, with_fixes
from portlint.model.errors import PortlintError
from portlint.model.records import Site
from portlint.model.results import Diagnostic, Edit, Fix
from portlint.project import CONTRACT_NAME
from portlint.report.safe import printable
from portlint.server.diagnostics import as_protocol
from portlint.server.directives import allowing
from portlint.server.lines import newline_of
from portlint.server.places import Places
from portlint.server.workspace import Workspace

INIT = "portlint.init"


def quick_fixes(
    places: Places, file: str, lines: range, is_versioned: bool, can_create: bool
) -> Iterator[types.CodeAction]:
    """For the problems on these lines of a file. The contract is edited only while it parses."""
    project = places.project
    _, verdict, contract, drift = project.result
    here = [
        each
        for each in verdict.diagnostics
        if each.site.file == file
        and lines.start <= each.site.end_line
        and each.site.line < lines.stop
    ]

    def action(fix: Fix, items: Sequence[Diagnostic], is_preferred: bool) -> types.CodeAction:
        return types.CodeAction(
            printable(fix.title),
            types.CodeActionKind.QuickFix,
            [as_protocol(each, places) for each in items],
            is_preferred,
            edit=_as_edit(fix.edits, places, is_versioned),
        )

    def declaring(fix: Fix, items: Sequence[Diagnostic], is_preferred: bool) -> types.CodeAction:
        # A file outside the project may be shared with others, which offer the same.
        whose = f" in {project.folder.name}/" if file.startswith("../") else ""
        return action(fix._replace(title=fix.title + whose), items, is_preferred)

    if contract and CONTRACT_NAME not in drift:
        for item in here:
            if fix := next(with_fixes([item], verdict, contract)).fix:
                yield declaring(fix, [item], True)
        wanted = undeclared(verdict)
        if (settled := [each for each in here if each in wanted]) and (
            fix := _declare_all(verdict, contract)
        ):
            yield declaring(fix, settled, False)
    listing, calls = project.listing(), [each for each in here if each.rule in RULES]
    if contract and listing and calls and not project.is_stale:
        plan = Planner(listing, contract, project.services).plan(here, verdict.findings)
        is_possible = all(
            path not in drift and (can_create or before is not None)
            for path, before, _ in plan.changes
        )
        if plan.moved and is_possible:
            yield types.CodeAction(
                "Call it through the contract's provider",
                types.CodeActionKind.QuickFix,
                [as_protocol(each, places) for each in calls if each.site in plan.moved],
                is_preferred=True,
                edit=_as_edit(
                    [*_edits_of(plan, places)],
                    places,
                    is_versioned,
                    [c.path for c in plan.changes if c.before is None],
                ),
            )
    if file not in drift:
        for item in {(each.site.line, each.rule): each for each in here}.values():
            if edit := allowing(item, project.text(file)):
                fix = Fix(f"Allow {item.rule} on this statement", (edit,))
                yield action(fix, [item], False)


def offer_of_contract(workspace: Workspace, path: str) -> Iterator[types.CodeAction]:
    """For source that belongs to no contract."""
    for project in workspace.nearest_first(path)[:1]:
        listing = project.listing()
        if listing and not listing.contract and project.file(path) in listing.files.paths:
            title = printable(f"Write {CONTRACT_NAME} for {project.folder.name}/")
            command = types.Command(title, INIT, arguments=[project.folder.as_posix()])
            yield types.CodeAction(title, types.CodeActionKind.Source, command=command)


def write_contract(workspace: Workspace, folder: str) -> str:
    """Does what `portlint init` does, and gives the path. Raises PortlintError."""
    project = workspace.projects.get(Path(folder))
    if project is None:
        raise PortlintError(f"{folder} is not a folder of this workspace")
    draft = draft_new(project.folder, Request(), plugins=project.is_trusted)
    save_new(draft)
    return draft.path.as_posix()


def _declare_all(verdict: Verdict, contract: Contract) -> Fix | None:
    """What `portlint update` would do, if that is more than one entry's fix."""
    wanted, document = undeclared(verdict), contract.document
    if len({change[:3] for change in wanted.values()}) < 2:
        return None
    patches = plan_patches(document, fewest_changes(wanted, verdict, contract))
    patches.sort(key=lambda each: (each.start, each.end))
    edits = (Edit(document.site(each.start, each.end), each.text) for each in patches)
    return Fix("Declare everything that the contract lacks", tuple(edits))


def _edits_of(plan: Plan, places: Places) -> Iterator[Edit]:
    """Only the lines that differ, so that the editor keeps its cursor and folds."""
    for path, _, after in plan.changes:
        old, new = places.lines(path), after.lines
        newline = newline_of(after.text)
        old = [line + newline for line in old[:-1]] + old[-1:]
        new = [line + newline for line in new[:-1]] + new[-1:]
        old[0] = old[0].removeprefix("\ufeff")
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield Edit(Site(path, start + 1, 1, end + 1, 1), "".join(new[new_start:new_end]))


def _as_edit(
    edits: Sequence[Edit], places: Places, is_versioned: bool, created: Sequence[str] = ()
) -> types.WorkspaceEdit:
    """With a file's version, the editor refuses the edits for any other text."""
    changes: dict[str, list[types.TextEdit]] = {}
    for site, text in edits:
        changes.setdefault(site.file, []).append(types.TextEdit(places.range(site), text))
    if not is_versioned:
        return types.WorkspaceEdit({places.uri(file): each for file, each in changes.items()})
    name = types.OptionalVersionedTextDocumentIdentifier
    edited = [
        types.TextDocumentEdit(name(places.uri(file), places.version(file)), each)
        for file, each in changes.items()
    ]
    new = [types.CreateFile(places.uri(file)) for file in created]
    return types.WorkspaceEdit(document_changes=[*new, *edited])
