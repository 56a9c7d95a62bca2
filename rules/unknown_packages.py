"""A host or a path that is given to a package with no row. The keyword says what it is for."""

import re
from collections.abc import Iterator

from portlint.api import Call, Found, Mapping, Value, on_keyword, on_mapping

from .fs.spelling import spell
from .fs.writes import paths_in, write
from .net.destinations import named_connections


def _spellings(starts: str, endings: str) -> list[str]:
    """`cache_dir`, `cachedir` and `cacheDir`, for each start and each ending."""
    pairs = [(start, ending) for start in starts.split() for ending in endings.split()]
    return [name for a, b in pairs for name in (f"{a}_{b}", a + b, a + b.title())]


_HOSTS = ["host", "hosts", "hostname", "server", "servers", "nameservers", "broker", "brokers"]
_WRITTEN = "home cache data db database log logs out output save state storage temp tmp work"
_FOLDERS = _spellings(_WRITTEN, "dir directory folder")
_FILES = _spellings(_WRITTEN, "file filename path")
_ANY_PATH = ["path", "file", "filename", "filepath", "file_path", "dir", "directory", "folder"]
"""These may name what is only read, or a URL's path, so the value must show it to be a file's."""
_ON_DISK = re.compile(r"(?:~|<tmp>|/(?:data|home|mnt|opt|run|srv|tmp|var))/.*|\./.*\.[a-z]\w*")


@on_keyword(*_HOSTS, *_FOLDERS, *_FILES, *_ANY_PATH)
def keyword_argument(call: Call) -> Iterator[Found]:
    if call.unknown_package:
        for name in call.keywords:
            yield from _given(call, name, call.argument(None, name))


@on_mapping(*_HOSTS, *_FOLDERS, *_FILES)
def options_object(mapping: Mapping) -> Iterator[Found]:
    uses = (u for use in mapping.uses() for u in use.onward(lambda u: u.kind == "bound"))
    calls = (use.call for use in uses if use.kind == "argument")
    if call := next((each for each in calls if each and each.unknown_package), None):
        for key, value in mapping.value.entries():
            for name in key.literals():
                yield from _given(call, name, value)


def _given(call: Call, name: str, value: Value | None) -> Iterator[Found]:
    if value and name in _HOSTS:
        for found in named_connections(value.flattened()):
            yield found._replace(at=None, contact="unknown")
    elif value and name in (*_FOLDERS, *_FILES, *_ANY_PATH):
        paths = [path for path in paths_in(value) if path.skeleton and spell(path)[0] != "*"]
        if name in _ANY_PATH:
            paths = [
                p for p in paths if _ON_DISK.fullmatch(spell(p)) and not _ships(call, spell(p))
            ]
        is_folder = name in (*_FOLDERS, "dir", "directory", "folder")
        yield from write(paths, "folder" if is_folder else "file")


def _ships(call: Call, path: str) -> bool:
    """A file of the repository is there to be read."""
    return bool(call.project.data_files("(?:.*/)?" + re.escape(path.removeprefix("./"))))
