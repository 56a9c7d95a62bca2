"""Finds the source in a monorepo that belongs to no contract."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from portlint.project import ProjectFolder, relative


def find_uncovered(
    root: ProjectFolder, others: Iterable[ProjectFolder]
) -> list[tuple[str, tuple[str, ...]]]:
    """The widest folders of `root` that hold no project's code, with the files that none scans."""
    shared = {
        posixpath.normpath(f"{prefix}/{path}")
        for project in others
        for prefix in [relative(project.folder, root.folder)]
        for path in (*project.files.paths, *project.files.reserve)
        if path.startswith("../")
    }
    # Where `packages/log` is a service's own, `packages/spare` is what to name, and not `packages`.
    taken = {folder for path in (*root.files.nested, *shared) for folder in _folders(path)}
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for path in root.files.paths:
        if path not in shared:
            free = (folder for folder in _folders(path) if folder not in taken)
            by_folder[next(free, posixpath.dirname(path) or ".")].append(path)
    return [(folder, tuple(paths)) for folder, paths in sorted(by_folder.items())]


def _folders(path: str) -> list[str]:
    """The folders above a path, outermost first."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(1, len(names))]
