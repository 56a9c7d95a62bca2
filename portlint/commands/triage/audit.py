"""Reads an audit: the output of `portlint check --format json`."""

from typing import NamedTuple

from portlint.commands.gate.documents import BadJson, member, parse_object
from portlint.commands.gate.files import read_text
from portlint.model.errors import PortlintError

AMBIGUOUS_RULES = ("env.dynamic", "fs.dynamic", "net.dynamic")
"""The rules that fire because analysis could not work a value out."""

_WHAT = "the output of `portlint check --format json`"


class Item(NamedTuple):
    """One diagnostic. Paths are relative to the folder that `check` ran in."""

    file: str
    line: int
    column: int
    rule: str
    kind: str
    why: str
    help: str
    project: str

    @property
    def label(self) -> str:
        """What tells it from any other diagnostic."""
        return f"{self.file}:{self.line}:{self.column}: {self.rule}: {self.why}"


class Audit(NamedTuple):
    status: int
    items: tuple[Item, ...]

    @property
    def ambiguous(self) -> list[Item]:
        return [item for item in self.items if item.rule in AMBIGUOUS_RULES]


def read_audit(path: str) -> Audit:
    try:
        document = parse_object(read_text(path))
        if (version := member(document, "version", int)) != 1:
            raise BadJson(f"its version is {version}, and this portlint reads version 1")
        if isinstance(document.get("findings"), list):
            raise BadJson("it comes from `scan`")
        items = {
            Item(*(member(each, key, kind) for key, kind in Item.__annotations__.items()))
            for severity in ("errors", "warnings", "notes")
            for each in member(document, severity, list)
        }
        return Audit(member(document, "status", int), tuple(sorted(items)))
    except BadJson as error:
        raise PortlintError(f"{path} is not {_WHAT}: {error}") from None
