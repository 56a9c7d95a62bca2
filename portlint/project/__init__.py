"""Finds a project's contract, settings and first-party files."""

from portlint.project.names import CONTRACT_NAME
from portlint.project.project import ProjectFolder, find_project_folder, open_project
from portlint.project.settings import Override, Settings
from portlint.project.tree import DiskTree, TrackedTree, Tree, relative

__all__ = [
    "CONTRACT_NAME",
    "DiskTree",
    "Override",
    "ProjectFolder",
    "Settings",
    "TrackedTree",
    "Tree",
    "find_project_folder",
    "open_project",
    "relative",
]
