"""Remembers the name that each address was resolved from."""

import ipaddress
from collections.abc import Iterable, Iterator
from contextlib import suppress

from portlint.commands.run.observer.records import Process


class Names:
    def __init__(self) -> None:
        self._resolved: dict[tuple[int | None, str], tuple[str, ...]] = {}
        """By the process that asked, or None for any, and the address."""
        self._listed: dict[str, tuple[str, ...]] = {}
        for address, *names in _rows("/etc/hosts"):
            self._listed[address] = (*self._listed.get(address, ()), *names)
        searched = (row[1:] for row in _rows("/etc/resolv.conf") if row[0] in ("search", "domain"))
        self._domains = sorted((f".{each}" for row in searched for each in row), key=len)

    def learn(self, process: Process, names: tuple[str, ...], addresses: Iterable[str]) -> None:
        for address in addresses:
            self._resolved[process.lineage[0], address] = names
            if not ipaddress.ip_address(address).is_loopback:
                self._resolved[None, address] = names  # a helper may look names up for the others

    def of(self, process: Process, address: str) -> tuple[str, ...]:
        """The latest look-up, or else the hosts file, which some resolvers read by themselves."""
        for asker in (*process.lineage, None):
            if names := self._resolved.get((asker, address)):
                return names
        listed = self._listed.get(address, ())
        return () if "localhost" in listed else listed

    def before_search(self, asked: str) -> tuple[str, ...]:
        """A resolver may have added one of this machine's search domains to the name."""
        shorter = (asked.removesuffix(each) for each in reversed(self._domains))
        return (*(each for each in shorter if each != asked), asked)


def _rows(file: str) -> Iterator[list[str]]:
    with suppress(OSError), open(file, errors="replace") as lines:
        yield from filter(None, (line.partition("#")[0].lower().split() for line in lines))
