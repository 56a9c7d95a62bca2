"""Path arithmetic on partly known text, for the languages' path libraries."""

import re

from portlint.analysis.values.marks import still_open
from portlint.analysis.values.text import HOLE, Text

_ABSOLUTE = re.compile(r"/|\\\\|[A-Za-z]:[/\\]")


def in_project(path: str) -> Text:
    return Text.join([Text.root("."), "/" + path])


def has_root(path: Text) -> bool:
    """Whether joining it to another path discards the other."""
    first = next(iter(path.filled), None)
    return first is not None and (first.kind == "root" or bool(_ABSOLUTE.match(path.skeleton)))


def joined(
    parts: tuple[Text, ...], *, is_path: bool = False, absolute_restarts: bool = True
) -> Text:
    """Joins paths. `absolute_restarts` is true for `os.path.join`, and false for Node's `join`.

    Unsound: an unknown part is taken for a relative name, though an absolute one would discard the
    parts before it.
    """
    pieces: list[Text | str] = []
    ends_in_name = False
    for part in parts:
        if absolute_restarts and has_root(part):
            pieces = []
        elif ends_in_name and part.skeleton:
            pieces.append("/")
        pieces.append(part)
        ends_in_name = not part.skeleton.endswith("/") if part.skeleton else ends_in_name
    return Text.join(pieces, is_path=is_path)


def _last_separator(path: Text) -> int:
    return path.skeleton.rstrip("/").rfind("/")


def parent(path: Text) -> Text:
    cut, skeleton = _last_separator(path), path.skeleton
    last = skeleton.rstrip("/")[cut + 1 :]
    is_root = cut < 0 and last == HOLE and any(piece.kind == "root" for piece in path.pieces)
    if is_root or last == "..":
        return Text.join([path, "/.."], is_path=path.is_path)
    if cut >= 0:
        return path.cut(0, max(cut, 1))
    if HOLE in last:
        return Text(Text.unknown(path.via).pieces, path.is_path)
    return Text(Text.of("." if path.is_path else "", via=path.via).pieces, path.is_path)


def name(path: Text) -> Text:
    last = path.cut(_last_separator(path) + 1, len(path.skeleton.rstrip("/")))
    if any(piece.kind in ("root", "env") for piece in last.pieces):
        return Text.unknown(still_open(last.via))
    return Text(last.pieces)


def split_suffix(path: Text) -> tuple[Text, Text]:
    skeleton = path.skeleton
    dot = skeleton.rfind(".")
    if dot > skeleton.rfind("/") + 1:
        return path.cut(0, dot), Text(path.cut(dot).pieces)
    if not skeleton.endswith(HOLE):
        return path, Text.of("")
    # The last hole may hold a suffix, so both parts are unknown, even for an environment variable.
    hole = Text.unknown(path.cut(len(skeleton) - 1).via)
    return Text.join([path.cut(0, len(skeleton) - 1), hole], is_path=path.is_path), hole


def absolute(path: Text) -> Text:
    if has_root(path) or path.skeleton.startswith(HOLE):
        return path
    return joined((Text.root("."), path), is_path=path.is_path)


def with_home(path: Text) -> Text:
    if path.skeleton.partition("/")[0] != "~":
        return path
    home = Text.root("~").tagged(path.via)
    return Text.join([home, path.cut(1)], is_path=path.is_path)
