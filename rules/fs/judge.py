"""What the contract makes of writes and paths."""

from collections.abc import Iterator

from portlint.api import (
    DYNAMIC,
    Change,
    Contract,
    Finding,
    Problem,
    Survey,
    comment_for,
    rule,
    undeclared,
)


@rule("fs.write", severity="error", judges=["fs.write", "fs.dynamic"])
def undeclared_write(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A file is written outside the paths that the contract allows.

    Such a write fails on a read-only or freshly built machine. Declare the path in `"writes"`, or
    write under one that is declared. An empty list promises no writes at all, so a program whose
    only writes have unknown paths declares `"<dynamic>"`.

    That entry also makes a warning of a write that only too wide an entry would cover, such as one
    to any name in the project's own folder.
    """
    if finding.rule == "fs.dynamic":
        if not contract.writes:
            yield Problem(
                "writes to an unknown path, though the contract declares no writes",
                f'add "{DYNAMIC}" to "writes"',
                Change("add", "writes", DYNAMIC),
            )
    elif not contract.writes.covers(finding.value):
        why = f"writes `{finding.value}`, which the contract does not allow"
        yield undeclared(finding, why, "write under a declared path")


@rule("fs.dynamic", severity="warning")
def unknown_path(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A file is written at a path whose root is not known.

    It cannot be shown to fall under a declared path. Build the path from a constant or a variable,
    name it in a `portlint: assume writes` comment, or explain it with `portlint: allow fs.dynamic`.
    One comment at the cause, where the path stops being known, speaks for every write under it.

    It is a note by default where the path is shown to come from outside, as from the command line.
    With `"unresolved"` in the contract, any other is a note if it is accepted, and else an error.
    """
    where = "a path that" if finding.value == "*" else f"`{finding.value}`, whose folder"
    kind = finding.cause and finding.cause.kind
    if kind == "lost":
        advice = f"name the folder with {comment_for(finding, 'assume writes PATH')}"
    else:
        advice = f"explain it with {comment_for(finding, 'allow fs.dynamic')}"
        advice = f"build the path from a constant or a variable, or {advice}"
    why = f"writes to {where} cannot be worked out"
    yield Problem(why, advice, severity="note" if kind == "input" else None)


def _service_accounts(survey: Survey) -> set[str]:
    """An image's account is commonly named for the service, or has a stand-in for a name."""
    names = {folder for file in survey.files for folder in file.split("/")[:-1]}
    return {name.replace("-", "_") for name in (*names, "user")}


@rule("fs.machine-path", severity="warning", context=_service_accounts)
def personal_path(finding: Finding, contract: Contract, accounts: set[str]) -> Iterator[Problem]:
    """A path exists only on one person's machine.

    A path under someone's home folder, such as `/home/ana/data`, fails for everyone else whether
    it is read or written, and no entry makes it portable.

    It is a note by default under `/home/user`, or a home that is named like one of the project's
    folders: that is the account of a container or a sandbox.
    """
    advice = "make the path relative to the project, or take it from a variable"
    home, account = [*finding.value.replace("-", "_").split("/"), "", ""][1:3]
    if home == "home" and account in accounts:
        yield Problem(
            f"uses `{finding.value}`, in a service's home folder", advice, severity="note"
        )
    else:
        yield Problem(f"uses `{finding.value}`, a path on one person's machine", advice)
