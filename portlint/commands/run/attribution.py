"""Joins a run's two records: the observer knows what happened, and the probe which line did it.

Where the observer had a gap, the probe's records also stand by themselves.
"""

import ipaddress
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from portlint.commands.run.observation import Observation, Origin
from portlint.commands.run.observer.records import Contact, Process, Write
from portlint.commands.run.probe.places import THIS_MACHINE
from portlint.commands.run.probe.stack import within
from portlint.commands.run.writable import JOURNAL, without_stand_in

_KERNELS_OWN = re.compile(r"/dev/shm/|/proc/(?:self|thread-self|\d+)/")


class Written(NamedTuple):
    """See the observer's `Write`. The shape may also be `database`."""

    origin: Origin
    path: str
    shape: str
    relative_to: str
    below: tuple[tuple[str, str], ...]


class Reached(NamedTuple):
    """See the observer's `Contact`."""

    origin: Origin
    names: tuple[str, ...]
    port: int
    sources: tuple[str, ...]
    is_look_up: bool
    is_refused: bool = False
    is_name_lost: bool = False


class Attribution:
    def __init__(self, observation: Observation) -> None:
        self._observation = observation
        self._pythons = observation.values("started")
        self._spawners = {pid: origin for origin, (pid,) in observation.effects("spawned")}
        self._own_ports = {each.port for each in observation.contacts if each.is_own}
        self.called_itself: set[int] = set()
        """The ports of the command's own servers that it called. `contacts` fills it."""

    def process_ids(self) -> set[int]:
        seen = (pid for each in self._observation.writes for pid in each.process.lineage)
        return {*seen, *self._pythons}

    def needing_folders(self) -> set[str]:
        """The files that cannot be made writable alone."""
        observed = map(_of_database, self._observation.writes)
        return {each.path for each in observed if each.shape == "name"}

    def journalled(self) -> set[str]:
        """The databases beside which a journal was to be written."""
        observed = map(_of_database, self._observation.writes)
        return {each.path for each in observed if each.shape == "database"}

    def writes(self, project: str) -> Iterator[Written]:
        observation = self._observation
        observed = [_of_database(each) for each in observation.writes]
        happened = {os.path.realpath(each.path) for each in observed}
        explained = {os.path.realpath(path) for path in observation.values("implied")}
        for origin, details in observation.effects("writes"):
            written = Written(origin, *details)
            explained.add(real := os.path.realpath(written.path))
            if real in happened or observation.gaps or written.shape == "database":
                yield written
        databases = self.journalled()
        parents = {str(parent) for each in observed for parent in PurePosixPath(each.path).parents}
        for each in observed:
            # `mkdir -p` tries every folder on the way, from the root down.
            is_on_the_way = each.shape in ("folder", "existing") and each.path in parents
            is_machines = each.shape == "existing" and not within(each.path, project)
            # `rm -f` and its like succeed on a read-only root if there is nothing to remove.
            if (
                is_on_the_way
                or is_machines
                or each.shape == "missing"
                or _KERNELS_OWN.match(each.path)
            ):
                continue
            if os.path.realpath(each.path) not in explained:
                shape = "database" if each.path in databases else each.shape
                yield Written(self._origin(each.process), *each._replace(shape=shape)[1:])

    def contacts(self) -> Iterator[Reached]:
        observation = self._observation
        probed: defaultdict[str, list[Reached]] = defaultdict(list)
        for origin, (host, *details) in observation.effects("hosts"):
            probed[host.rstrip(".")].append(Reached(origin, (host,), *details))
        connected = {each.names for each in observation.contacts if each.address}
        joined: set[Reached] = set()
        for contact in observation.contacts:
            if not contact.address and contact.names in connected:
                continue
            matching = [each for host in (*contact.names, contact.address) for each in probed[host]]
            matching = [each for each in matching if _is_same(each, contact)]
            joined.update(matching)
            yield from self._reached(contact, matching)
        alone = [each for found in probed.values() for each in found if each not in joined]
        # With no observer, an address is taken for the answer to a look-up with the same port.
        ports = {each.port for each in alone if each.is_look_up and not _is_address(each.names[0])}
        for each in alone:
            is_resolved = _is_address(each.names[0]) and not {0, each.port}.isdisjoint(ports)
            if each.is_look_up or not is_resolved:
                yield each

    def _reached(self, contact: Contact, matching: list[Reached]) -> Iterator[Reached]:
        # A resolver's own thread has none of the project's files on its stack.
        origins = {each.origin for each in matching if each.origin.file}
        origins = origins or {each.origin for each in matching}
        # A script that starts a server and then calls it assumes nothing about its machine.
        if (
            not origins
            and contact.port in self._own_ports
            and THIS_MACHINE.issuperset(contact.names)
        ):
            self.called_itself.add(contact.port)
            return
        sources = dict.fromkeys((*contact.sources, *(s for m in matching for s in m.sources)))
        for origin in origins or [self._origin(contact.process)]:
            facts = not contact.address, contact.is_refused, contact.is_name_lost
            yield Reached(origin, contact.names, contact.port, tuple(sources), *facts)

    def _origin(self, process: Process) -> Origin:
        """The line that started the program, unless it is a Python with lines of its own."""
        spawners = () if process.lineage[0] in self._pythons else process.lineage
        origin = next(filter(None, map(self._spawners.get, spawners)), None)
        file, span = origin[:2] if origin else ("", (0, 0, 0, 0))
        return Origin(file, span, process.program, generated=False, is_program=True)


def _is_same(probed: Reached, contact: Contact) -> bool:
    is_named = probed.names[0].rstrip(".") in contact.names
    is_same_port = probed.port == contact.port or 0 in (probed.port, contact.port)
    # The look-up of an address says that the code spelled it so, and not as the contact's name.
    return is_same_port and (is_named or not probed.is_look_up)


def _of_database(write: Write) -> Write:
    """A write to SQLite's journal is one to its database."""
    path = without_stand_in(write.path)
    if not (JOURNAL.search(path) and os.path.isfile(database := JOURNAL.sub("", path))):
        return write._replace(path=path)
    below = tuple((name, JOURNAL.sub("", rest)) for name, rest in write.below)
    return write._replace(path=database, shape="database", below=below)


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
