"""The ratchet: tells the diagnostics that a change brought from those that were there before."""

from collections.abc import Collection, Sequence
from pathlib import Path

from portlint.commands.check.checker import Checker, empty_contract, read_contract
from portlint.commands.check.pairing import unpaired
from portlint.contract import PACKAGES, Contract
from portlint.driver.request import Options
from portlint.model.errors import PortlintError
from portlint.model.records import Inventory, Unreadable
from portlint.model.results import Diagnostic
from portlint.project import ProjectFolder, Tree
from portlint.project.git import merge_base
from portlint.project.revision import RevisionTree


def base_tree(tree: Tree, ref: str, scope: Collection[Path]) -> Tree | None:
    """The merge base of HEAD and `ref`; None while the repository has no commit."""
    if tree.repository is None:
        raise PortlintError("--since needs a git repository, and this folder is not in one")
    commit = merge_base(tree.repository, ref)
    return None if commit is None else RevisionTree(tree.repository, commit, scope)


def new_since(
    base: Tree,
    diagnostics: Sequence[Diagnostic],
    checker: Checker,
    contract: Contract,
    options: Options,
) -> tuple[list[Diagnostic], Sequence[Unreadable]]:
    """The new diagnostics, and the files of the base whose old ones could not be known.

    The base is judged under today's rules and settings, so none of its code is run.
    """
    if not diagnostics:
        return [], ()
    before = checker._replace(project=checker.project.seen_in(base))
    inventory = before.inventory(options)
    old = old_diagnostics(before, inventory, past_contract(before.project), contract)
    return new_problems(before.project, old, checker.project, diagnostics), inventory.unreadable


def new_problems(
    before: ProjectFolder,
    old: Sequence[Diagnostic],
    after: ProjectFolder,
    new: Sequence[Diagnostic],
) -> list[Diagnostic]:
    """A blind spot that is one too many is not excused by an old one that was accepted."""
    refused = [each for each in new if _is_refused(each)]
    others = [each for each in new if not _is_refused(each)]
    fresh = unpaired(before, filter(_is_refused, old), after, refused)[1]
    chosen = {*fresh, *unpaired(before, old, after, others)[1]}
    return [each for each in new if each in chosen]


def _is_refused(item: Diagnostic) -> bool:
    return item.severity == "error" and ("*" in item.value or item.kind == PACKAGES)


def past_contract(project: ProjectFolder) -> Contract:
    """A broken one counts as empty: the change may be what repairs it."""
    try:
        return read_contract(project)
    except PortlintError:
        return empty_contract(project)


def old_diagnostics(
    before: Checker, inventory: Inventory, contract: Contract, today: Contract
) -> list[Diagnostic]:
    """What a change need not answer for."""
    found = before.judge(inventory, contract).diagnostics
    # Tightening "clock" is how a ratchet starts, and does not make the old calls new.
    tightened = contract._replace(clock=today.clock, random=today.random)
    of_calls = before.judge(inventory, tightened).diagnostics
    families = ("clock.", "random.")
    return [
        *(item for item in of_calls if item.rule.startswith(families)),
        # An unread file may hold anything new, however long it has been unreadable.
        *(item for item in found if not item.rule.startswith((*families, "source.unreadable"))),
    ]
