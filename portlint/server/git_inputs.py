"""Lists the files by which git decides what is tracked and what is ignored."""

import os
from contextlib import suppress
from pathlib import Path

from portlint.project.git import GitError, ask, git

# HEAD counts because a config file can be included for one branch only.
_IN_THE_GIT_FOLDER = ("index", "HEAD", "config", "config.worktree", "info/exclude")


def git_inputs(repository: Path) -> set[str]:
    """Absolute paths, apart from those of `.gitignore` files. Some may not exist yet."""
    user_folder = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    paths: list[str | Path] = [
        user_folder / "ignore",
        user_folder / "config",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        *(f".git/{name}" for name in _IN_THE_GIT_FOLDER),  # in case git refuses to answer
    ]
    with suppress(GitError):
        # A linked worktree or a submodule keeps these outside its own folder.
        options = (word for name in _IN_THE_GIT_FOLDER for word in ("--git-path", name))
        paths += os.fsdecode(git(repository, "rev-parse", *options)).splitlines()
        paths += _config_files(repository)
        paths += filter(None, [ask(repository, "config", "--path", "core.excludesFile")])
    return {(repository / path).as_posix() for path in paths}


def _config_files(repository: Path) -> list[Path]:
    """Those that hold a setting, and those that they include."""
    fields = os.fsdecode(git(repository, "config", "--list", "--show-origin", "-z")).split("\0")
    files = []
    for origin, setting in zip(fields[:-1:2], fields[1::2], strict=True):
        if origin.startswith("file:"):
            file = Path(origin.removeprefix("file:"))
            files.append(file)
            key, _, value = setting.partition("\n")
            if key.startswith("include") and key.endswith(".path"):
                files.append(file.parent / os.path.expanduser(value))
    return files
