"""Finds the versions at which lock files and requirements files pin a package."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase

from portlint.project import ProjectFolder, relative

_VERSION = r"(\d[\w.+!-]*)"
_IN_TOML = rf'^name = "{{}}"\r?\nversion = "{_VERSION}"'
_SHAPES = {
    "python": {
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock*.toml"), _IN_TOML),
        "Pipfile.lock": rf'"{{}}": \{{[^}}]*?"version": "=={_VERSION}"',
        **dict.fromkeys(
            ("*requirements*.txt", "pyproject.toml"),
            rf"""(?:^|["'])[ \t]*{{}}(?:\[[^]]*\])? *== *{_VERSION}(?![\w.]*\*)""",
        ),
    },
    "node": {
        "package-lock.json": rf'node_modules/{{}}": \{{\s*"version": "{_VERSION}"',
        "pnpm-lock.yaml": rf"^  '?/?{{}}@{_VERSION}",
        "yarn.lock": rf'^"?{{}}@.*:\r?\n +version:? "?{_VERSION}',
        "bun.lock": rf'\["{{}}@{_VERSION}"',
    },
}
"""For each kind of file, a pattern with `{}` for the package's name."""


def pinned_versions(project: ProjectFolder, language: str, name: str) -> dict[str, str]:
    """Each version with a file that has it, from the nearest folder that pins the package."""
    words = re.split(r"[-_.]", name) if language == "python" else [name]
    spelled = "[-_.]".join(map(re.escape, words))
    for folder in (project.folder, *project.folder.parents):
        found: dict[str, str] = {}
        for file in _files(project, folder.as_posix()):
            for shape in (s for kind, s in _SHAPES[language].items() if fnmatchcase(file, kind)):
                path = relative(folder / file, project.folder)
                pattern = re.compile(shape.replace("{}", spelled), re.MULTILINE | re.IGNORECASE)
                found |= dict.fromkeys(pattern.findall(project.text(path) or ""), path)
        if found or project.tree.repository in (None, folder):
            break
    return found


def _files(project: ProjectFolder, folder: str) -> list[str]:
    files: list[str] = []
    with suppress(OSError):
        files += sorted(project.tree.entries(folder))
        files += sorted(f"requirements/{n}" for n in project.tree.entries(f"{folder}/requirements"))
    return files
