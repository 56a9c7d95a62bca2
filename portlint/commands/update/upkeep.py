"""Works out the contract that `init` writes, and the changes that `update` makes."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from portlint.commands.check.checker import (
    Checker,
    checker_for,
    empty_contract,
    read_contract,
    require_contract,
    require_source,
)
from portlint.commands.check.request import Request
from portlint.commands.check.targets import Failure, find_targets
from portlint.commands.update.atomic import write_atomically
from portlint.contract import GRAMMARS, Change, Contract, parse_contract, uses
from portlint.contract.edit import apply_changes
from portlint.contract.propose import fewest_entries
from portlint.judge import Verdict, changes_for
from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError
from portlint.model.records import Inventory
from portlint.model.results import Diagnostic
from portlint.project import CONTRACT_NAME, DiskTree, TrackedTree, open_project, relative

_BLANK = '{\n  "env": [],\n  "hosts": [],\n  "writes": []\n}\n'
_SIDE_FOLDERS = frozenset(
    {"bench", "benchmark", "benchmarks", "ci", "demo", "demos", "dev", "devtools", "example"}
    | {"experiments", "hack", "notebooks", "samples", "script", "scripts", "tooling", "tools"}
)


class Draft(NamedTuple):
    """A contract's next text, not yet written."""

    folder: Path
    path: Path
    before: Contract
    after: Contract
    changes: tuple[Change, ...]
    verdict: Verdict
    """What a check would conclude with the new text."""
    remarks: tuple[str, ...]


def draft_new(folder: Path, request: Request) -> Draft:
    """A first contract for the code in exactly this folder."""
    if not folder.is_dir():
        raise PortlintError(f"{folder} is not a folder")
    folder = folder.resolve()
    tree = TrackedTree(folder) if request.tracked else DiskTree(folder)
    _refuse_existing(folder / CONTRACT_NAME)
    project = open_project(tree, folder, isolated=request.isolated)
    require_source(project)
    checker = checker_for(project, request.severity)
    inventory = checker.inventory(request.options)
    return _draft(checker, inventory, empty_contract(project, _BLANK), prune=False)


def draft_updates(request: Request, *, prune: bool) -> list[Draft]:
    """One draft for each contract that the request's paths reach."""
    drafts = []
    targets = find_targets(request)
    for target in targets:
        if isinstance(target, Failure):
            raise target.error
        project = target.project
        if len(targets) == 1 or not project.files.nested:
            require_contract(project)
            require_source(project)
        reached = len(targets) == 1 or any(map(target.includes, project.files.paths))
        if project.contract and (reached or target.only is None):
            contract = read_contract(project)
            checker = checker_for(project, request.severity)
            drafts.append(_draft(checker, checker.inventory(request.options), contract, prune))
    return drafts


def save_new(draft: Draft) -> None:
    _refuse_existing(draft.path)  # again: the analysis took a while
    write_atomically(draft.path, draft.after.document.text.encode())


def save_update(draft: Draft) -> None:
    """Replace the contract, in the encoding that it has."""
    shown = relative(draft.path, ".")
    original = draft.path.read_bytes()
    if decode_text(original, shown) != draft.before.document.text:
        raise PortlintError(f"{shown} changed during the analysis, and was left as it is")
    text = draft.after.document.text
    encoding: str = json.detect_encoding(original)
    if encoding in ("utf-16", "utf-32"):  # these codecs would write this machine's byte order
        text, encoding = f"\ufeff{text}", f"{encoding}-{'le' if original[0] == 0xFF else 'be'}"
    write_atomically(draft.path, text.encode(encoding))


def needed_only_aside(draft: Draft) -> dict[str, list[str]]:
    """Folders such as `scripts/`, each with entries that the rest of the code does not need."""
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for kind in GRAMMARS:
        users: defaultdict[str, set[str]] = defaultdict(set)
        for finding in uses(draft.verdict.findings, kind):
            for entry in draft.after.entries(kind).covering(finding.value):
                users[entry.label].add(finding.site.file.partition("/")[0])
        for label, folders in sorted(users.items()):
            for folder in folders if folders <= _SIDE_FOLDERS else ():
                by_folder[folder].append(label)
    return dict(sorted(by_folder.items()))


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise PortlintError(f"{relative(path, '.')} exists; `portlint update` adds what it lacks")


def _draft(checker: Checker, inventory: Inventory, before: Contract, prune: bool) -> Draft:
    project = checker.project
    contract, verdict = before, checker.judge(inventory, before)
    made: list[Change] = []
    # Pruning comes second, and so sees the entries that were just added.
    for pruning in (False, True)[: 1 + prune]:
        chosen = [each for each in verdict.diagnostics if _is_chosen(each, pruning)]
        if changes := _folded(changes_for(chosen, verdict, contract)):
            text = apply_changes(contract.document, changes)
            contract = parse_contract(
                text, before.document.file, ambient_env=project.settings.ambient_env
            )
            verdict = checker.judge(inventory, contract)
            made += changes
    path = Path(os.path.normpath(project.folder / before.document.file))
    return Draft(
        project.folder, path, before, contract, tuple(made), verdict, project.files.remarks
    )


def _is_chosen(diagnostic: Diagnostic, pruning: bool) -> bool:
    if pruning:
        return diagnostic.rule == "contract.unused"
    return not diagnostic.rule.startswith("contract.")


def _folded(changes: Iterable[Change]) -> list[Change]:
    """The same permissions in the fewest changes."""
    ordered = sorted(changes)
    modes = {each.kind: each for each in ordered if each.action == "set"}  # "system" sorts last
    additions = [
        Change("add", kind, value)
        for kind in GRAMMARS
        for value in fewest_entries(kind, (c.value for c in ordered if c[:2] == ("add", kind)))
    ]
    return [*additions, *modes.values(), *(each for each in ordered if each.action == "remove")]
