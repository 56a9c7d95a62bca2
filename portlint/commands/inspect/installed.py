"""Finds installed packages, and their versions, without importing any."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from portlint.project import ProjectFolder
from portlint.project.names import ENVIRONMENT_MARKERS


class Installed(NamedTuple):
    folder: Path
    """site-packages, or a Node package's own folder."""
    files: list[str]
    """The package's, from that folder."""
    distribution: str
    version: str
    manifest: Mapping[str, Any] = {}
    """A Node package's package.json."""


def search_path(project: ProjectFolder, given: Path | None) -> list[Path]:
    """The folders that packages lie in, the nearest first."""
    if given:
        return [*_site_packages(given), given / "node_modules", given]
    above = [project.folder]
    while project.tree.repository not in (None, above[-1]):
        above.append(above[-1].parent)
    environments = [
        marker.parent
        for folder in above
        for name in ENVIRONMENT_MARKERS
        for marker in sorted(folder.glob(f"*/{name}"))
    ]
    environments += map(Path, filter(None, [os.environ.get("VIRTUAL_ENV")]))
    folders = [each for environment in environments for each in _site_packages(environment)]
    return folders + [each / "node_modules" for each in above if (each / "node_modules").is_dir()]


def _site_packages(environment: Path) -> list[Path]:
    patterns = ("lib/*/site-packages", "lib/*/dist-packages", "Lib/site-packages")
    return [folder for pattern in patterns for folder in sorted(environment.glob(pattern))]


def find_python(name: str, folders: list[Path]) -> Installed | None:
    stem = name.replace(".", "/")
    for folder in folders:
        files = [f"{stem}/{each}" for each in _files_under(folder / stem)]
        files += (each.relative_to(folder).as_posix() for each in folder.glob(f"{stem}.*"))
        if any(each.endswith((".py", ".so", ".pyd")) for each in files):
            owned = set(files)
            for each in metadata.distributions(path=[str(folder)]):
                record = (each.read_text("RECORD") or "").splitlines()
                if not owned.isdisjoint(line.partition(",")[0] for line in record):
                    return Installed(folder, files, each.name, each.version)
            return Installed(folder, files, "", "")
    return None


def find_node(name: str, folders: list[Path]) -> Installed | None:
    for folder in folders:
        with suppress(OSError, ValueError, AttributeError):
            manifest = json.loads((folder / name / "package.json").read_bytes())
            home, version = (folder / name).resolve(), str(manifest.get("version", ""))
            return Installed(home, list(_files_under(home)), "", version, manifest)
    return None


def _files_under(top: Path) -> Iterator[str]:
    for folder, below, names in os.walk(top):
        below[:] = sorted(set(below) - {"__pycache__", "node_modules"})
        prefix = Path(folder).relative_to(top)
        yield from ((prefix / name).as_posix() for name in sorted(names))
