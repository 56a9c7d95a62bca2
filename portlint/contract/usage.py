"""Which findings call on the contract."""

from collections.abc import Iterable

from portlint.model.records import Finding

# These share a kind with real uses, but no entry answers them.
_ASIDES = frozenset(
    {"net.port", "net.mention", "fs.machine-path", "clock.monotonic", "clock.local"}
)


def uses(findings: Iterable[Finding], kind: str) -> list[Finding]:
    """The findings that the contract's `kind` key speaks for."""
    return [each for each in findings if each.kind == kind and each.rule not in _ASIDES]
