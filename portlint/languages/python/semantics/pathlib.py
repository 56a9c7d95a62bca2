"""`os.path` and `pathlib`."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from typing import TYPE_CHECKING

from portlint.analysis.values import paths
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Collection,
    Scalar,
    Values,
    distinct,
    fixed,
)
from portlint.analysis.values.text import Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

PATH_TYPES = frozenset(
    f"pathlib.{kind}Path" for kind in ("", "Pure", "Posix", "PurePosix", "Windows", "PureWindows")
)
VARIABLE = re.compile(r"\$(?:(\w+)|\{([^}]*)\})|%([A-Za-z_][\w()]*)%")
_MOST_PARENTS = 12
_ALPHABETS = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "hexdigits")


def as_path(text: Text) -> Text:
    return Text(text.pieces, True)


def _expandvars(path: Text) -> Text:
    parts, done = [], 0
    for match in VARIABLE.finditer(path.skeleton):
        parts += [path.cut(done, match.start()), Text.env(match[match.lastindex or 0], path.via)]
        done = match.end()
    return Text.join([*parts, path.cut(done)])


def _dirname(path: Text) -> Text:
    return (
        path.cut(0, len(path.skeleton) - 1)
        if path.skeleton[1:].endswith("/")
        else paths.parent(path)
    )


def _pair(first: Text, second: Text) -> Collection:
    return Collection((fixed(first), fixed(second)))


def _with_name(path: Text, name: Text) -> Text:
    return paths.joined((paths.parent(path), name), is_path=True)


def _children(path: Text, *_: Text) -> Collection:
    return Collection((fixed(paths.joined((path, Text.unknown()), is_path=True)),), exact=False)


def _matches(path: Text, pattern: Text) -> Collection:
    """`path.glob`. Each `*` becomes an unknown; with `**`, `?` or `[`, any child matches."""
    if pattern.literal is None or re.search(r"\*\*|[?[]", pattern.literal):
        return _children(path)
    pieces = map(Text.of, pattern.literal.split("*"))
    parts = [part for each in pieces for part in (Text.unknown(), each)]
    match = paths.joined((path, Text.join(parts[1:])), is_path=True)
    return Collection((fixed(match),), exact=False)


def _walked(path: Text, *_: Text) -> Collection:
    """`os.walk`. It yields only the top folder, since a contract entry covers subfolders too."""
    return Collection((fixed(Collection((fixed(path), fixed(*UNKNOWN), fixed(*UNKNOWN)))),), False)


def _relative(path: Text, *_: Text) -> Text:
    return Text(Text.unknown(path.via).pieces, path.is_path)


def _urljoin(base: Text, url: Text) -> Text:
    if url.skeleton.startswith("//"):
        return Text.join([base.cut(0, base.skeleton.find(":") + 1), url])
    return url if "://" in url.skeleton else Text.join([base, "/", url])


_OS_PATH: dict[str, Callable[..., Atom]] = {
    "join": lambda *parts: paths.joined(parts),
    "dirname": _dirname,
    "basename": paths.name,
    "abspath": paths.absolute,
    "realpath": paths.absolute,
    "normpath": lambda path: path,
    "normcase": lambda path: path,
    "relpath": _relative,
    "expanduser": paths.with_home,
    "expandvars": _expandvars,
    "split": lambda path: _pair(paths.parent(path), paths.name(path)),
    "splitext": lambda path: _pair(*paths.split_suffix(path)),
}
FUNCTIONS: dict[str, Callable[..., Atom]] = {
    **{
        f"{m}.{name}": f for m in ("os.path", "posixpath", "ntpath") for name, f in _OS_PATH.items()
    },
    **dict.fromkeys(("os.fspath", "os.fsdecode", "os.fsencode"), lambda path: path),
    **dict.fromkeys(("urllib.request.url2pathname", "urllib.parse.unquote"), lambda path: path),
    "textwrap.dedent": lambda text: text,
    "os.getcwd": lambda: Text.root("."),
    "os.walk": _walked,
    "os.scandir": _children,
    "urllib.parse.urljoin": _urljoin,
    "glob.glob": lambda path: Collection((fixed(path),), exact=False),
    "glob.iglob": lambda path: Collection((fixed(path),), exact=False),
    **dict.fromkeys(
        PATH_TYPES, lambda *parts: paths.joined(parts or (Text.of("."),), is_path=True)
    ),
    **{f"{kind}.cwd": lambda: as_path(Text.root(".")) for kind in PATH_TYPES},
    **{f"{kind}.home": lambda: as_path(Text.root("~")) for kind in PATH_TYPES},
}
METHODS: dict[str, Callable[..., Atom]] = {
    # django-environ's paths also join by `path`, and by being called.
    **dict.fromkeys(("joinpath", "path", "__call__"), lambda *p: paths.joined(p, is_path=True)),
    "resolve": lambda path, *_: paths.absolute(path),
    "absolute": paths.absolute,
    "expanduser": paths.with_home,
    "as_posix": lambda path: Text(path.pieces),
    "relative_to": _relative,
    "with_name": _with_name,
    "with_suffix": lambda path, new: as_path(Text.join([paths.split_suffix(path)[0], new])),
    "with_stem": lambda path, new: _with_name(path, Text.join([new, paths.split_suffix(path)[1]])),
    "iterdir": _children,
    "walk": _walked,
    "glob": _matches,
    "rglob": _children,
}
CONSTANTS = {
    **dict.fromkeys(("os.sep", "os.path.sep"), "/"),
    **dict.fromkeys(("os.pardir", "os.path.pardir"), ".."),
    **dict.fromkeys(("os.curdir", "os.path.curdir"), "."),
    **dict.fromkeys(("os.devnull", "os.path.devnull"), "/dev/null"),
    "os.extsep": ".",
    **{f"string.{name}": getattr(string, name) for name in _ALPHABETS},
}


def call(
    evaluator: Evaluator, function: Callable[..., Atom], arguments: Arguments, *first: Text
) -> Values | None:
    """Applies a function of texts to every combination of the arguments."""
    lazies = [*arguments.positional, *filter(None, [arguments.more_positional])]
    try:
        return distinct(
            function(*first, *(Text(text.pieces) for text in texts))
            for texts in evaluator.combinations([_without_flags(each()) for each in lazies])
        )
    except TypeError:  # Arguments that the real function would refuse, or given by keyword.
        return None


def _without_flags(options: Values) -> Values:
    """Drops booleans, which `settings[unknown_key]` may give but a path function would refuse."""
    return tuple([a for a in options if type(a) is not Scalar or type(a.value) is not bool])


def attribute(path: Text, name: str) -> Atom | None:
    if name == "parent":
        return paths.parent(path)
    if name == "path":  # `entry.path`, for an entry from `os.scandir`.
        return Text(path.pieces)
    if name == "name":
        return paths.name(path)
    if name in ("stem", "suffix"):
        return paths.split_suffix(paths.name(path))[name == "suffix"]
    if name != "parents":
        return None
    return Collection(tuple(map(fixed, _parents(path))))


def _parents(path: Text) -> list[Text]:
    parents = [paths.parent(path)]
    while len(parents) < _MOST_PARENTS:
        parents.append(paths.parent(parents[-1]))
    return parents


def ancestor(path: Text, levels: int) -> Text:
    return _parents(path)[levels - 1] if 0 < levels <= _MOST_PARENTS else _relative(path)
