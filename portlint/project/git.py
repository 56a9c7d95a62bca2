"""Asks git about a repository. Only a partial clone changes, by fetching what it is asked for."""

import os
from itertools import islice
from pathlib import Path

from portlint.model.errors import PortlintError

# Hooks export these for the repository being committed to; they would misdirect git in any other
# folder, even a subfolder of a linked worktree.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_INDEX_FILE")
_MOST_LINES_OF_AN_ERROR = 4  # enough for the cause and git's own advice


class GitError(PortlintError):
    """git is missing, or refused."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def find_repository(folder: Path) -> Path | None:
    """The root of the work tree that holds `folder`."""
    return next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), None)


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The output of a git command run in `folder`."""
    import subprocess

    # A repository's own config could name a program for git to run as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=_environment(folder), input=stdin, capture_output=True
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        lines = filter(None, map(str.strip, os.fsdecode(done.stderr).splitlines()))
        cause = "\n".join(islice(lines, _MOST_LINES_OF_AN_ERROR))
        raise GitError(f"git {arguments[0]} failed: {cause}", done.returncode)
    return done.stdout


def list_files(folder: Path, *options: str) -> list[str]:
    """What `git ls-files` lists below `folder`, relative to it."""
    return os.fsdecode(git(folder, "ls-files", "-z", *options)).split("\0")[:-1]


def ask(folder: Path, *arguments: str) -> str | None:
    """The answer of a git command that exits 1 to say no."""
    try:
        return os.fsdecode(git(folder, *arguments)).strip()
    except GitError as error:
        if error.status == 1:
            return None
        raise


def find_commit(repository: Path, ref: str) -> str | None:
    """The commit that `ref` names, if it names one."""
    return ask(repository, "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")


def merge_base(repository: Path, ref: str) -> str | None:
    """Where HEAD and `ref` parted; None while the repository has no commit."""
    commit, head = find_commit(repository, ref), find_commit(repository, "HEAD")
    if head is None:
        return None
    if commit and (base := ask(repository, "merge-base", commit, head)):
        return base
    problem = f"`{ref}` shares no history with HEAD" if commit else f"git does not know `{ref}`"
    if ask(repository, "rev-parse", "--is-shallow-repository") == "true":
        problem += (
            "\nThis clone is shallow. Fetch the base with `git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*'`, or clone with full depth (`fetch-depth: 0`)."
        )
    raise PortlintError(problem)


def _environment(folder: Path) -> dict[str, str]:
    environment = {k: v for k, v in os.environ.items() if k not in _LOCATION_VARIABLES}
    index = os.environ.get("GIT_INDEX_FILE")
    if index and find_repository(folder) == find_repository(Path.cwd()):
        environment["GIT_INDEX_FILE"] = os.path.abspath(index)  # `commit -a` stages elsewhere
    return environment | {"GIT_OPTIONAL_LOCKS": "0"}
