"""The verdict `changed`: the same assumption, which now asks more of the machine."""

from collections.abc import Iterator

from portlint.commands.check.pairing import unpaired
from portlint.commands.confine.needs import Variable
from portlint.commands.diff.records import Change
from portlint.commands.diff.version import Version
from portlint.commands.diff.wording import listed_defaults, requirement
from portlint.contract import POLICY_KINDS, uses
from portlint.model.records import Finding

_Notes = Iterator[tuple[str, list[Finding]]]


def changed_terms(
    before: Version, old: list[Finding], after: Version, new: list[Finding]
) -> Iterator[Change]:
    """`old` and `new` are the findings of one value."""
    kind, value = new[0].kind, new[0].value
    old, new = uses(old, kind), uses(new, kind)
    if kind in POLICY_KINDS:
        direct = [each for each in new if not each.injected]
        notes = iter(
            [("a new direct call", unpaired(before.project, old, after.project, direct)[1])]
        )
    elif kind == "env" and not after.contract.env.is_vague(value):
        notes = _of_variable(old, new, *(v.variables(dev=True).get(value) for v in (before, after)))
    else:
        notes = _of_host(old, new)
    for detail, found in notes:
        if found:
            yield Change("changed", kind, value, detail, after.places(each.site for each in found))


def _of_variable(
    old: list[Finding], new: list[Finding], before: Variable | None, after: Variable | None
) -> _Notes:
    was, now = _defaults(old), _defaults(new)
    if not any(each.required for each in old) and any(each.required for each in new):
        lost = f"; its default was {listed_defaults(was)}" if was - {"*"} and not now else ""
        yield f"now required{lost}", [each for each in new if each.required]
    elif before and after and after.required > before.required:
        yield "now required, as its entry says", new
    elif before and after and not before.required and {*after.required_if} - {*before.required_if}:
        yield f"now {requirement(after)}", [each for each in new if each.required_if]
    elif was and not now and not any(each.default is None for each in old):
        yield f"its default was {listed_defaults(was)}, and now it has none", new
    # `*` may be any default, so it differs from none of them.
    if "*" not in was and (added := now - was - {"*"}):
        earlier = f"was {listed_defaults(was)}" if was else "it had none"
        found = [each for each in new if each.default in added]
        yield f"its default is now {listed_defaults(now)}; {earlier}", found


def _of_host(old: list[Finding], new: list[Finding]) -> _Notes:
    contacts = {each.contact for each in old}
    calls = [each for each in new if each.contact == "connects"]
    if contacts == {"link"}:
        doubtful = [each for each in new if each.contact != "link"]
        yield f"was only a link, and {'is' if calls else 'may be'} connected to", calls or doubtful
    elif "connects" not in contacts:
        yield "no connection to it was seen before", calls


def _defaults(findings: list[Finding]) -> set[str]:
    return {each.default for each in findings if each.default is not None}
