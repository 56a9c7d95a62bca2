"""How the entries of one list are spelled and matched."""

import re
from collections.abc import Iterable

from portlint.contract.wildcards import matches, overlap


class Grammar:
    """The grammar of `env`, which those of hosts and paths refine.

    Every method but `clean` takes clean text.
    """

    def clean(self, text: str) -> str:
        """The one spelling of everything that means the same."""
        return re.sub(r"\*+", "*", text.strip())

    def is_vague(self, value: str) -> bool:
        """Too wide to be an entry. A finding this wide counts as unknown."""
        return not value or ("*" in value and not any(map(str.isalnum, value)))

    def covers(self, entry: str, value: str) -> bool:
        """Whether the entry allows everything that the value could be."""
        return matches(entry, value)

    def could_cover(self, entry: str, value: str) -> bool:
        """Whether the entry allows something that the value could be."""
        return overlap(entry, value)

    def could_be(self, known: str, unknown: str) -> bool:
        """Whether nothing rules out that an unknown value is this one. It need be no evidence."""
        return overlap(known, unknown)

    def exact_entries(self, value: str) -> Iterable[str]:
        """Every entry without a wildcard that covers the value, so that lists can be indexed."""
        return (value,)
