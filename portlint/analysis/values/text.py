"""Text that may be only partly known."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Literal, NamedTuple

from portlint.analysis.limits import Limits
from portlint.analysis.values.marks import Provenance, union
from portlint.ir.spans import Origin

HOLE = "\0"
"""Stands in a skeleton for each piece that is not literal."""
NAME = "a name"
"""The note on an unknown that holds no separator, such as an id."""

_OVERHEAD = 32
"""Each piece counts for this many characters more, so that a text of many holes is bounded."""
_new = tuple.__new__
_KIND_AND_TEXT = itemgetter(0, 1)


class Piece(NamedTuple):
    kind: Literal["literal", "unknown", "env", "root"]
    text: str
    """The characters; the variable's name; or the root: `.`, `~` or `<tmp>`."""
    origin: Origin | None = None
    via: Provenance = ()


class Text(NamedTuple):
    """Literal pieces, with holes for what is unknown, a variable's value or a path's root."""

    pieces: tuple[Piece, ...]
    is_path: bool = False
    """A path object rather than a string."""

    @staticmethod
    def of(text: str, origin: Origin | None = None, via: Provenance = ()) -> Text:
        piece = _new(Piece, ("literal", text.replace(HOLE, "\ufffd"), origin, via))
        return _new(Text, ((piece,), False))

    @staticmethod
    def unknown(via: Provenance = (), note: str = "") -> Text:
        """`note` lets a rule recognise an unknown that it made itself."""
        return Text((Piece("unknown", note, None, via),))

    @staticmethod
    def env(name: str, via: Provenance = ()) -> Text:
        """The value of an environment variable."""
        return Text((Piece("env", name, None, via),))

    @staticmethod
    def root(name: str) -> Text:
        """`.` is the project's folder, `~` the home folder, `<tmp>` the temporary one."""
        return Text((Piece("root", name),))

    @staticmethod
    def join(parts: Iterable[Text | str], *, is_path: bool = False) -> Text:
        pieces: list[Piece] = []
        length = 0
        for part in parts:
            for piece in (Text.of(part) if isinstance(part, str) else part).pieces:
                length += len(piece.text) + _OVERHEAD
                if length > Limits.text_length:
                    piece = Piece("unknown", "", None, piece.via)
                if piece.kind == "unknown" and pieces and pieces[-1].kind == "unknown":
                    note = NAME if pieces[-1].text == NAME else ""
                    pieces[-1] = Piece("unknown", note, None, union(pieces[-1].via, piece.via))
                elif piece.text or piece.via or piece.kind != "literal":
                    pieces.append(piece)
        return Text(tuple(pieces), is_path)

    @property
    def literal(self) -> str | None:
        """The whole text, if all of it is known."""
        if len(pieces := self.pieces) == 1:  # This is the commonest case, so it has a fast path.
            return pieces[0].text if pieces[0].kind == "literal" else None
        skeleton = self.skeleton
        return None if HOLE in skeleton else skeleton

    @property
    def skeleton(self) -> str:
        """The text with one `HOLE` for each hole, so that string methods can find places in it."""
        skeleton = ""
        for piece in self.pieces:
            skeleton += piece.text if piece.kind == "literal" else HOLE
        return skeleton

    @property
    def pattern(self) -> str:
        """The text with `*` for each run of holes."""
        pattern = self.skeleton
        while HOLE * 2 in pattern:
            pattern = pattern.replace(HOLE * 2, HOLE)
        return pattern.replace(HOLE, "*")

    @property
    def filled(self) -> list[Piece]:
        """The pieces, less the empty ones that are kept for their provenance alone."""
        return [piece for piece in self.pieces if piece.text or piece.kind != "literal"]

    @property
    def shape(self) -> object:
        """Equal for texts that differ only in where they came from."""
        return self.is_path, *map(_KIND_AND_TEXT, self.pieces)

    def merged(self, twin: Text) -> Text:
        """One text for two of the same shape."""
        pairs = zip(self.pieces, twin.pieces, strict=True)
        pieces = [_new(Piece, (*p[:3], union(p.via, q.via))) if q.via else p for p, q in pairs]
        return Text(tuple(pieces), self.is_path)

    @property
    def via(self) -> Provenance:
        via: Provenance = ()
        for piece in self.pieces:
            if more := piece.via:
                via = union(via, more) if via else more
        return via

    def cut(self, start: int, end: int | None = None) -> Text:
        """The part between two places in the skeleton."""
        pieces, offset = [], 0
        for piece in self.pieces:
            length = len(piece.text) if piece.kind == "literal" else 1
            low = start - offset if start > offset else 0
            high = length if end is None or end - offset > length else end - offset
            if high - low == length:
                pieces.append(piece)
            elif low < high:
                pieces.append(_new(Piece, (piece.kind, piece.text[low:high], *piece[2:])))
            offset += length
        return _new(Text, (tuple(pieces), self.is_path))

    def mapped(self, change: Callable[[str], str]) -> Text:
        """Changes the literal pieces; a variable's value changed so is no longer that value."""
        return Text.join(
            Text((piece._replace(text=change(piece.text)),))
            if piece.kind == "literal"
            else Text.unknown(piece.via)
            for piece in self.pieces
        )

    def tagged(self, via: Provenance) -> Text:
        pieces = [
            _new(Piece, (kind, text, origin, union(own, via) if own else via))
            for kind, text, origin, own in self.pieces or (Piece("literal", ""),)
        ]
        return _new(Text, (tuple(pieces), self.is_path))
