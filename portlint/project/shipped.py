"""Lists the files that the repository ships."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse

from portlint.contract import Entries
from portlint.project import names
from portlint.project.git import GitError, list_files
from portlint.project.patterns import Patterns, read_gitignore
from portlint.project.project import ProjectFolder
from portlint.project.tree import relative

_PLACEHOLDER = re.compile(
    r"(?i)(?:^|/)(?:\.(?:\w*keep|gitignore|empty|placeholder)|readme(?:\.\w+)?)$"
)
_LEFT_BY_A_RUN = re.compile(r"\.(?:db|sqlite3?|log|pid|pyc)(?:-\w+)?$")


def shipped_files(project: ProjectFolder, output: Entries | None = None) -> list[str]:
    """What git tracks. Without git, what lies there, less logs, databases and `output`."""
    files = tracked_files(project) or [
        path
        for path in _on_disk(project)
        if not (_LEFT_BY_A_RUN.search(path) or (output and output.covers(f"./{path}")))
    ]
    return sorted({*filterfalse(_PLACEHOLDER.search, files), *project.files.paths})


def tracked_files(project: ProjectFolder) -> list[str]:
    """Less those that only keep a folder in git."""
    with suppress(GitError):
        files = list_files(project.folder, "--cached") if project.tree.repository else []
        return list(filterfalse(_PLACEHOLDER.search, files))
    return []


def _on_disk(project: ProjectFolder) -> Iterator[str]:
    ignored = Patterns()
    with suppress(OSError):
        ignored = read_gitignore(project.read(".gitignore"))
    for folder, below, files in os.walk(project.folder):
        below[:] = [name for name in below if not names.is_foreign_folder(name)]
        paths = (relative(os.path.join(folder, name), project.folder) for name in files)
        yield from (path for path in paths if not ignored.verdict(path))
