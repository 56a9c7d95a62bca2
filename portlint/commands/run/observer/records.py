"""What the observer tells portlint."""

from typing import NamedTuple


class Process(NamedTuple):
    program: str
    lineage: tuple[int, ...]
    """Its own process id, then its parent's, and so on up to the command's."""


class Started(NamedTuple):
    program: str


class Write(NamedTuple):
    process: Process
    path: str
    shape: str
    """`file`, `folder` or `attributes`. `name` for a file that is renamed, removed, linked or
    bound, which needs a writable folder. `existing` for a folder that is made again, and `missing`
    for a path that is removed though it is not there."""
    relative_to: str
    """The working directory, if the program gave the path from there."""
    below: tuple[tuple[str, str], ...]
    """Each variable that names the path or a folder above it, with the rest of the path."""


class Contact(NamedTuple):
    """A connection, a datagram, or the look-up of a name."""

    process: Process
    names: tuple[str, ...]
    """What the program may have called its peer, the likeliest first. Failing that, the address."""
    address: str
    """Empty for a look-up."""
    port: int
    sources: tuple[str, ...]
    """The variables that point to it."""
    is_own: bool = False
    """One of the command's own processes listens there."""
    is_name_lost: bool = False
    """The address may be the answer to a look-up that could not be read."""
    is_refused: bool = False
    """As the observer sends it, this says only that it could be."""


class Gap(NamedTuple):
    """Something was not observed, for this reason."""

    reason: str
    is_total: bool = False
    """This machine cannot observe system calls at all."""


Record = Started | Write | Contact | Gap
