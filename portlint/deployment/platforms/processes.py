"""Procfiles, systemd units and start scripts, which run a project with no image."""

import re
from collections.abc import Iterator
from posixpath import basename, normpath

from portlint.deployment.document import Document, ParseError
from portlint.deployment.names import is_for_development, is_start_script
from portlint.deployment.platforms.workload import Workload
from portlint.deployment.syntax import ini
from portlint.deployment.syntax.words import known, split
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Mount, Service, Variable
from portlint.model.records import Site

_PROCESS = re.compile(r"^[ \t]*(?:#.*|([\w-]+)[ \t]*:[ \t]*(.*?)|(\S.*?))[ \t]*$", re.MULTILINE)
_MANAGED_FOLDERS = {
    "StateDirectory": "/var/lib",
    "CacheDirectory": "/var/cache",
    "LogsDirectory": "/var/log",
    "RuntimeDirectory": "/run",
}
_LOCKS = {"ProtectSystem": ("strict",), "DynamicUser": ("yes", "true", "on", "1")}


def workloads(workspace: Workspace) -> Iterator[Workload]:
    for path in workspace.of_kind("procfile", "unit"):
        with workspace.reporting(path):
            yield from (_unit if path.endswith(".service") else _procfile)(workspace.open(path))


def start_scripts(workspace: Workspace) -> Iterator[Workload]:
    """With no other word on how the project starts, a `start.sh` at its top is how."""
    for path in filter(is_start_script, workspace.of_kind("shell")):
        top = Site(path, 1, 1, 1, 1)
        yield Workload(Service("script", path, top), entrypoint=Command((f"./{path}",), top))


def _procfile(document: Document) -> Iterator[Workload]:
    for match in _PROCESS.finditer(document.text):
        if match[3]:
            raise ParseError(document.site(*match.span(3)), "this line is not `name: command`")
        if match[1]:
            is_dev = is_for_development(document.path)
            service = Service("procfile", match[1], document.site(*match.span(1)), is_dev=is_dev)
            command = Command(("sh", "-c", match[2]), document.site(*match.span(2)))
            yield Workload(service, entrypoint=command)


def _unit(document: Document) -> Iterator[Workload]:
    settings = [each for each in ini.parse(document) if each.section == "Service"]
    last = {each.key: each for each in settings}
    if "ExecStart" not in last:
        return
    locks = [each.site for each in last.values() if each.value in _LOCKS.get(each.key, ())]
    workdir = last.get("WorkingDirectory", last["ExecStart"]._replace(value="/"))
    service = Service(
        "systemd",
        basename(document.path).removesuffix(".service").rstrip("@"),
        last["ExecStart"].site,
        tuple(each for setting in settings for each in _variables(document, setting)),
        lists_environment=not last.keys() & {"EnvironmentFile", "PassEnvironment"},
        may_hold_env_file=True,
        workdir=Folder(_path(workdir.value), workdir.site),
        read_only=locks[0] if locks else None,
        mounts=tuple(each for setting in settings for each in _mounts(setting)),
    )
    words = split(last["ExecStart"].value.lstrip("@-:+!"))
    command = Command(tuple(re.sub(r"%\w", "*", word) for word in words), last["ExecStart"].site)
    yield Workload(service, entrypoint=command)


def _path(written: str) -> str:
    return normpath(re.sub(r"%\w|^~", "*", written.lstrip("-+")))


def _variables(document: Document, setting: ini.Setting) -> Iterator[Variable]:
    if setting.key == "Environment":
        for name, equals, value in (each.partition("=") for each in split(setting.value)):
            if equals:
                yield Variable(
                    name, document.find(name, setting.site), known(value.replace("%", "*"))
                )
    elif folder := _MANAGED_FOLDERS.get(setting.key):
        name = setting.key.removesuffix("Directory").upper() + "_DIRECTORY"
        yield Variable(name, setting.site, f"{folder}/{setting.value}", "script")


def _mounts(setting: ini.Setting) -> Iterator[Mount]:
    key, paths = setting.key, split(setting.value)
    if key in ("PrivateTmp", "DynamicUser") and setting.value not in ("no", "false", "off", "0"):
        yield from (Mount(path, setting.site) for path in ("/tmp", "/var/tmp"))
    elif key in _MANAGED_FOLDERS:
        yield from (Mount(_path(f"{_MANAGED_FOLDERS[key]}/{path}"), setting.site) for path in paths)
    elif key in ("ReadWritePaths", "ReadWriteDirectories", "BindPaths", "ReadOnlyPaths"):
        for path in paths:
            yield Mount(_path(path.split(":")[:2][-1]), setting.site, key != "ReadOnlyPaths")
