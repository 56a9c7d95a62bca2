"""What a program needs from its machine."""

from collections.abc import Mapping
from typing import NamedTuple

from portlint.contract import Contract
from portlint.model.deployment import Deployment
from portlint.model.records import Condition, ValueType
from portlint.project import ProjectFolder

Fallbacks = tuple[frozenset[str], ...]
"""For each use of an entry, the variables that take its place when they are set."""


class Variable(NamedTuple):
    name: str
    """May hold `*`."""
    required: bool
    secret: bool
    defaults: tuple[str, ...]
    """Masked where they hold a credential; `*` if unknown; none for a secret."""
    reason: str | None
    places: tuple[str, ...]
    type: ValueType | None = None
    choices: tuple[str, ...] = ()
    description: str | None = None
    required_if: tuple[str, ...] = ()


class Host(NamedTuple):
    name: str
    reason: str | None
    places: tuple[str, ...]
    fallbacks: Fallbacks = ()
    is_confirmed: bool = True
    """It has an entry, and the code uses it or a person vouches for it with a mark or a reason."""
    ports: frozenset[int] = frozenset([0])
    """0 stands for any."""


class Write(NamedTuple):
    path: str
    """As a contract spells it, with no trailing slash."""
    is_folder: bool
    has_database: bool
    reason: str | None = None
    places: tuple[str, ...] = ()
    fallbacks: Fallbacks = ()
    persistent: bool | None = None
    is_from_workdir: bool = False
    """`./` is surely the working directory. In code it may also be the project's folder."""
    parts: tuple["Write", ...] = ()
    """What the code is known to write below it."""
    named_by: str | None = None
    """For a database that comes from no entry, the variable whose URL names it."""
    renamed_at: tuple[str, ...] = ()
    """The places that rename a file from it or to it."""
    moved_at: tuple[str, ...] = ()
    """Those of them that also name the other path. A rotated log stays in its folder."""
    is_prefilled: bool = False
    """The image's build is known to fill it."""
    conditions: tuple[tuple[Condition, ...], ...] = ()
    """For each use, the tests of variables that lead to it."""


class Unknown(NamedTuple):
    """Uses whose value the code does not settle."""

    kind: str
    variable: str | None
    """The variable that holds the destination, if one does."""
    places: tuple[str, ...]


class Needs(NamedTuple):
    """The deployed service's entries, and whatever its code uses without one."""

    project: ProjectFolder
    contract: Contract
    deployment: Deployment
    variables: tuple[Variable, ...]
    hosts: tuple[Host, ...]
    writes: tuple[Write, ...]
    unknowns: tuple[Unknown, ...]
    additions: tuple[tuple[str, str], ...]
    """The kind and value of each use that passes the check with no entry."""
    for_development: tuple[tuple[str, str], ...]
    """The kind and value of each entry that was left out for its `dev` mark."""
    unread: tuple[str, ...]
    """Source that could not be analysed."""
    listens: bool
    """Whether there is a sign of a listening socket."""
    families: tuple[str, ...]
    """Patterns of the variables that libraries may look at."""
    packages: tuple[str, ...] = ()
    """Those whose needs are not known."""
    doubtful_hosts: tuple[str, ...] = ()
    """The entries that the code is not seen to connect to."""

    def unknown(self, kind: str) -> list[Unknown]:
        return [each for each in self.unknowns if each.kind == kind]

    def reads(self, name: str) -> bool:
        return self.contract.allows_variable(name) or ("env", name) in self.additions


def is_replaced(need: Host | Write, values: Mapping[str, str]) -> bool:
    """Whether it is only ever the fallback of a variable that has a value."""
    return bool(need.fallbacks) and all(any(map(values.get, names)) for names in need.fallbacks)


def ruled_out_by(write: Write, environment: Mapping[str, str | None]) -> list[str]:
    """The variables whose values keep the code from every use of it, if they do."""
    names = [
        {
            c.variable
            for c in use
            if c.variable in environment
            if c.rules_out(environment[c.variable])
        }
        for use in write.conditions
    ]
    return sorted(set().union(*names)) if all(names) else []
