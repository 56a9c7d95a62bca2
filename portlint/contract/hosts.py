"""The grammar of `hosts`."""

import re
from collections.abc import Iterable

from portlint.contract.grammar import Grammar
from portlint.contract.wildcards import matches, overlap

_AUTHORITY = re.compile(r"(?:[^/@]*//)?(?:[^/]*@)?([^/?#]*)")
_VARIABLE = re.compile(r"\$\{\w+\}")
_LOOPBACK = re.compile(r"(?:::ffff:)?127(?:\.[\d*]+){1,3}|[0:]+:0*1|(?:.+\.)?localhost")
_STORE = re.compile(
    r"database|postgres|sql|mongo|redis|valkey|cache|amqp|rabbit|kafka|broker|db(?![a-z])"
    r"|(?<![a-z])(?:pg|rds|mq)(?:host)?(?![a-z])"
)
# A deployment's own machines, whose names need not say what they are.
_PRIVATE = re.compile(r"[^.]+|[\d.*]+|\*.*|.*\.(?:internal|local|localhost|lan|svc|corp|consul)")


class HostGrammar(Grammar):
    def clean(self, text: str) -> str:
        if _VARIABLE.fullmatch(text.strip()):
            return text.strip()  # a variable's name keeps its case
        authority = _AUTHORITY.match(super().clean(text).lower())
        host = authority[1].strip() if authority else ""
        if host.startswith("["):
            host = host[1:].partition("]")[0]
        if host.count(":") == 1:  # more than one is an IPv6 address
            host = host.partition(":")[0]
        return " ".join(host.split()).lstrip("[ ").rstrip(". ")

    def is_vague(self, value: str) -> bool:
        fixed = [label for label in re.split("[.:]", value) if label and "*" not in label]
        return not value or ("*" in value and len(fixed) < 2 and not _LOOPBACK.fullmatch(value))

    def covers(self, entry: str, value: str) -> bool:
        return entry in self.exact_entries(value) or matches(entry, value, at_least=1)

    def could_cover(self, entry: str, value: str) -> bool:
        return self.covers(entry, value) or ("*" in value and overlap(entry, value))

    def could_be(self, known: str, unknown: str) -> bool:
        """`${NAME}` is wherever a variable points: anywhere, unless it is named for a store."""
        if not unknown.startswith("${"):
            return overlap(known, unknown)
        return not _STORE.search(unknown.lower()) or bool(
            _STORE.search(known) or _PRIVATE.fullmatch(known)
        )

    def exact_entries(self, value: str) -> Iterable[str]:
        return {value, "localhost"} if _LOOPBACK.fullmatch(value) else (value,)
