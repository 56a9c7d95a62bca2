"""A running shell's variables, and what its words expand to."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product
from posixpath import dirname

from portlint.deployment.syntax.shell import (
    Array,
    Braces,
    Nested,
    Parameter,
    Part,
    Simple,
    Substitution,
    Word,
)
from portlint.deployment.syntax.words import LONGEST, substitute

Values = tuple[str, ...]
"""What something may be, depending on the branches that ran."""
UNKNOWN: Values = ("*",)
SEPARATOR = "\0"
"""Stands between the items of a list, such as `"$@"`."""

_MOST_VALUES = 32
_SHELLS_OWN = re.compile(
    r"BASH\w*|E?UID|PPID|S?RANDOM|SECONDS|LINENO|FUNCNAME|PIPESTATUS|IFS|OPT(?:ARG|IND)|REPLY"
    r"|OLDPWD|OSTYPE|HOSTTYPE|HOSTNAME|SHLVL|GROUPS|PS\d|EPOCH\w+|[\d_]+|\W?"
)
_OWN_FOLDER = re.compile(
    r"""\$\( *(?:cd [-P ]*"?\$\( *)?dirname [- ]*"?(?:\$\((?:realpath|readlink -f) "?)?"""
    r"""\$\{?(?:0|BASH_SOURCE)[^/)]*\)(?:"?\))?(?P<below>[/.\w]*)"""
    r"""(?:"?[^;)]*(?:&&|;) *pwd[-P ]*\))?"""
)
_BLANKS = re.compile(r"\s+(?![^{]*\})")


class Variables:
    def __init__(self, folder: str) -> None:
        self.values: dict[str, Values] = {}
        """The shell's own. Any other comes from the environment."""
        self._folder = folder
        """The script's."""

    def is_own(self, name: str) -> bool:
        return name in self.values or _SHELLS_OWN.fullmatch(name) is not None

    def set_arguments(self, arguments: Sequence[str] | None) -> None:
        """None if they are not known."""
        self.values = {name: v for name, v in self.values.items() if not is_argument(name)}
        if arguments is not None:
            self.values["@"] = (SEPARATOR.join(arguments),)
            self.values |= {str(n): (each,) for n, each in enumerate(arguments, 1)}

    def text(self, parts: Sequence[Part]) -> Values:
        """With the shell's own variables filled in. The environment's stay `${NAME:-default}`."""
        combinations = islice(product(*map(self._part, parts)), _MOST_VALUES + 1)
        return bounded(map("".join, combinations))

    def fields(self, word: Word) -> list[list[str]]:
        """The arguments that a word becomes, for each value that it may have."""
        values = self.text(word.parts)
        if isinstance(word.parts[0], str) and re.fullmatch(r"\*\.[\w.]+", values[0]):
            return [[f"./{values[0]}"]]  # A glob, and no unknown text.
        if any(isinstance(each, Braces) for each in word.parts):
            values = (SEPARATOR.join(values),)
        elif any(isinstance(each, Parameter) for each in word.parts):  # It is not in quotes.
            return [list(filter(None, _BLANKS.sub(SEPARATOR, v).split(SEPARATOR))) for v in values]
        return [each.split(SEPARATOR) for each in values]

    def _part(self, part: Part) -> Values:
        match part:
            case str():
                return (part,)
            case Nested(parts, is_string=True):
                return self.text(parts)
            case Braces(choices):
                return tuple(choices)
            case Array(items):
                fields = (each for item in items for value in self.fields(item) for each in value)
                return (SEPARATOR.join(fields),)
            case Parameter():
                return self._parameter(part)
            case Substitution():
                return self._output(part)
        return UNKNOWN

    def _parameter(self, parameter: Parameter) -> Values:
        name, _, operator, operand = parameter
        own = self.values.get(name, UNKNOWN) if self.is_own(name) else None
        if operator.endswith(("-", "=")):
            defaults = self.text(operand)
            if own is None:
                return tuple(f"${{{name}:-{each}}}" for each in defaults)
            return (*filter(None, own), *(defaults if {"", "*"} & {*own} else ()))
        if operator.endswith("+"):
            return (*self.text(operand), "")
        rest = "" if operator.endswith(("?", "]")) else operator + self.text(operand)[0]
        if rest in ("", "%/"):  # Cutting a last slash names the same folder.
            return own or (f"${{{name}}}",)
        if name in ("0", "BASH_SOURCE") and rest.endswith("%/*"):
            return (self._folder,)
        return UNKNOWN if operator else tuple(_edited(each, rest) for each in own or UNKNOWN)

    def _output(self, substitution: Substitution) -> Values:
        """Of the few commands that print a path."""
        if own := _OWN_FOLDER.fullmatch(substitution.text):
            return (self._folder + own["below"],)
        match substitution.body:
            case [Simple([_, *_] as words)]:
                name, *arguments = (self.text(each.parts) for each in words)
                paths = [each for each in arguments if not each[0].startswith("-")]
                if name == ("pwd",):
                    return (".",)
                if name == ("mktemp",):
                    return (_temporary_path([each[0] for each in arguments]),)
                if name == ("dirname",) and paths:
                    return tuple(dirname(p) or "*" if p[-1:] != "}" else "*" for p in paths[0])
                if name in (("realpath",), ("readlink",)) and paths:
                    return paths[0]
        return UNKNOWN


def is_argument(name: str) -> bool:
    return name == "@" or name.isdigit()


def bounded(values: Iterable[str]) -> Values:
    distinct = list(dict.fromkeys(each if len(each) <= LONGEST else "*" for each in values))
    return (*distinct[:_MOST_VALUES], *(UNKNOWN if distinct[_MOST_VALUES:] else ()))


def _edited(value: str, operation: str) -> str:
    """As by `${value%.txt}`."""
    is_known = not re.search(r"[*$]", value)
    return substitute(f"${{value{operation}}}", {"value": value}) if is_known else "*"


def _temporary_path(arguments: Sequence[str]) -> str:
    """What `mktemp` makes."""
    operands = [each for each in arguments if not each.startswith("-")]
    if operands and "XXX" not in operands[0]:  # `-p FOLDER`
        return f"{operands[0]}/*"
    if operands and {"-t", "-dt", "--tmpdir"}.isdisjoint(arguments):
        return re.sub("XXX+", "*", operands[0])
    return "<tmp>/*"
