"""Decides which peers a running command may reach."""

from contextlib import suppress
from pathlib import Path

from portlint.commands.confine.env_files import read_env_file
from portlint.commands.run.observer.records import Contact
from portlint.commands.run.probe.places import variables_pointing_to
from portlint.contract import GRAMMARS, Contract
from portlint.judge import Verdict
from portlint.model.errors import PortlintError

_HOSTS = GRAMMARS["hosts"]


class Peers:
    def __init__(self, contract: Contract, static: Verdict, folder: Path) -> None:
        self._contract = contract
        allowed = [each for each in static.silenced if each.rule in ("net.literal", "net.dynamic")]
        self._allowed = [_HOSTS.clean(each.value) for each in allowed]
        self.any_allowed_at = next((e.site for e in allowed if _HOSTS.is_vague(e.value)), None)
        """An `allow` comment for any host. The kernel cannot tell that line's connections apart."""
        self._loaded: dict[str, str] = {}
        with suppress(PortlintError):
            # What a program loads for itself is not in the environment that the observer can read.
            self._loaded = read_env_file(folder / ".env")

    def variables_for(self, names: tuple[str, ...], port: int, seen: tuple[str, ...]) -> list[str]:
        """Those that point to a peer, given the ones that were `seen` to."""
        return list(dict.fromkeys((*seen, *variables_pointing_to(names, port, self._loaded))))

    def is_undeclared(self, contact: Contact) -> bool:
        variables = self.variables_for(contact.names, contact.port, contact.sources)
        return not (
            self.any_allowed_at
            or any(map(self._contract.env.covers, variables))
            or any(map(self._contract.hosts.covers, contact.names))
            or any(_HOSTS.covers(each, name) for each in self._allowed for name in contact.names)
        )
