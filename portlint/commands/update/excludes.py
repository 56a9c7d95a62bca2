"""The setting that would leave a project's unreadable files out."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from posixpath import commonpath

from portlint.project import ProjectFolder, relative


def exclusion(project: ProjectFolder, files: Collection[str]) -> Iterator[str]:
    if project.isolated:
        yield "Repair these files: --isolated lets no setting leave them out."
        return
    file = project.settings.file or project.folder / "portlint.toml"
    table = " under [tool.portlint]" if file.name == "pyproject.toml" else ""
    prefix = "" if file.parent == project.folder else f"{relative(project.folder, file.parent)}/"
    patterns = [f"/{_escaped(prefix + path)}" for path in _covers(project, files)]
    yield f"Repair these files, or leave them out by adding to {relative(file, '.')}{table}:"
    yield f"  extend-exclude = {json.dumps(patterns, ensure_ascii=False)}"


def _covers(project: ProjectFolder, files: Collection[str]) -> Iterator[str]:
    """Files share a folder's pattern only if it holds nothing else that a check reads."""
    known = project.files
    others = {*known.others, *known.nested, project.contract or ""}.difference(files)
    taken = {folder for path in others for folder in (PurePosixPath(path) / "*").parents}
    groups = defaultdict(list)
    for path in map(PurePosixPath, sorted(files)):
        free = (each for each in path.parents[::-1] if each not in taken and each.name != "..")
        groups[next(free, path)].append(str(path))
    return (f"{commonpath(paths)}/" if paths[1:] else paths[0] for paths in groups.values())


def _escaped(path: str) -> str:
    """The settings refuse a backslash or a control character, and strip a last space."""
    plain = "".join(each if each.isprintable() else "\\" for each in path)
    return re.sub(r"([*?\[])|\\| $", lambda match: f"\\{match[1]}" if match[1] else "?", plain)
