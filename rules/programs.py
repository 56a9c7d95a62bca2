"""The programs that the code runs."""

import re
from collections.abc import Iterator
from posixpath import basename

from portlint.api import HOLE, Contract, Finding, Found, Problem, Undecided, Value, rule

_NAME = re.compile(r"(?:(?:/usr)?(?:/local)?/s?bin/)?[A-Za-z\d][\w.+-]*")
"""One on `PATH`, or in a folder that usually is."""
_NEXT_COMMAND = re.compile(r"&&|(?<!\|)\|(?!\|)")
_BUILT_IN = ("cd", "echo", "export", "set", "source", "exit", "command", "type")
_LOOKS_FOR = re.compile(r"\s*(?:which|command -v|type)\s+([\w.+-]+)")


@rule("program.run", severity="off")
def program(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The code runs another program.

    It needs no entry. `deploy.program` holds these against the image, and `diff` names each new
    one. Turn this on to have `scan` list them all.
    """
    yield Problem(f"runs `{finding.value}`", "make sure that it is installed where this runs")


def programs_in(command: Value, *, is_sought: bool = False) -> Iterator[Found | Undecided]:
    """`command` is a list of words, or a line for a shell."""
    for option in command.options():
        first = option.first() if option.is_sequence else option
        for text in first.texts() if first else ():
            line = re.sub(r"'[^']*'|\"[^\"]*\"", HOLE, text.skeleton)
            if sought := _LOOKS_FOR.match(line):
                yield named(sought[1], is_sought=True)
            for part in _NEXT_COMMAND.split(line):
                word = next((each for each in part.split() if "=" not in each), "")
                if _NAME.fullmatch(word) and word not in _BUILT_IN:
                    yield named(basename(word), is_sought=is_sought)._replace(because=[text])
            if text.skeleton.startswith(HOLE):
                yield Undecided([text.cut(0, 1)], reach=3)
        if first and first.literals() == ["which"] and (second := option.get(1)):
            yield from programs_in(second, is_sought=True)


def named(name: str, *, is_sought: bool = False) -> Found:
    """A program that is first looked for is optional. That finding itself is not reported."""
    return Found("seeks" if is_sought else "programs", "program.run", name, reach=3)
