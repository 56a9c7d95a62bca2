"""What the contract makes of hosts and ports."""

from collections.abc import Iterator

from portlint.api import Change, Contract, Finding, Problem, Survey, comment_for, rule, undeclared


@rule("net.literal", severity="error")
def undeclared_host(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The code names a host that the contract does not declare.

    The program fails wherever that host cannot be reached, as behind an egress policy. Declare
    it in `"hosts"`, or take the address from a declared variable.

    A URL that is only shown, sent to a browser or stored as a label is a link: it needs no entry,
    and is a note by default. Where that cannot be shown, an entry can say so with `"link": true`.
    No export opens such a host, and a call that connects to it is an error.

    A partly known host that only too wide an entry would cover is a warning by default once
    `"hosts"` has the entry `"<dynamic>"`.
    """
    host, entries = finding.value, contract.hosts.covering(finding.value)
    if entries:
        if finding.contact == "connects" and all(entry.link for entry in entries):
            yield Problem(
                f"connects to `{host}`, which the contract declares only as a link",
                f'drop "link" from the entry for "{entries[0].label}", or do not connect to it',
            )
    elif finding.contact == "link":
        yield Problem(
            f"links to `{host}`, which the contract does not declare",
            f'a link needs no entry; to list it, add {_as_link(host)} to "hosts"',
            Change("add", "hosts", host, marks=("link",)),
            severity="note",
        )
    elif finding.contact == "connects":
        why = f"connects to `{host}`, which the contract does not declare"
        yield undeclared(finding, why, "take the address from a variable, with no fallback")
    else:
        why = f"uses the host `{host}`, which the contract does not declare"
        yield undeclared(finding, why, f"{_as_link(host)} if the program never connects to it")


def _as_link(host: str) -> str:
    return f'{{"value": "{host}", "link": true}}'


def _stray_hosts(survey: Survey) -> dict[str, Finding]:
    """For each file, a bare host name that is declared nowhere and was followed to no call."""
    return {
        each.site.file: each
        for each in survey.findings
        if (each.rule, each.contact) == ("net.mention", "unknown")
        if not survey.contract.hosts.covers(each.value)
    }


@rule("net.dynamic", severity="note", context=_stray_hosts)
def unknown_destination(
    finding: Finding, contract: Contract, strays: dict[str, Finding]
) -> Iterator[Problem]:
    """A connection is made to a destination that is not known.

    The contract's list of hosts may then be incomplete. A destination that comes from a declared
    variable is fine. If you know the hosts, list them in a `portlint: assume hosts` comment.

    It is a warning by default where the destination was known, and portlint lost track of it,
    or where the same file holds a host's name that could be followed to no call.
    With `"unresolved"` in the contract, it is a note if it is accepted, and else an error.
    """
    if finding.contact == "link":
        return
    places = (each.site.file for each in (finding, finding.cause) if each)
    stray = next(filter(None, map(strays.get, places)), None)
    if stray and finding.value == "*":
        yield Problem(
            f"connects to a destination that cannot be worked out, and may be `{stray.value}`",
            f"if so, say so with {comment_for(finding, f'assume hosts {stray.value}')}",
            severity="warning",
        )
    elif not (finding.value.startswith("${") and finding.value.endswith("}")):
        yield Problem(
            "connects to a destination that cannot be worked out"
            if finding.contact == "connects"
            else f"uses the host `{finding.value}`, which cannot be worked out",
            f"if the hosts are known, list them with {comment_for(finding, 'assume hosts HOST')}; "
            "if any host may come, say why with `allow net.dynamic` in such a comment",
            severity="warning" if finding.cause and finding.cause.kind == "lost" else None,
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
    service on it. A port that a variable can change is a note by default.
    """
    if "fallback" in finding.traits:
        why = f"listens on the port `{finding.value}` unless a variable gives another"
        yield Problem(why, "drop the fallback if the port must always be given", severity="note")
    else:
        why = f"listens on the hard-coded port `{finding.value}`"
        yield Problem(why, "take the port from a variable such as PORT")


@rule("net.mention", severity="off")
def mentioned_host(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """An undeclared host is named in prose, such as an error message, or on its own.

    The program is unlikely to connect to it. Turn this on to audit every address in the source.
    """
    if not contract.hosts.covers(finding.value):
        yield Problem(
            f"mentions the host `{finding.value}`, which the contract does not declare",
            f"remove the address, or explain it with {comment_for(finding, 'allow net.mention')}",
        )
