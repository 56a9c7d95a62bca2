"""Reads, matches and edits runtime.contract.json."""

from portlint.contract.model import (
    GRAMMARS,
    PACKAGES,
    POLICY_KINDS,
    UNRESOLVED,
    Change,
    Contract,
    Entries,
    Entry,
    Policy,
    accepting,
)
from portlint.contract.parse import parse_contract
from portlint.contract.paths import DYNAMIC
from portlint.contract.propose import entry_for
from portlint.contract.usage import families, uses

__all__ = [
    "DYNAMIC",
    "GRAMMARS",
    "PACKAGES",
    "POLICY_KINDS",
    "UNRESOLVED",
    "Change",
    "Contract",
    "Entries",
    "Entry",
    "Policy",
    "accepting",
    "entry_for",
    "families",
    "parse_contract",
    "uses",
]
