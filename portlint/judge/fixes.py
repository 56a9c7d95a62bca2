"""Gives diagnostics the edits that settle them."""

from collections.abc import Iterable, Iterator, Sequence

from portlint.contract import DYNAMIC, PACKAGES, Change, Contract
from portlint.contract.edit import Patch, plan_patches, quote
from portlint.judge.verdict import Verdict
from portlint.model.results import Diagnostic, Edit, Fix


def with_fixes(
    diagnostics: Sequence[Diagnostic], verdict: Verdict, contract: Contract
) -> Iterator[Diagnostic]:
    """Any of the fixes, or all, can be applied to the contract as it stands.

    So an edit that must not be made twice is offered only by the first diagnostic that needs it.
    """
    changes = verdict.changes
    wanted = changes_for(diagnostics, verdict, contract)
    patches = plan_patches(contract.document, wanted)
    patch_of = {change: index for index, patch in enumerate(patches) for change in patch.changes}
    offered: set[int] = set()
    for diagnostic in diagnostics:
        index = patch_of[changes[diagnostic]] if diagnostic in changes else None
        if index is None or index in offered:
            yield diagnostic
            continue
        patch = patches[index]
        if not patch.repeatable:
            offered.add(index)
        edit = Edit(contract.document.site(patch.start, patch.end), patch.text)
        yield diagnostic._replace(fix=Fix(_title(patch), (edit,)))


def changes_for(
    diagnostics: Iterable[Diagnostic], verdict: Verdict, contract: Contract
) -> set[Change]:
    """The changes that settle these diagnostics without raising another."""
    changes = {verdict.changes[each] for each in diagnostics if each in verdict.changes}
    actions = [each.action for each in changes if each.kind == "writes"]
    empties_writes = actions and actions == ["remove"] * len(contract.writes)
    if empties_writes and any(each.rule == "fs.dynamic" for each in verdict.findings):
        changes.add(Change("add", "writes", DYNAMIC))  # an empty list would promise no writes
    return changes


def _title(patch: Patch) -> str:
    change, *others = patch.changes
    if change.action == "accept" and not others:
        what = "the package" if change.under == PACKAGES else f"{change.number} in"
        if change.number:
            return f"Accept {what} {quote(change.value)} under {quote(change.kind)}"
        return f"Remove {quote(change.value)} from {quote(change.kind)}"
    if others:
        kinds = dict.fromkeys(quote(each.kind) for each in patch.changes)
        return f"Bring {', '.join(kinds)} in line with the code"
    value, kind = quote(change.value), quote(change.kind)
    return {
        "add": f"Add {value} to {kind}",
        "remove": f"Remove {value} from {kind}",
        "set": f"Set {kind} to {value}",
    }[change.action]
