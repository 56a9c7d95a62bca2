"""Which findings call on the contract."""

from collections.abc import Iterable

from portlint.model.records import Finding, Inventory

# These share a kind with real uses, but no entry answers them.
_ASIDES = frozenset(
    {
        "net.port",
        "net.mention",
        "fs.machine-path",
        "clock.monotonic",
        "clock.local",
        "clock.frozen",
        "env.library",
    }
)


def uses(findings: Iterable[Finding], kind: str) -> list[Finding]:
    """The findings that the contract's `kind` key speaks for."""
    return [each for each in findings if each.kind == kind and each.rule not in _ASIDES]


def cause_of(finding: Finding) -> str:
    """`input`, `lost` or `unknown`, for a value that is not fully known."""
    return finding.cause.kind if finding.cause else "unknown"


def families(findings: Iterable[Finding]) -> list[str]:
    """The variables that libraries may look at, as patterns. They need no entry."""
    return sorted({each.value for each in findings if each.rule == "env.library"})


def unread_files(inventory: Inventory) -> list[str]:
    """The files whose needs are not all known. While there is one, no entry counts as unused.

    A service whose start-up could not be followed to its end is named by the file that has it.
    """
    files = [each.site.file for each in inventory.unreadable]
    if deployment := inventory.deployment:
        files += (each.site.file for each in deployment.unreadable)
        files += deployment.skipped
        files += (each.site.file for each in deployment.services if not each.is_followed)
    return list(dict.fromkeys(files))
