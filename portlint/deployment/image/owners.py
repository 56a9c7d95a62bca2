"""The folders of a stage that a user other than root may write in.

Which user was given a folder is not told apart, since any doubt must count as leave to write.
"""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from posixpath import dirname, join, normpath, relpath
from typing import NamedTuple

from portlint.deployment.image.stages import Layer
from portlint.deployment.image.steps import Ran
from portlint.deployment.image.tables import Base
from portlint.deployment.startup.programs import operands, option
from portlint.model.deployment import Given, is_within

_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/run/lock", "/var/lock", "/dev", "/proc")
_SYSTEM = ("/", "/srv", "/opt", "/home", "/mnt", "/var", "/var/lib", "/usr", "/usr/src", "/etc")
_LETS_OTHERS_WRITE = re.compile(r"\d*[2367]\d?|.*(?:(?:^|,)|[goa]u?)[+=][rxXst]*[wu].*|.*\*.*")
HOME_OPTIONS = ("-d", "--home", "--home-dir", "-h")


class Grant(NamedTuple):
    path: str
    source: str | None = None
    """If only what was copied from this folder of the repository was given, and not `path`."""
    is_taken_back: bool = False
    """Root made this folder later."""


def is_root(user: Given | str | None) -> bool:
    text = user.text if isinstance(user, Given) else user or "root"
    return text.partition(":")[0] in ("root", "0")


class Owners:
    def __init__(self, base: Base, is_shipped: Callable[[str], bool]) -> None:
        self._is_shipped = is_shipped
        self._makes_homes = base.manager == "dnf"
        self._grants = list(map(Grant, (*_OPEN_TO_ALL, *base.homes)))
        self._copied: list[tuple[str, str]] = []
        """Each source, or `*` for another stage's, with its target."""
        self.folders = {*_SYSTEM, *_OPEN_TO_ALL, *base.homes}
        """Those that are known to be there."""

    def lets_write(self, path: str) -> bool:
        for grant in reversed(self._grants):
            if grant.is_taken_back:
                if is_within(path, grant.path):
                    return False
            elif _may_be_within(path, grant.path):
                first = relpath(path, grant.path).partition("/")[0]
                if grant.source is None or "*" in first:
                    return True
                if self._is_shipped(join(grant.source, first)):
                    return True
            elif "*" in path and _may_be_within(grant.path, path):
                return True
        return False

    def _is_there(self, path: str) -> bool:
        copied = (join(s, relpath(path, t)) for s, t in self._copied if is_within(path, t))
        return path in self.folders or any(
            each[0] == "*" or self._is_shipped(each) for each in copied
        )

    def enter(self, layer: Layer) -> None:
        """A `WORKDIR` that is not there yet is made for the current user."""
        self._make([layer.paths[-1]], is_given=not is_root(layer.user))

    def copy(self, layer: Layer, origin: "Owners | None") -> None:
        *sources, target = layer.paths
        mode, target = layer.flags.get("--chmod"), normpath(target)
        is_given = layer.flags.get("--chown", "0") not in ("0", "0:0", "root", "root:root")
        is_given |= bool(mode and _LETS_OTHERS_WRITE.fullmatch(mode))
        for source in sources:
            self._copied.append(("*" if "--from" in layer.flags else source, target))
            if is_given and target in self.folders and "--from" not in layer.flags:
                # The folder itself stays root's.
                is_folder = "*" not in source and "." not in source.rpartition("/")[2].strip(".")
                self._grants.append(Grant(target, source if is_folder else dirname(source)))
            elif is_given or (origin and origin.lets_write(join("/", source))):
                self._grants.append(Grant(target))
            elif origin:  # Files keep their owners from one stage to the next.
                inner = (each for each in origin._grants if is_within(each.path, join("/", source)))
                self._grants += (
                    each._replace(
                        path=normpath(join(target, relpath(each.path, join("/", source))))
                    )
                    for each in inner
                )
        self._make([target], is_given=False)

    def run(self, ran: Ran, user: Given | None) -> None:
        name, *arguments = ran.command.words
        given = operands(arguments, ("-m", "--mode", "-o", "-g"))
        paths = [each if each[:1] in "*~" else normpath(join(ran.folder, each)) for each in given]
        if name == "mkdir" or (name == "install" and "-d" in arguments):
            modes = filter(_LETS_OTHERS_WRITE.fullmatch, option(arguments, "-m", "--mode"))
            is_given = any(modes) or "-o" in arguments or not is_root(user)
            fresh = (each for each in paths if "*" not in each and not self._is_there(each))
            self._grants += (Grant(each, is_taken_back=True) for each in fresh if not is_given)
            self._make(paths, is_given=is_given)
        elif (
            name in ("chown", "chgrp") and given and given[0] not in ("root", "root:root", "0:0")
        ) or (name == "chmod" and given and _LETS_OTHERS_WRITE.fullmatch(given[0])):
            self._give(paths[1:])
        elif name == "ln" and paths[1:]:  # What is written there lands somewhere else.
            self._give(paths[-1:])
        elif name in ("useradd", "adduser", "usermod"):
            self._add_user(name, arguments)

    def _add_user(self, program: str, arguments: list[str]) -> None:
        wants_home = any(re.fullmatch(r"-[a-zA-Z]*m[a-zA-Z]*|--create-home", a) for a in arguments)
        refuses_home = {"-H", "-M", "--no-create-home"} & {*arguments}
        if wants_home or ((program == "adduser" or self._makes_homes) and not refuses_home):
            elsewhere = [each for each in arguments if each.startswith("/") and "bin/" not in each]
            self._give([*option(arguments, *HOME_OPTIONS), *elsewhere, "/home/*"])

    def _give(self, paths: Iterable[str]) -> None:
        self._grants += (Grant("/" if each[:1] in "*~" else each) for each in paths)

    def _make(self, paths: Iterable[str], *, is_given: bool) -> None:
        for path in map(normpath, paths):
            self._give([path] if is_given and path not in self.folders else [])
            while path.startswith("/") and path not in self.folders:
                self.folders.add(path)
                path = dirname(path)


def _may_be_within(path: str, folder: str) -> bool:
    names, own = path.split("/"), folder.rstrip("/").split("/")
    pairs = zip(names, own, strict=False)
    return len(own) <= len(names) and all(fnmatchcase(a, b) or fnmatchcase(b, a) for a, b in pairs)
