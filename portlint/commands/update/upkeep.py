"""Works out the contract that `init` writes, and the changes that `update` makes."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portlint.commands.check.checker import (
    Checker,
    checker_for,
    empty_contract,
    parse_own_contract,
    require_contract,
    require_source,
    unread_in,
)
from portlint.commands.check.remarks import left_out, unused_withheld
from portlint.commands.check.request import Request
from portlint.commands.check.targets import Failure, find_targets
from portlint.commands.update.conflict import read_settled
from portlint.commands.update.excludes import exclusion
from portlint.commands.update.history import History
from portlint.commands.update.learning import learn
from portlint.commands.update.pruning import plan_pruning
from portlint.contract import (
    DYNAMIC,
    GRAMMARS,
    PACKAGES,
    Change,
    Contract,
    Entries,
    Entry,
    accepting,
    uses,
)
from portlint.contract.edit import apply_changes
from portlint.contract.propose import fewest_additions
from portlint.judge import Verdict, changes_for
from portlint.model.decoding import decode_text, encode_like
from portlint.model.errors import PortlintError
from portlint.model.records import Finding, Inventory, Site
from portlint.model.results import Diagnostic, Observed
from portlint.model.spelling import first_few
from portlint.project import (
    CONTRACT_NAME,
    DiskTree,
    ProjectFolder,
    TrackedTree,
    open_project,
    relative,
)
from portlint.project.atomic import write_atomically
from portlint.project.git import GitError, list_files

_BLANK = '{\n  "env": [],\n  "hosts": [],\n  "writes": []\n}\n'
_NOWHERE = Site("", 1, 1, 1, 1)
_SIDE_FOLDERS = frozenset(
    {"bench", "benchmark", "benchmarks", "ci", "demo", "demos", "dev", "devtools", "example"}
    | {"experiments", "hack", "notebooks", "samples", "script", "scripts", "tooling", "tools"}
)


class Draft(NamedTuple):
    """A contract's next text, not yet written."""

    folder: Path
    path: Path
    original: str
    """The file's text, which may hold a merge conflict."""
    before: Contract
    after: Contract
    changes: tuple[Change, ...]
    verdict: Verdict
    """What a check would conclude with the new text."""
    remarks: tuple[str, ...]
    unread: tuple[str, ...]
    """A line for each file whose needs it may lack, and then how to settle them."""
    kept: tuple[str, ...] = ()
    """If it was pruned, why each entry that looks unused is still there."""

    @property
    def had_conflict(self) -> bool:
        return self.original != self.before.document.text

    @property
    def is_news(self) -> bool:
        return self.original != self.after.document.text

    @property
    def was_stale(self) -> bool:
        """Whether the contract needed a change. It does not need `unresolved` until it has it."""
        needed = (
            c for c in self.changes if c.action != "accept" or self.before.unresolved is not None
        )
        return self.had_conflict or any(needed)


def draft_new(folder: Path, request: Request, *, plugins: bool = True) -> Draft:
    """A first contract for the code in exactly this folder."""
    if not folder.is_dir():
        raise PortlintError(f"{folder} is not a folder")
    folder = folder.resolve()
    tree = TrackedTree(folder) if request.tracked else DiskTree(folder)
    _refuse_existing(folder / CONTRACT_NAME)
    project = open_project(tree, folder, isolated=request.isolated)
    require_source(project)
    checker = checker_for(project, request.severity, plugins=plugins)

    def refuse(errors: Sequence[Diagnostic]) -> None:
        if errors:
            raise PortlintError("\n".join(["no contract was written", *_unread(project, errors)]))

    inventory, blank = checker.inventory(request.options, refuse), empty_contract(project, _BLANK)
    draft = _draft(checker, inventory, _BLANK, blank, request, prune=False)
    refuse(unread_in(draft.verdict))  # A cached result has no outlining, and a file can fail later.
    return draft


def draft_updates(
    request: Request, *, prune: bool, observed: Sequence[Observed] = ()
) -> list[Draft]:
    """One draft for each contract that the request's paths reach."""
    drafts = []
    targets = find_targets(request)
    if observed and len(targets) > 1:
        own = [t for t in targets if not isinstance(t, Failure) and t.project.folder == Path.cwd()]
        if request.paths or not own:
            raise PortlintError(
                "--from needs one project: run it in the folder of the run's contract"
            )
        targets = [*own]
    for target in targets:
        if isinstance(target, Failure):
            raise target.error
        project = target.project
        if len(targets) == 1 or not project.files.has_projects:
            require_contract(project)
            require_source(project)
        reached = len(targets) == 1 or any(map(target.includes, project.files.paths))
        if project.contract and (reached or target.only is None):
            text, contract = read_settled(project, project.contract)
            checker = checker_for(project, request.severity)
            inventory = checker.inventory_for(request)
            drafts.append(_draft(checker, inventory, text, contract, request, prune, observed))
    return drafts


def save_new(draft: Draft) -> None:
    _refuse_existing(draft.path)  # again: the analysis took a while
    write_atomically(draft.path, draft.after.document.text.encode())


def save_update(draft: Draft) -> None:
    """Replace the contract, in the encoding that it has."""
    shown = relative(draft.path, ".")
    original = draft.path.read_bytes()
    if decode_text(original, shown) != draft.original:
        raise PortlintError(f"{shown} changed during the analysis, and was left as it is")
    write_atomically(draft.path, encode_like(original, draft.after.document.text))


