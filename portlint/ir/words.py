"""Builds *words*: the index keys by which an outline and a graph say what a unit mentions.

A plain name is its own word, and any other kind has a prefix: `a.b` mentions `a` and `.b`. Words
only choose where evaluation starts, so an outline may list too many, but never too few.
"""


def attribute(name: str) -> str:
    """`anything.name`"""
    return "." + name


def own_attribute(name: str) -> str:
    """`self.name`, `cls.name`, `super().name`"""
    return "&" + name


def member(holder: str, name: str) -> str:
    """`holder.name`, in a chain of attributes that starts at a global or an import."""
    return f"@{holder}.{name}"


def call(method: str, given: int | str | None) -> str:
    """`anything.method(…)`, with that many positional arguments or that keyword. None is any."""
    return f"({method} {given}"


def also_foreign(name: str) -> str:
    """`self.name`, in a unit that also has `other.name`."""
    return "=" + name


def only_looked_into(word: str) -> str:
    """The unit uses this name or attribute only to read a member of it: `a.b`, `a[b]`.

    This word lets the analysis skip a unit. So, unlike the others, it is safe to leave out and
    unsafe to list wrongly.
    """
    return "?" + word


def stored(word: str) -> str:
    """An attribute is assigned, on something other than a method's own receiver."""
    return ">" + word


def key(name: str) -> str:
    """`{"name": …}`, `call(name=…)`, `table["name"] = …`"""
    return "[" + name


def looked_up(name: str) -> str:
    """`table["name"]`, `table.get("name")`, `table.pop("name")`"""
    return "]" + name[:LONGEST_KEY]


def base(name: str) -> str:
    """A class that extends something called `name`."""
    return "^" + name


def imported(dotted: str) -> str:
    """A name that is reached through an import, or a module that a function imports."""
    return "<" + dotted


def text(needle: str) -> str:
    """A string that holds `needle`."""
    return '"' + needle


LONGEST_KEY = 64

CALLS_COMPUTED_MEMBER = "!"
"""The unit may call a member that it chooses by a computed name: `getattr(self, name)()`."""
