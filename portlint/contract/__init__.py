"""Reads, matches and edits runtime.contract.json."""

from portlint.contract.model import GRAMMARS, POLICY_KINDS, Change, Contract, Entries, Entry, Policy
from portlint.contract.parse import parse_contract
from portlint.contract.paths import DYNAMIC
from portlint.contract.propose import entry_for
from portlint.contract.usage import families, uses

__all__ = [
    "DYNAMIC",
    "GRAMMARS",
    "POLICY_KINDS",
    "Change",
    "Contract",
    "Entries",
    "Entry",
    "Policy",
    "entry_for",
    "families",
    "parse_contract",
    "uses",
]
