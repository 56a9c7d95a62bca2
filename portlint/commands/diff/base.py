"""Finds the earlier version that the user means."""

import re
from pathlib import Path
from typing import NamedTuple

from portlint.model.errors import PortlintError
from portlint.project import DiskTree, ProjectFolder, Tree
from portlint.project.git import ask, find_commit, git, merge_base
from portlint.project.revision import RevisionTree

_USUAL_BRANCHES = ("main", "master", "trunk")


class Base(NamedTuple):
    tree: Tree
    folder: Path
    """What corresponds to the project's folder."""
    label: str


def find_base(project: ProjectFolder, name: str | None) -> Base:
    """`name` is a folder, a revision, or `REVISION...` for the merge base with it."""
    repository = project.tree.repository
    if name and Path(name).is_dir():
        if repository and not name.startswith((".", "/")) and find_commit(repository, name):
            raise PortlintError(
                f"`{name}` is both a folder and a revision\n"
                f"Write `./{name}` for the folder, or `{name}~0` for the revision."
            )
        folder = Path(name).resolve()
        return Base(DiskTree(folder), folder, f"the folder `{name}`")
    if repository is None:
        problem = f"`{name}` is not a folder" if name else "there is nothing to compare with"
        raise PortlintError(f"{problem}, and {project.folder} is not in a git repository")
    commit, label = _revision(repository, name)
    return Base(RevisionTree(repository, commit, [project.folder]), project.folder, label)


def refuse_two_revisions(repository: Path, first: str, second: str) -> None:
    """`git diff` takes two, so people try it here."""
    if find_commit(repository, first.removesuffix("...")) and find_commit(repository, second):
        raise PortlintError(
            "`diff` compares the working tree with one revision\n"
            f"Check out `{second}`, then run `portlint diff {first}`."
        )


def _revision(repository: Path, name: str | None) -> tuple[str, str]:
    if name is not None and not name.endswith("..."):
        if commit := find_commit(repository, name):
            return commit, commit[:7] if commit.startswith(name) else f"`{name}` ({commit[:7]})"
        if ends := re.fullmatch(r"(.+\.\.\.|.+(?=\.\.))\.*(.+)", name):  # `A...B` or `A..B`
            refuse_two_revisions(repository, *ends.groups())
        is_shallow = ask(repository, "rev-parse", "--is-shallow-repository") == "true"
        advice = "\nThis clone is shallow: `git fetch --unshallow` may bring it." * is_shallow
        raise PortlintError(f"`{name}` is neither a folder nor a revision that git knows{advice}")
    branch = name.removesuffix("...") if name else _default_branch(repository)
    if commit := merge_base(repository, branch):
        return commit, f"the merge base with `{branch}` ({commit[:7]})"
    empty_tree = git(repository, "hash-object", "-t", "tree", "--stdin").decode().strip()
    return empty_tree, "a repository that has no commit yet"


def _default_branch(repository: Path) -> str:
    if find_commit(repository, "HEAD") is None:
        return "HEAD"
    candidates = [
        ask(repository, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"),
        *(f"origin/{name}" for name in _USUAL_BRANCHES),
        *_USUAL_BRANCHES,
        ask(repository, "config", "init.defaultBranch"),
    ]
    for name in filter(None, candidates):
        if find_commit(repository, name):
            return name
    raise PortlintError(
        "cannot tell which branch is the default\n"
        "Name the base, as in `portlint diff develop...`. A shallow clone must fetch it first."
    )