def needed_only_aside(draft: Draft) -> dict[str, list[str]]:
    """Folders such as `scripts/`, each with entries that the rest of the code does not need."""
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for kind in GRAMMARS:
        users: defaultdict[str, set[str]] = defaultdict(set)
        for finding in uses(draft.verdict.findings, kind):
            for entry in draft.after.entries(kind).covering(finding.value):
                if not entry.dev:
                    users[entry.label].add(finding.site.file.partition("/")[0])
        for label, folders in sorted(users.items()):
            for folder in folders if folders <= _SIDE_FOLDERS else ():
                by_folder[folder].append(label)
    return dict(sorted(by_folder.items()))


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise PortlintError(f"{relative(path, '.')} exists; `portlint update` adds what it lacks")


def _unread(project: ProjectFolder, errors: Sequence[Diagnostic]) -> Iterator[str]:
    for each in errors:
        yield f"{relative(project.folder / each.site.file, '.')}:{each.site.line}: {each.why}"
    if errors:
        yield from exclusion(project, {each.site.file for each in errors})


def _draft(
    checker: Checker,
    inventory: Inventory,
    original: str,
    before: Contract,
    request: Request,
    prune: bool,
    observed: Sequence[Observed] = (),
) -> Draft:
    project = checker.project

    def amend(draft: Draft, chosen: Mapping[Diagnostic, Change]) -> Draft:
        return apply(draft, fewest_changes(chosen, draft.verdict, draft.after))

    def apply(draft: Draft, changes: Sequence[Change]) -> Draft:
        if not changes:
            return draft
        document = draft.after.document
        after = parse_own_contract(project, document.file, apply_changes(document, changes))
        made = (*draft.changes, *changes)
        return draft._replace(after=after, changes=made, verdict=checker.judge(inventory, after))

    path = Path(os.path.normpath(project.folder / before.document.file))
    verdict, remarks = checker.judge(inventory, before), tuple(left_out(project, inventory))
    unread = tuple(_unread(project, unread_in(verdict)))
    draft = Draft(project.folder, path, original, before, before, (), verdict, remarks, unread)
    wanted = undeclared(verdict)
    draft = amend(draft, {k: v for k, v in wanted.items() if v.action != "accept"})
    learnt, refusals = learn(observed, draft.after, project, verdict.findings)
    draft = apply(draft, learnt)
    if not unread:  # What an unread file defines would be taken for unknown.
        draft = apply(draft, _acceptances(draft.verdict, draft.after))
    withheld = unused_withheld(inventory) if prune else ()
    draft = draft._replace(remarks=(*remarks, *refusals, *_untracked(project, wanted), *withheld))
    # Pruning comes second, and so sees the entries that were just added.
    has_unused = any(each.rule == "contract.unused" for each in draft.verdict.diagnostics)
    if prune and (has_unused or project.tree.refusal):  # `History` raises git's refusal
        plan = plan_pruning(
            draft.verdict, draft.after, History(checker, inventory, request.options)
        )
        draft = amend(draft, plan.changes)._replace(kept=tuple(plan.kept))
    return draft


def _acceptances(verdict: Verdict, contract: Contract) -> list[Change]:
    """They come after the new entries, which may have settled a blind spot."""
    listed = contract.unresolved
    changes = verdict.blind_spots.changes(contract) if verdict.blind_spots else []
    unknown = sorted({each.value for each in verdict.diagnostics if each.rule == "package.unknown"})
    changes += (accepting(PACKAGES, n, 1) for n in unknown if (PACKAGES, n) not in (listed or {}))
    return changes or ([accepting("", "", 0)] if listed is None else [])


def _with_dev_marks(changes: Iterable[Change], findings: Sequence[Finding]) -> Iterator[Change]:
    """A new entry is `dev` if nothing else needs it."""
    for each in changes:
        grammar = GRAMMARS[each.kind]
        alone = Entries(grammar, [Entry(grammar.clean(each.value), _NOWHERE)])
        if {f.dev for f in uses(findings, each.kind) if alone.covers(f.value)} == {True}:
            each = each._replace(marks=tuple(sorted({*each.marks, "dev"})))
        yield each


def _untracked(project: ProjectFolder, added: Iterable[Diagnostic]) -> Iterator[str]:
    files = {each.site.file for each in added}
    if files and project.contract and project.tree.repository:
        with suppress(GitError):  # with no git there is no hook either
            untracked = list_files(project.folder, "--others", "--exclude-standard")
            if names := [f"`{name}`" for name in untracked if name in files]:
                yield (
                    f"entries were added for {first_few(names)}, which git does not track; "
                    "`--tracked` leaves such files out"
                )


def undeclared(verdict: Verdict) -> dict[Diagnostic, Change]:
    """The problems that a wider contract settles, each with its change."""
    return {k: v for k, v in verdict.changes.items() if not k.rule.startswith("contract.")}


def fewest_changes(
    chosen: Mapping[Diagnostic, Change], verdict: Verdict, contract: Contract
) -> list[Change]:
    """The same permissions in the fewest changes."""
    ordered = sorted(changes_for(chosen, verdict._replace(changes=chosen), contract))
    modes = {each.kind: each for each in ordered if each.action == "set"}  # "system" sorts last
    added: list[Change] = []
    for kind, grammar in GRAMMARS.items():
        marker = Change("add", kind, DYNAMIC)
        wanted = [each for each in ordered if each[:2] == ("add", kind)]
        named = fewest_additions(kind, [c for c in wanted if c != marker], verdict.excess)
        entries = Entries(grammar, (Entry(grammar.clean(c.value), _NOWHERE) for c in named))
        # Any entry answers a write whose path is unknown, and a folded one may answer a wide use.
        unnamed = (item.value for item, change in chosen.items() if change == marker)
        is_needed = any(not (entries.is_vague(each) or entries.covers(each)) for each in unnamed)
        added += [*named, *[marker] * (marker in wanted and (is_needed or not named))]
    marked = _with_dev_marks(added, verdict.findings)
    return [*marked, *modes.values(), *(c for c in ordered if c.action in ("remove", "accept"))]
