"""Brings into the scan the files that a start command runs, whatever left them out."""

import re
from collections.abc import Sequence
from itertools import pairwise

from portlint.model.deployment import Deployment, Service
from portlint.project import names
from portlint.project.deployment import find_deployment
from portlint.project.project import ProjectFolder

_BUILD_OUTPUT = ("build/", "dist/")


def with_started_files(project: ProjectFolder) -> tuple[ProjectFolder, Deployment]:
    """The project with those files among its source, and its deployment.

    The readers know a start command's file only if it is among the source. So they are tried on
    a project that also has each left-out file which the deployment files may name.
    """
    deployment = find_deployment(project)
    text = "\n".join(f"{path}\n{project.text(path)}" for path in deployment.files)
    named = _named_in(text, project.files.reserve)
    if not named:
        return project, deployment
    services = find_deployment(_with_source(project, named)).services
    started = {path for each in services if not each.is_dev for path in _run_by(each, named)}
    started = {path for path in started if not _is_compiled(path, project)}
    if not started:
        return project, deployment
    project = _with_source(project, sorted(started))
    return project, find_deployment(project)


def _with_source(project: ProjectFolder, added: list[str]) -> ProjectFolder:
    paths = tuple(sorted({*project.files.paths, *added}))
    reserve = tuple(sorted({*project.files.reserve} - {*added}))
    return project._replace(files=project.files._replace(paths=paths, reserve=reserve))


def _run_by(service: Service, paths: list[str]) -> set[str]:
    """A service's entries include loose guesses, such as any `main.js` for `/opt/main.js`."""
    words = [word for command in service.commands for word in command.words]
    words += (each.value or "" for each in service.variables)
    return {*service.entries} & {*_named_in(" ".join(words), paths)}


def _named_in(text: str, paths: Sequence[str]) -> list[str]:
    """`jobs/mail.py` is named by `jobs/mail`, `jobs.mail` and `mail.py`; `mail.py` by `mail`."""
    words = re.findall(r"[\w-]+", text)
    spelled: set[tuple[str, ...]] = {*zip(words), *pairwise(words)}

    def is_named(path: str) -> bool:
        *folders, name = path.split("/")
        stem, *suffixes = name.split(".")
        spellings = [(stem, *suffixes[:1])]
        if len(suffixes) == 1:
            spellings += [(*folders[-1:], stem), (stem, suffixes[0].replace("ts", "js"))]
        if stem in ("index", "__init__", "__main__") and not names.is_test(path):
            spellings.append(tuple(folders[-2:]))
        return not spelled.isdisjoint(spellings)

    return list(filter(is_named, paths))


def _is_compiled(path: str, project: ProjectFolder) -> bool:
    """Whether it is a build's output, such as `dist/main.js`, whose source is scanned."""
    from portlint.deployment.entries import Entries

    is_output = path.startswith(_BUILD_OUTPUT) and names.language_of(path) == "javascript"
    return is_output and bool(Entries(project.files.paths, project.read).file(path))
