"""`node:path` and URLs. A `URL` object is text that is marked as a path."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from portlint.analysis.values import paths
from portlint.analysis.values.atoms import (
    Absent,
    Arguments,
    Atom,
    Table,
    Values,
    derived,
    fixed,
    join,
)
from portlint.analysis.values.text import HOLE, Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.values.frames import Frame

_ORIGIN = re.compile(r"[\w+\0]+://(?:[^/@]*@)?(?P<host>(?P<hostname>[^/:?#]*)[^/?#]*)")


def as_url(text: Text) -> Text:
    return Text(text.pieces, True)


def _url(address: Text, base: Text | None = None) -> Text:
    first = next(iter(address.filled), None)
    if base is None or "://" in address.skeleton or (first and first.kind == "root"):
        return as_url(address)
    if not paths.has_root(base):
        return as_url(Text.join([base, "/", address]))
    folder = base if base.skeleton.endswith("/") else paths.parent(base)
    return paths.joined((folder, address), is_path=True)


def _basename(path: Text, suffix: Text | None = None) -> Text:
    name = paths.name(path)
    if suffix is None:
        return name
    if suffix.literal is None:
        return Text.unknown(name.via)
    return name.cut(0, len(name.skeleton.removesuffix(suffix.literal)))


def _parsed(path: Text) -> Table:
    name, extension = paths.split_suffix(paths.name(path))
    parts = {"dir": paths.parent(path), "base": paths.name(path), "name": name, "ext": extension}
    return Table(tuple((fixed(Text.of(key)), fixed(part)) for key, part in parts.items()))


FUNCTIONS: dict[str, Callable[..., Atom]] = {
    "node:path.join": lambda *parts: paths.joined(parts, absolute_restarts=False),
    "node:path.resolve": lambda *parts: paths.absolute(paths.joined(parts or (Text.root("."),))),
    "node:path.dirname": lambda path: paths.parent(as_url(path))._replace(is_path=False),
    "node:path.basename": _basename,
    "node:path.extname": lambda path: paths.split_suffix(path)[1],
    "node:path.parse": _parsed,
    **dict.fromkeys(
        ("node:path.normalize", "node:url.fileURLToPath", "globalThis.encodeURI"),
        lambda path: path,
    ),
    **dict.fromkeys(("node:fs.realpath", "node:fs.realpathSync"), lambda path, *_: path),
    "node:url.pathToFileURL": lambda path: as_url(paths.absolute(path)),
    "URL": _url,
    **dict.fromkeys(("node:process.cwd", "Deno.cwd"), lambda: Text.root(".")),
    "node:os.homedir": lambda: Text.root("~"),
    "node:os.tmpdir": lambda: Text.root("<tmp>"),
}
CONSTANTS = {"node:path.sep": "/", "node:os.EOL": "\n", "node:os.devNull": "/dev/null"}


def call(
    evaluator: Evaluator, function: Callable[..., Atom], arguments: Arguments
) -> Values | None:
    """Applies a function of texts to every combination of the arguments."""
    lazies = [*arguments.positional, *filter(None, [arguments.more_positional])]
    combinations = evaluator.combinations([each() for each in lazies])
    try:
        return tuple(function(*(Text(text.pieces) for text in texts)) for texts in combinations)
    except TypeError:  # Too many arguments, or too few.
        return None


def formatted(evaluator: Evaluator, parts: Values, frame: Frame) -> Values:
    """`path.format(parts)`, in which `base` takes precedence over `name` and `ext`."""

    def part(name: str) -> Values:
        found = join([evaluator.objects.attribute(each, name, frame) for each in parts])
        return tuple(atom for atom in found if not isinstance(atom, Absent))

    nothing = (Text.of(""),)
    name = part("base") or evaluator.concatenate([part("name"), part("ext") or nothing])
    pairs = evaluator.combinations([part("dir") or part("root") or nothing, name])
    return tuple(paths.joined(pair, absolute_restarts=False) for pair in pairs)


def url_part(url: Text, name: str) -> Values:
    whole, origin = Text(url.pieces), _ORIGIN.match(url.skeleton)
    if name == "href" or (name == "pathname" and paths.has_root(url)):
        return (whole,)
    if name in ("origin", "host", "hostname"):
        if origin:
            return (whole.cut(*origin.span(0 if name == "origin" else name)),)
        # The URL starts with a variable or an unknown, so let that part stand for the host.
        if url.skeleton.startswith(HOLE):
            return (whole.cut(0, 1),)
    return derived(url)
