"""What every kind of write has in common."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from portlint.api import ENDLESS, HOLE, Found, Text, Trait, Value

from .spelling import spell

Shape = Literal["file", "folder", "database"]

_NOT_A_FILE = re.compile(
    r"/dev/(?:null|stdout|stderr|stdin|tty|full|zero|log|fd/.*)|\./(?:-|NUL|nul)"
)
_ALWAYS_THERE = re.compile(r"[./]+|~|\$\{HOME\}|<tmp>|/tmp")
_MAKES_A_FOLDER = re.compile(r"(?i)(?:mk|make|ensure)[_-]?(?:dir|path)")
# `shutil.move` and its like copy a file that they cannot rename.
_RENAMES = re.compile(r"(?:^|\.)(?:rename(?:s|Sync)?|replace)$")
_STREAM = re.compile(
    r"(?:sys|node:process|Bun|Deno)\.(?:__)?std.*|.*\.(?:IO|BinaryIO|TextIO)\(\)"
    r"|(?:.*\.)?(?:\w*IO|open|fdopen|fileno|dup|pipe|makefile|\w*File|\w*Writer|\w*Handler"
    r"|\w*Response|\w*Wrapper|\w*Stream|openSync)\(\)(?:\.(?!\w*(?:[nN]ame|[pP]ath)$)\w+)?"
)
_READ_MODE = re.compile(r"[btU]*r[btUs]*(?:[:|].*)?|U")
_WRITE_FLAG = re.compile(r"O_(?:WRONLY|RDWR|CREAT|APPEND|TRUNC|TMPFILE)$")
_A_PATH = r"^[^\s:]*(?:/[^\s:]|\w\.\w{1,5}$)"
_FILE_SCHEME = re.compile(rf"file:(?://(?:(?i:localhost))?(?=[/{HOLE}]))?")
_MEMORY = re.compile(r":memory:|[?&]mode=(?:memory|ro)\b|[?&]immutable=1")


def paths_in(target: Value) -> list[Text]:
    """The options that may be paths: not descriptors, buffers, open files or callbacks."""
    return [
        text
        for option in target.options()
        if not (option.is_number or option.definitions() or _is_stream(option))
        for text in option.texts()
    ]


def _is_stream(option: Value) -> bool:
    if option.is_first_party:
        return option.attribute("write").is_first_party
    return any(map(_STREAM.fullmatch, option.names()))


def write(
    paths: Iterable[Text],
    shape: Shape = "file",
    mode: Value | None = None,
    *,
    by: str = "",
    is_rotated: bool = False,
) -> Iterator[Found]:
    """`by` names the call. Making a folder that is always there, such as `.`, is no write."""
    for path in paths:
        if _MEMORY.search(path.skeleton):
            continue
        path = without_file_scheme(path)
        if not path.skeleton or _NOT_A_FILE.fullmatch(value := spell(path)):
            continue
        if _ALWAYS_THERE.fullmatch(value) and _MAKES_A_FOLDER.search(by):
            continue
        rule = "fs.dynamic" if value.startswith("*") else "fs.write"
        because: list[Text | Value] = [path, mode] if mode else [path]
        # A path whose root is known can be judged already: distant callers only add detail.
        is_settled = rule == "fs.write" and (mode is None or mode.is_known)
        found = Found(
            "writes", rule, value, because, shape=shape, reach=3 if is_settled else ENDLESS
        )
        yield found._replace(
            traits=("renamed",) if is_rotated else _traits_of(by),
            resembles=_A_PATH,
            anchor=None if mode and not mode.is_known else path.cut(0, 1),
        )


def _traits_of(call: str) -> tuple[Trait, ...]:
    if _MAKES_A_FOLDER.search(call):
        return ("made",)
    return ("renamed", "moved") if _RENAMES.search(call) else ()


def may_write(mode: Value) -> bool:
    """Whether a mode string, or a set of flags, may open a file for writing."""
    if mode.is_sequence:
        flags = mode.flattened().names()
        return any(map(_WRITE_FLAG.search, flags)) or not any("O_RDONLY" in f for f in flags)
    return any(not _only_reads(option) for option in mode.options())


def _only_reads(mode: Value) -> bool:
    if mode.definitions():  # A callback stands where the mode was left out.
        return True
    if flags := [name for name in mode.names() if ".O_" in name]:
        return not any(map(_WRITE_FLAG.search, flags))
    skeletons = (text.skeleton for text in mode.texts())
    return mode.constants() == [0] or all(
        _READ_MODE.fullmatch(each) or each.startswith(f"r{HOLE}") for each in skeletons
    )


def without_file_scheme(path: Text) -> Text:
    """The path in `file:a.db?mode=rw`, `file:///a` or `file://localhost/a`."""
    if not (scheme := _FILE_SCHEME.match(path.skeleton)):
        return path
    return path.cut(scheme.end(), len(path.skeleton.partition("?")[0]))


def sqlite_url(url: Text) -> Iterator[Found]:
    """`sqlite:///relative` and `sqlite:////absolute`."""
    before, separator, _ = url.skeleton.partition(":///")
    if separator and not _MEMORY.search(url.skeleton):
        path = url.cut(len(before + separator), len(url.skeleton.partition("?")[0]))
        placeholder = re.search(r"\{\w*\}|%s", path.skeleton)
        if placeholder:
            path = Text.join([path.cut(0, placeholder.start()), Text.unknown()])
        yield from write([path], "database")
