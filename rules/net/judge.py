"""What the contract makes of hosts and ports."""

from collections.abc import Iterator

from portlint.api import Contract, Finding, Problem, comment_for, rule, undeclared


@rule("net.literal", severity="error")
def undeclared_host(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The code names a host that the contract does not declare.

    The program fails wherever that host cannot be reached, as behind an egress policy. Declare
    it in `"hosts"`, or take the address from a declared variable.
    """
    if not contract.hosts.covers(finding.value):
        why = f"uses the host `{finding.value}`, which the contract does not declare"
        yield undeclared(finding, why, "take the address from a variable, with no fallback")


@rule("net.dynamic", severity="note")
def unknown_destination(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A connection is made to a destination that is not known.

    The contract's list of hosts may then be incomplete. A destination that comes from a declared
    variable is fine. If you know the hosts, list them in a `portlint: assume hosts` comment.
    """
    if not (finding.value.startswith("${") and finding.value.endswith("}")):
        yield Problem(
            "connects to a destination that cannot be worked out",
            f"if the hosts are known, list them with {comment_for(finding, 'assume hosts HOST')}",
        )
    elif not contract.allows_variable(name := finding.value[2:-1]):
        yield Problem(
            f"connects to wherever `{name}` points, and the contract does not declare it",
            f'add "{name}" to "env"',
        )


@rule("net.port", severity="warning")
def fixed_port(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A listener's port is hard-coded, or falls back to a hard-coded one.

    Two copies cannot share a machine, and a platform that assigns the port will not find the
    service on it.
    """
    yield Problem(
        f"listens on the hard-coded port `{finding.value}`",
        "take the port from a variable such as PORT, with no fallback",
    )


@rule("net.mention", severity="off")
def mentioned_host(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A URL of an undeclared host stands inside prose, such as an error message.

    The program is unlikely to connect to it. Turn this on to audit every address in the source.
    """
    if not contract.hosts.covers(finding.value):
        yield Problem(
            f"mentions the host `{finding.value}`, which the contract does not declare",
            f"remove the address, or explain it with {comment_for(finding, 'allow net.mention')}",
        )
