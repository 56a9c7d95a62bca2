"""String methods on partly known text, for the languages' own. `name` is that of `str`'s."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import Atom, Collection, Values, fixed, provenance_of, tagged
from portlint.analysis.values.text import HOLE, NAME, Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def trimmed(text: Text, name: str, *constants: object) -> Values:
    """A trimmed value of a variable still counts as that variable's value."""
    skeleton = text.skeleton
    kept = getattr(skeleton, name)(*constants)
    from_the_right = name in ("rstrip", "removesuffix")
    start = 0 if from_the_right else len(skeleton) - len(kept)
    if name == "strip":
        start = len(skeleton) - len(skeleton.lstrip(*constants))  # type: ignore[arg-type]
    return (text.cut(start, start + len(kept)).tagged(() if kept else text.via),)


def replaced(text: Text, name: str, old: str, new: str, count: int = -1) -> Values | None:
    if not old or not isinstance(new, str):
        return None
    parts: list[Text | str] = []
    done = 0
    for number, match in enumerate(re.finditer(re.escape(old), text.skeleton)):
        if number == count:
            break
        origin = next((p.origin for p in text.cut(match.start(), match.end()).pieces), None)
        parts += [text.cut(done, match.start()), Text.of(new, origin, text.via)]
        done = match.end()
    result = Text.join([*parts, text.cut(done)])
    # A variable's URL still names the same host if only its scheme is replaced.
    return (result if "://" in old or text.literal else result.mapped(str),)


def split(text: Text, name: str, *constants: object) -> Values | None:
    skeleton, parts, done = text.skeleton, [], 0
    for part in getattr(skeleton, name)(*constants):
        start = skeleton.find(part, done)
        done = start + len(part)
        parts.append(text.cut(start, done).tagged(text.via if len(part) == 0 else ()))
    if len(parts) > Limits.options // 8:
        return None
    if HOLE in skeleton:  # A hole may hold separators, so the parts after it are unknown.
        known = next((i for i, part in enumerate(parts) if HOLE in part.skeleton), 0)
        items = tuple(fixed(part.mapped(str)) for part in parts)
        return (Collection(items, exact=False, placed=0 if name[0] == "r" else known),)
    return (Collection(tuple(map(fixed, parts))),)


def joined(evaluator: Evaluator, separator: Text, items: Atom) -> Values:
    if not (isinstance(items, Collection) and items.exact):
        members = containers.elements(evaluator, (items,))
        is_name = all(type(a) is Text and a.pieces and a.pieces[0].text == NAME for a in members)
        return (Text.unknown(provenance_of(members), NAME if is_name else ""),)
    parts = [part for item in items.items for part in ((separator,), tagged(item(), items.via))]
    return evaluator.concatenate(parts[1:])


def sliced(text: Text, bounds: slice) -> Text:
    skeleton = text.skeleton
    start, stop, step = bounds.indices(len(skeleton))
    if step == 1 and HOLE not in skeleton:
        return text.cut(start, stop)
    from_the_left = bounds.stop is None and (bounds.start or 0) >= 0
    if step == 1 and from_the_left and HOLE not in skeleton[:start]:
        return text.cut(start)
    return Text.unknown(text.via, NAME if text.pieces and text.pieces[0].text == NAME else "")
