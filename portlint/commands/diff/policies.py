"""`narrowed` for the clock and for randomness: a tighter mode, or fewer direct calls."""

from collections.abc import Iterator, Sequence

from portlint.commands.check.pairing import unpaired
from portlint.commands.diff.records import Change
from portlint.commands.diff.version import Version
from portlint.contract import POLICY_KINDS, uses
from portlint.contract.model import Policy
from portlint.model.records import Finding

_LOOSEST_FIRST = ("system", "injected", "none")


def narrowed_policies(before: Version, after: Version, known: Sequence[Change]) -> Iterator[Change]:
    for kind in POLICY_KINDS:
        old, new = before.contract.policy(kind), after.contract.policy(kind)
        # A call that the analysis has only lost sight of was not deleted.
        lost = {each.value for each in known if (each.verdict, each.kind) == ("unresolved", kind)}
        was = [each for each in _direct_calls(kind, before, after) if each.value not in lost]
        now = _direct_calls(kind, after, before)
        tightening = _tightening(old, new) if after.project.contract else ""
        if (fewer := len(was) - len(now)) > 0:
            count = f"{fewer} fewer, from {len(was)} to {len(now)}"
            gone = unpaired(before.project, was, after.project, now)[0]
            places = before.places(each.site for each in gone)
            detail = "; ".join(filter(None, (count, tightening)))
            change = Change("narrowed", kind, "direct calls", detail, places)
            yield change._replace(direct_calls=(len(was), len(now)))
        elif tightening:
            places = after.places([new.site or after.contract.document.site(0, 0)])
            yield Change("narrowed", kind, new.mode, tightening, places)


def _direct_calls(kind: str, version: Version, other: Version) -> list[Finding]:
    """Those outside the providers of both versions, so that merely listing a file deletes none."""
    providers = [each.contract.policy(kind).providers for each in (version, other)]
    calls = {
        each.site: each
        for each in uses(version.assumptions, kind)
        if not (each.injected or other.could_not_read(each))
        if not any(files and files.covers(f"./{each.site.file}") for files in providers)
    }
    return list(calls.values())


def _tightening(old: Policy, new: Policy) -> str:
    if _LOOSEST_FIRST.index(new.mode) > _LOOSEST_FIRST.index(old.mode):
        return f"the mode went from `{old.mode}` to `{new.mode}`"
    if old.mode != new.mode or new.providers is None:
        return ""
    if old.providers is None:
        return "a direct call outside its providers is now an error"
    is_within = all(old.providers.covers(each.value) for each in new.providers)
    is_same = all(new.providers.covers(each.value) for each in old.providers)
    return "its providers cover fewer files" if is_within and not is_same else ""
