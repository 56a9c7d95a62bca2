"""Reads a contract that a merge, a rebase or a stash may have left in conflict."""

import posixpath

from portlint.commands.check.checker import contract_text, parse_own_contract
from portlint.contract import Contract
from portlint.contract.merge import has_conflict, settle_conflict
from portlint.model.decoding import decode_text
from portlint.project import ProjectFolder, relative
from portlint.project.git import GitError, git


def read_settled(project: ProjectFolder, file: str) -> tuple[str, Contract]:
    """The contract's text as it is, and the contract with any conflict settled."""
    text = settled = contract_text(project, file)
    if has_conflict(text):
        shown = relative(project.folder / file, ".")
        settled = settle_conflict(text, _ancestor(project, file, shown), shown)
    return text, parse_own_contract(project, file, settled)


def _ancestor(project: ProjectFolder, file: str, shown: str) -> str | None:
    """While git counts a file as unmerged, its index has the common ancestor at stage 1."""
    try:
        content = git(project.folder, "cat-file", "blob", f":1:{posixpath.join('.', file)}")
    except GitError:
        return None
    return decode_text(content, shown)
