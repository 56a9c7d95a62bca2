"""What a program needs from its machine, and what the operator says about that machine."""

from collections.abc import Mapping
from typing import NamedTuple

from portlint.contract import Contract
from portlint.project import ProjectFolder


class Variable(NamedTuple):
    name: str
    """May hold `*`."""
    required: bool
    secret: bool
    defaults: tuple[str, ...]
    """Masked where they hold a credential; `*` if unknown; none for a secret."""
    reason: str | None
    places: tuple[str, ...]


class Host(NamedTuple):
    name: str
    reason: str | None
    places: tuple[str, ...]


class Write(NamedTuple):
    path: str
    """As a contract spells it, with no trailing slash."""
    is_folder: bool
    has_database: bool
    reason: str | None
    places: tuple[str, ...]


class Unknown(NamedTuple):
    """Uses whose value the code does not settle."""

    kind: str
    variable: str | None
    """The variable that holds the destination, if one does."""
    places: tuple[str, ...]


class Needs(NamedTuple):
    """The contract's entries, and whatever the code uses without one."""

    project: ProjectFolder
    contract: Contract
    variables: tuple[Variable, ...]
    hosts: tuple[Host, ...]
    writes: tuple[Write, ...]
    unknowns: tuple[Unknown, ...]
    additions: tuple[tuple[str, str], ...]
    """The kind and value of each use that passes the check with no entry."""
    unread: tuple[str, ...]
    """Source that could not be analysed."""
    listens: bool
    """Whether there is a sign of a listening socket."""
    families: tuple[str, ...]
    """Patterns of the variables that libraries may look at."""

    def unknown(self, kind: str) -> list[Unknown]:
        return [each for each in self.unknowns if each.kind == kind]


class Deployment(NamedTuple):
    name: str
    image: str
    workdir: str | None
    """Where the project's folder is at run time."""
    values: Mapping[str, str]
    """What variables will hold, for the paths and hosts that come from them."""
    allow_unknown: bool
