"""Keeps an entry that would allow too much out of the changes that settle a problem."""

from portlint.api.rules import Problem, comment_for
from portlint.contract import DYNAMIC, GRAMMARS, Change, Contract
from portlint.contract.breadth import Breadth
from portlint.contract.edit import quote
from portlint.model.records import Finding

_PLACEHOLDERS = {"env": "NAME", "hosts": "HOST", "writes": "PATH"}


def without_wide_entry(
    problem: Problem, finding: Finding, contract: Contract, breadth: Breadth, *, is_error: bool
) -> Problem:
    """A use that only a wide entry would settle stays a warning.

    A host or a write is that only once the contract admits to such uses, with `<dynamic>`. So the
    first one to appear still fails the check.
    """
    change = problem.change
    if not change or change.action != "add" or change.kind not in GRAMMARS:
        return problem
    kind, excess = change.kind, breadth.excess(change.kind, change.value)
    if not excess or problem.severity == "note":
        return problem
    if "*" in finding.value:
        remedy = f"name it with {comment_for(finding, f'assume {kind} {_PLACEHOLDERS[kind]}')}"
    else:
        remedy = "write to a folder of its own"
    advice = f"{quote(change.value)} would also allow {excess}, so {remedy}"
    is_admitted = any(entry.value == DYNAMIC for entry in contract.entries(kind))
    if is_admitted or not is_error or kind == "env":
        advice += ", or add that entry by hand"
        return problem._replace(help=advice, change=None, severity="warning")
    advice += f', or add "{DYNAMIC}" to "{kind}" to make this a warning'
    return problem._replace(help=advice, change=Change("add", kind, DYNAMIC))
