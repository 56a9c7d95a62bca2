"""How a node holds the value that is being followed, and what built-in calls do to that.

    rows = [{"url": URL}]       # `rows` holds URL at the path (any element, key "url")
    first = next(iter(rows))    # `iter` keeps the path, and `next` takes its first step off

An empty path means that the node is the value itself.
"""

from enum import Enum, auto
from typing import Literal, NamedTuple


class Key(NamedTuple):
    """One step from a holder towards the value."""

    kind: Literal["key", "element", "field", "result"]
    """A mapping's value, a list's element, an object's attribute, or what a function returns."""
    name: str = ""
    """The key, the position or the attribute. Empty if it may be any."""

    def matches(self, name: str) -> bool:
        """Whether looking up this name, or an unknown one if it is empty, may take this step."""
        is_unknown = not name.isdecimal() if self.kind == "element" else not name
        return is_unknown or self.name in ("", name)


Path = tuple[Key, ...]
ELEMENT = Key("element")
RESULT = Key("result")


class Passing(Enum):
    """What a built-in function gives back of an argument, or a method of its receiver.

    None of them changes what it is given, or keeps it.
    """

    NOTHING = auto()
    ITSELF = auto()
    COPY = auto()
    """A new container with the same members."""
    ELEMENTS = auto()
    """A list of what iterating over it gives."""
    VALUES = auto()
    """A list of a mapping's values, or of a list's elements."""
    PAIRS = auto()
    """The same, each as the second of a pair."""
    ZIPPED = auto()
    """Its elements, each somewhere in a tuple."""
    MAPPING = auto()
    """A mapping with its entries, or made of its pairs."""
    MEMBER = auto()
    """One of its members. For a method, the first argument may say which."""
    SUPPLIED = auto()
    """The value itself, or what it returns: a field's default."""
    MAPPED = auto()
    """Whatever other code makes of its members, which may keep or change them."""
    OF_PAIR = auto()
    """A value of one of its pairs, as a JavaScript `Map` gives."""


def passed(path: Path, passing: Passing, key: str = "") -> Path | None:
    """Where the call's result holds the value; None if it does not."""
    if passing is Passing.ITSELF:
        return path
    if passing is Passing.SUPPLIED:
        return path[1:] if path[:1] == (RESULT,) else path
    if not path or passing is Passing.NOTHING:
        return None
    first, rest = path[0], path[1:]
    match passing:
        case Passing.MEMBER:
            return rest if first.kind == "element" or first.matches(key) else None
        case Passing.OF_PAIR:
            return rest[1:] if rest else None
        case Passing.ELEMENTS:
            return (ELEMENT, *rest) if first.kind == "element" else None
        case Passing.ZIPPED:
            return (ELEMENT, ELEMENT, *rest) if first.kind == "element" else None
        case Passing.VALUES:
            return (ELEMENT, *rest)
        case Passing.PAIRS:
            return (ELEMENT, Key("element", "1"), *rest)
        case Passing.MAPPING if first.kind == "element":
            return (Key("key"), *rest[1:])
        case Passing.MAPPING:
            return (Key("key", first.name), *rest)
    return (ELEMENT if first.kind == "element" else first, *rest)
