"""What a settings library is told about a variable: its type, its choices and its description."""

import re
from typing import NamedTuple

from portlint.api import Call, Found, Trait, Value, ValueType

_TYPES: dict[ValueType, re.Pattern[str]] = {
    "bool": re.compile(r"(?:strict)?bool(?:ean)?|stringbool|strtobool"),
    "int": re.compile(r"(?:strict|(?:non)?(?:positive|negative)|con)?int(?:eger|range)?|port"),
    "float": re.compile(r"(?:strict|(?:non)?(?:positive|negative)|con)?float(?:range)?|decimal"),
    "list": re.compile(r"list|tuple|(?:frozen)?set|sequence|array|csv|commaseparatedstrings"),
    "json": re.compile(r"json|mapping"),
    "url": re.compile(r"\w*(?:url|uri|dsn)|db|cache"),
    "path": re.compile(r"(?:file|directory|new|posix)?path|file"),
    "text": re.compile(r"(?:secret|email|strict|con)?str(?:ing)?|secret|bytes|uuid\d?|email|host"),
}
_RAISES: tuple[Trait, ...] = ("not-empty", "parsed")


class Declared(NamedTuple):
    type: ValueType | None = None
    choices: tuple[str, ...] = ()
    description: str | None = None
    traits: tuple[Trait, ...] = ()

    def strict(self, *, takes_empty: bool = False) -> "Declared":
        """For a library that raises an error for a text that is not of the type."""
        is_checked = self.choices or self.type in ("int", "float", "bool", "json")
        return self._replace(traits=_RAISES[takes_empty:] if is_checked else ())

    def onto(self, found: Found) -> Found:
        return found._replace(**self._asdict())


def type_named(name: str) -> ValueType | None:
    """By the last part of a type's or a method's name: `pydantic.PositiveInt`, `env.bool`."""
    word = name.removesuffix("()").rpartition(".")[2].lower().replace("_", "")
    return next((kind for kind, pattern in _TYPES.items() if pattern.fullmatch(word)), None)


def of_type(declared: Value | None, *members: Value) -> Declared:
    """For an annotation or a `cast=`. `members` are those of a `Literal[…]`."""
    options = [each for each in declared.options() if not each.is_none] if declared else []
    names = [name for each in options for name in each.names()]
    if len(options) == 1 and any(name.endswith(".Literal") for name in names):
        return of_choices([constant for each in members for constant in each.constants()])
    for cls in options[0].classes() if len(options) == 1 else ():
        if any(name.startswith("enum.") for name in cls.outside_ancestors()):
            values = [field.value for field in cls.fields() if field.value]
            is_known = all(each.is_known for each in values)
            return of_choices([c for each in values for c in each.constants()] if is_known else [])
    for call in options[0].calls() if len(options) == 1 else ():
        if call.name.endswith((".Choice", ".Choices")) and (given := call.argument(0)):
            return of_choices(given.elements().constants() if given.elements().is_known else [])
    types = set(map(type_named, names)) if len(names) == len(options) else set()
    return Declared(types.pop() if len(types) == 1 else None)


def of_choices(constants: list[object]) -> Declared:
    kinds = {type(each) for each in constants if each is not None}
    texts = tuple(dict.fromkeys(str(each) for each in constants if each is not None))
    return Declared("int" if kinds == {int} else "text", () if bool in kinds else texts)


def of_properties(table: Value, kind: str, choices: str, description: str) -> Declared:
    """For an object that describes a variable under these keys, as a JSON schema does."""
    named, listed = table.get(kind), table.get(choices)
    words = [*named.literals(), *named.names()] if named else []
    declared = Declared(type_named(words[0]) if len(words) == 1 else None)
    if listed and listed.is_sequence and listed.elements().is_known:
        declared = of_choices(listed.elements().constants())
    return declared.strict(takes_empty=True)._replace(description=text_of(table.get(description)))


def text_of(value: Value | None) -> str | None:
    """A description, on one line."""
    literals = value.literals() if value else []
    return " ".join(literals[0].split()) or None if len(literals) == 1 else None


def cast_by(call: Call, position: int | None) -> Declared:
    """`config("PORT", cast=int)`. A cast that is not known leaves the type untold, and not text."""
    cast = call.argument(position, "cast", surely=True)
    if cast is None or cast.is_none:
        return Declared()
    declared = of_type(cast)
    return declared.strict(takes_empty=declared.type == "bool") if declared.type else UNTOLD


UNTOLD = Declared(traits=("parsed",))
"""A library converts the text, into something that has no name here."""
