"""What a script or a server's configuration does, in the order in which it does it.

In the text of each, a variable of the environment is `${NAME}`, and any other unknown part `*`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from portlint.deployment.document import Document
from portlint.model.deployment import Command
from portlint.model.records import Site


class Read(NamedTuple):
    name: str
    """`*` for `${!name}`."""
    site: Site
    required: bool = False
    has_default: bool = False


class Export(NamedTuple):
    name: str
    """`*` for `export $(…)`."""
    site: Site
    value: str


class Redirect(NamedTuple):
    path: str
    site: Site


class Enter(NamedTuple):
    """A shell starts, which may change its folder without moving its parent."""

    folder: str = "."


class Leave(NamedTuple):
    pass


class Job(NamedTuple):
    """A script that a scheduler runs in a shell of its own, with the variables that it sets."""

    script: Document
    values: Mapping[str, str]


Event = Read | Export | Redirect | Command | Enter | Leave | Job
