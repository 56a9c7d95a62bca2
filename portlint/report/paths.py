"""Names a project's files from where the reader stands."""

import os
from functools import lru_cache
from pathlib import Path

from portlint.model.records import Site
from portlint.model.results import ProjectReport, Report
from portlint.report.safe import printable


def from_cwd(project: ProjectReport, file: str = ".") -> str:
    """The path as a shell or an editor needs it."""
    return _relative(project.folder, file, os.getcwd())


def from_repository(report: Report, project: ProjectReport, file: str = ".") -> str:
    """The path as a code host needs it: from the git root, or the cwd if there is none."""
    return _relative(project.folder, file, str(report.repository or os.getcwd()))


def file_and_line(project: ProjectReport, site: Site) -> str:
    """`app/config.py:4`, fit to print."""
    return f"{printable(from_cwd(project, site.file))}:{site.line}"


def position(project: ProjectReport, site: Site) -> str:
    """`app/config.py:4:9`, fit to print."""
    return f"{file_and_line(project, site)}:{site.column}"


@lru_cache(maxsize=4096)
def _relative(folder: Path, file: str, start: str) -> str:
    path = os.path.join(folder, file)
    try:
        path = os.path.relpath(path, start)
    except ValueError:  # On Windows there is no relative path to another drive.
        path = os.path.normpath(path)
    return path.replace(os.sep, "/")
