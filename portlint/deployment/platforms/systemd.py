"""systemd units, with their drop-ins."""

import re
from collections.abc import Iterator
from itertools import groupby
from posixpath import basename, dirname, normpath

from portlint.deployment.platforms.workload import Workload
from portlint.deployment.syntax import ini
from portlint.deployment.syntax.ini import Setting
from portlint.deployment.syntax.words import known, split
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command, Folder, Mount, Service, Variable

_MANAGED_FOLDERS = {
    "StateDirectory": "/var/lib",
    "CacheDirectory": "/var/cache",
    "LogsDirectory": "/var/log",
    "RuntimeDirectory": "/run",
    "ConfigurationDirectory": "/etc",
}
_LOCKS = {"ProtectSystem": ("strict",), "DynamicUser": ("yes", "true", "on", "1")}
_OFF = ("no", "false", "off", "0")
_SWITCHES = ("PrivateTmp", "DynamicUser", "ProtectHome")
"""The last value of each counts. The lists of paths add up."""
_WRITABLE_PATHS = ("ReadWritePaths", "ReadWriteDirectories", "BindPaths")
_PROTECTED_PATHS = (
    *("ReadOnlyPaths", "ReadOnlyDirectories", "BindReadOnlyPaths"),
    *("InaccessiblePaths", "InaccessibleDirectories"),
)


def units(workspace: Workspace) -> Iterator[Workload]:
    for path in workspace.of_kind("unit"):
        files, settings = [path, *_drop_ins(workspace, path)], list[Setting]()
        for file in files:
            with workspace.reporting(file):
                for each in ini.parse(workspace.open(file)):
                    if each.section == "Service" and each.value:
                        settings.append(each)
                    elif each.section == "Service":  # An empty value clears the earlier ones.
                        settings = [earlier for earlier in settings if earlier.key != each.key]
        yield from _unit(workspace, path, settings, workspace.unreadable.keys().isdisjoint(files))


def _drop_ins(workspace: Workspace, unit: str) -> list[str]:
    """In the order of their names. `a-b.service` also takes those of `a-.service` and `service`."""
    name = basename(unit)
    prefixes = (name[: each.end()] for each in re.finditer("[-@]", name))
    folders = {f"{each}.d" for each in (name, "service", *(f"{p}.service" for p in prefixes))}
    namesakes = {dirname(each) for each in workspace.named(name) if each != unit}
    found = (
        path
        for path in workspace.of_kind("configuration")
        if path.endswith(".conf") and basename(dirname(path)) in folders
        if dirname(dirname(path)) not in namesakes
    )
    return sorted(found, key=basename)


def _unit(
    workspace: Workspace, path: str, settings: list[Setting], is_sound: bool
) -> Iterator[Workload]:
    last = {each.key: each for each in settings}
    starts = [c for each in settings if each.key == "ExecStart" for c in _commands(each)]
    if not starts:
        return
    others = (each for each in settings if re.fullmatch(r"Exec(?!Paths|SearchPath)\w+", each.key))
    locks = [each.site for each in last.values() if each.value in _LOCKS.get(each.key, ())]
    workdir = last.get("WorkingDirectory", last["ExecStart"]._replace(value="/"))
    unset = {name for s in settings if s.key == "UnsetEnvironment" for name in split(s.value)}
    variables = (each for setting in settings for each in _variables(workspace, setting))
    in_force = (each for each in settings if each.key not in _SWITCHES or each is last[each.key])
    service = Service(
        "systemd",
        basename(path).removesuffix(".service").rstrip("@"),
        last["ExecStart"].site,
        tuple(each for each in variables if each.name not in unset),
        lists_environment=is_sound and not last.keys() & {"EnvironmentFile", "PassEnvironment"},
        may_hold_env_file=True,
        workdir=Folder(_path(workdir.value), workdir.site),
        read_only=locks[0] if locks else None,
        mounts=tuple(each for s in in_force for each in _mounts(s)) if is_sound else None,
    )
    hooks = tuple(each for setting in others for each in _commands(setting) if each != starts[-1])
    yield Workload(service, entrypoint=starts[-1], hooks=hooks)


def _commands(setting: Setting) -> Iterator[Command]:
    """A lone `;` separates two. After the prefix `@`, the second word only names the process."""
    written = (re.sub(r"%\w", "*", word) for word in split(setting.value))
    for is_separator, group in groupby(written, lambda word: word == ";"):
        first, *arguments = group
        program = first.lstrip("@-:+!|")
        if not is_separator:
            is_named = "@" in first.removesuffix(program)
            yield Command((program, *(arguments[1:] if is_named else arguments)), setting.site)


def _path(written: str) -> str:
    return normpath(re.sub(r"%\w|^~", "*", written.lstrip("-+")))


def _variables(workspace: Workspace, setting: Setting) -> Iterator[Variable]:
    if setting.key == "Environment":
        document = workspace.open(setting.site.file)
        for name, equals, value in (each.partition("=") for each in split(setting.value)):
            if equals:
                site = document.find(name, setting.site)
                yield Variable(name, site, known(value.replace("%", "*")))
    elif folder := _MANAGED_FOLDERS.get(setting.key):
        name = setting.key.removesuffix("Directory").upper() + "_DIRECTORY"
        yield Variable(name, setting.site, f"{folder}/{setting.value}", "script")
    elif setting.key == "WatchdogSec":
        for name in ("WATCHDOG_USEC", "WATCHDOG_PID"):
            yield Variable(name, setting.site, origin="script")


def _mounts(setting: Setting) -> Iterator[Mount]:
    key, paths, site = setting.key, split(setting.value), setting.site
    if key in ("PrivateTmp", "DynamicUser") and setting.value not in _OFF:
        yield from (Mount(path, site) for path in ("/tmp", "/var/tmp"))
    elif key == "ProtectHome" and setting.value not in _OFF:
        yield from (Mount(path, site, False) for path in ("/home", "/root", "/run/user"))
    elif key in _MANAGED_FOLDERS and key != "ConfigurationDirectory":
        yield from (Mount(_path(f"{_MANAGED_FOLDERS[key]}/{path}"), site) for path in paths)
    elif key == "TemporaryFileSystem":
        for path, _, options in (each.partition(":") for each in paths):
            yield Mount(_path(path), site, "ro" not in options.split(","))
    elif key in (*_WRITABLE_PATHS, *_PROTECTED_PATHS):
        for path in paths:  # A bind mount is `SOURCE:TARGET:OPTIONS`, or only its first parts.
            yield Mount(_path(path.split(":")[:2][-1]), site, key in _WRITABLE_PATHS)
