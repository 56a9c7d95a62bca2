"""Finds a project's deployment files, in its folder and above it, and has them read."""

import posixpath
from contextlib import suppress
from functools import cache

from portlint.deployment.names import SHARED_FOLDERS, kind_of, may_deploy
from portlint.model.deployment import Deployment, Starts
from portlint.project.project import ProjectFolder
from portlint.project.settings import Settings
from portlint.project.tree import join, relative
from portlint.project.unscanned import unscanned_files
from portlint.project.walk import Walk


def find_deployment(project: ProjectFolder) -> Deployment:
    """It is read afresh on every run, and so is never stale."""
    files, repository = project.files, project.tree.repository
    scanned = set(files.paths)
    others = [*(path for path in files.others if path not in scanned), *_above(project)]
    base = project.folder.as_posix()
    project.tree.preload(join(base, path) for path in others if kind_of(path))
    if not (files.paths and any(may_deploy(path, project.read) for path in others)):
        return Deployment()
    # Imported late: most of this needs a parser.
    from portlint.deployment.read import read_deployment
    from portlint.deployment.workspace import Layout

    project.tree.preload(join(base, path) for path in (*files.paths, *others))
    layout = Layout(
        base,
        depth=len(project.folder.relative_to(repository).parts) if repository else 0,
        sources=files.paths,
        others=others,
        nested=files.nested,
        read=project.read,
        exists=lambda path: project.tree.exists(posixpath.normpath(join(base, path))),
        is_shared=cache(lambda path: _is_shared(project, path)),
        services=project.settings.services,
        is_excluded=lambda path: bool(project.settings.excludes.verdict(path)),
        unscanned=lambda: unscanned_of(project),
    )
    return read_deployment(layout)


def starts_of(project: ProjectFolder, deployment: Deployment) -> Starts:
    patterns, services = project.settings.dev, deployment.services
    verdicts = {path: patterns.verdict(path) for path in project.files.paths if patterns.lines}
    built = {(s.contents.site, s.bound): s for s in services if s.contents and not s.is_dev}
    return Starts(
        entries=tuple(sorted({path for each in services for path in each.entries})),
        dev=tuple(path for path, verdict in verdicts.items() if verdict),
        service=tuple(path for path, verdict in verdicts.items() if verdict is False),
        is_deployed=bool(services or deployment.samples),
        left_out=tuple(p for p in project.files.paths if any(s.lacks(p) for s in built.values())),
    )


def unscanned_of(project: ProjectFolder) -> list[str]:
    """The files, in its folder and above it, that could tell the service what to run."""
    skipped = {*project.files.paths, *project.files.nested}
    return [*unscanned_files(project.tree, project.folder, skipped), *_above(project)]


def _above(project: ProjectFolder) -> list[str]:
    """The files in the folders above it, and in their `deploy/`, `k8s/` and the like."""
    tree, folder = project.tree, project.folder
    walk, found = Walk(tree, Settings(), split_nested=True), []
    for above in folder.parents:
        if tree.repository is None or not above.is_relative_to(tree.repository):
            break
        with suppress(OSError):
            for name, kind in tree.entries(above.as_posix()).items():
                path = above / name
                if kind != "folder" and kind_of(name):
                    found.append(relative(path, folder))
                elif (
                    kind == "folder" and name in SHARED_FOLDERS and not folder.is_relative_to(path)
                ):
                    walk.add_root(path.as_posix(), relative(path, folder))
    return sorted(p for p in (*found, *walk.others) if not project.settings.excludes.verdict(p))


def _is_shared(project: ProjectFolder, path: str) -> bool:
    """An env file that git does not track holds someone's own credentials."""
    if project.tree.repository is None:
        return not posixpath.basename(path).startswith(".env")
    return project.tree.is_tracked(project.folder, path)
