"""The verdicts on the code's uses: removed, unresolved, introduced, declared and undeclared."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from portlint.commands.check.fates import Fates
from portlint.commands.check.pairing import unpaired
from portlint.commands.diff.changed import changed_terms
from portlint.commands.diff.records import Change, Verdict
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS, POLICY_KINDS, uses
from portlint.model.records import Finding
from portlint.model.spelling import first_few
from portlint.report.wording import CAUSES

# These have no value that an entry could name, so the value alone would puzzle the reader.
_DESCRIPTIONS = {
    "env.whole": "the whole environment",
    "env.dump": "the whole environment, put into the output",
    "net.port": "a hard-coded port",
    "net.mention": "a mention in prose",
    "fs.machine-path": "a path on one person's machine",
}
_NEED_NO_ENTRY = ("cloud", "programs")


class _Use(NamedTuple):
    """What makes two findings one assumption, wherever they stand."""

    kind: str
    value: str
    injected: bool


def changed_uses(before: Version, after: Version) -> Iterator[Change]:
    old, new = _by_use(before, after), _by_use(after, before)
    steps = {use: _step(use, before, old[use], after, new[use]) for use in sorted({*old, *new})}
    unknowns = [each for _, came in steps.values() for each in came if "*" in each.value]
    fates = Fates(
        before.project, before.assumptions, after.project, after.assumptions, after.inventory.files
    )
    for use, (gone, came) in steps.items():
        injected, direct = use._replace(injected=True), use._replace(injected=False)
        if gone and not any(map(after.could_not_read, gone)):
            if not use.injected and new[injected]:
                yield _change("removed", before, gone, "now only injected")
            # Calling it directly is no deletion, and a link that had no entry was no assumption.
            elif not (use.injected and new[direct]) and not _is_idle_link(gone, before):
                yield from _departure(gone, fates, before, after, _doubt(use, unknowns, after))
        came = [each for each in came if not before.could_not_see(each)]
        is_upgrade = use.injected and old[direct] and came and after.entries_for(came[0])
        if came and not is_upgrade and not _is_idle_link(came, after):
            yield _arrival(came, before, after)
        elif not came and old[use] and new[use]:
            yield from _redeclared(old[use], new[use], before, after)
            seen = [each for each in new[use] if not before.could_not_see(each)]
            yield from changed_terms(before, old[use], after, seen) if seen else ()


def _by_use(version: Version, other: Version) -> defaultdict[_Use, list[Finding]]:
    found = defaultdict(list)
    for each in version.assumptions:
        if any(_matters(each, side) for side in (version, other)):
            found[_Use(each.kind, each.value, each.injected)].append(each)
    return found


def _matters(finding: Finding, version: Version) -> bool:
    if finding.kind in _NEED_NO_ENTRY:  # Their rules are off, so that `check` does not list them.
        return True
    if finding.kind in ("env", "hosts"):
        name = finding.value.removeprefix("${").removesuffix("}")
        is_variable = finding.kind == "env" or name != finding.value
        if is_variable and version.contract.ambient_env.covers(name):
            return False
    is_on = version.checker.severities.of(finding.rule, finding.site.file) != "off"
    return is_on or version.checker.rulebook.infos[finding.rule].severity != "off"


def _step(
    use: _Use, before: Version, old: list[Finding], after: Version, new: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that went, and those that came."""
    if not (old and new):
        return old, new
    is_vague = use.kind in GRAMMARS and before.contract.entries(use.kind).is_vague(use.value)
    if is_vague or (use.kind == "cloud" and "*" in use.value):
        # Each unknown value may be a different one, so one more is a new use. One fewer proves
        # nothing: the calls may have been gathered into a helper.
        return [], unpaired(before.project, old, after.project, new)[1]
    return [], []


def _is_idle_link(findings: list[Finding], version: Version) -> bool:
    return all(each.contact == "link" and not version.entries_for(each) for each in findings)


def _departure(
    gone: list[Finding], fates: Fates, before: Version, after: Version, doubt: str
) -> Iterator[Change]:
    """The verdict on a value that is no longer found."""
    if before.is_assumed(gone[0]):  # the comment was its only source
        yield _change("removed", before, gone, _entry_fate(gone, before, after), doubt)
        return
    outcomes = [fates.of(each) for each in gone]
    if lost := [each for each in outcomes if each.outcome == "unresolved"]:
        successor = next(filter(None, (each.successor for each in lost)), None)
        change = _change("unresolved", before, gone, _how_lost(successor, after))
        yield change._replace(places=after.places(each.site for each in lost))
    elif replaced := [each for each in outcomes if each.outcome == "replaced"]:
        now = first_few({f"`{each.successor.value}`": 0 for each in replaced if each.successor}, 2)
        change = _change("changed", before, gone, f"the same code now gives {now}")
        yield change._replace(places=after.places(each.site for each in replaced), entry="")
    elif all(each.outcome == "gone" for each in outcomes):
        other = next(filter(None, (each.successor for each in outcomes)), None)
        notes = (_entry_fate(gone, before, after), f"now `{other.value}`" if other else doubt)
        change = _change("removed", before, gone, *notes)
        yield change._replace(places=before.places(each.site for each in outcomes))


def _how_lost(successor: Finding | None, after: Version) -> str:
    if successor is None:
        return "the analysis no longer finds it there"
    if successor.cause is None:
        return f"now `{successor.value}`"
    (place,) = after.places([successor.cause.site])
    return f"now `{successor.value}`: not known past `{place.file}:{place.line}`"


def _entry_fate(gone: list[Finding], before: Version, after: Version) -> str:
    kind = gone[0].kind
    kept = [label for key, label in after.entries_for(gone[0]) if key == kind]
    if not kept:
        had_entry = any(key == kind for key, _ in before.entries_for(gone[0]))
        return "its entry went with it" if had_entry else ""
    if kind in POLICY_KINDS:
        is_idle = not any(each.kind == kind for each in after.assumptions)
    else:
        is_idle = any(entry.label == kept[0] for entry in after.unused(kind))
    return f"the entry `{kept[0]}` " + ("was left behind" if is_idle else "has other uses")


def _doubt(use: _Use, unknowns: Iterable[Finding], after: Version) -> str:
    """Making a value too hard to work out must not pass for deleting it."""
    for each in unknowns:
        could_be = each.kind == use.kind and each.rule not in _DESCRIPTIONS and "*" not in use.value
        if could_be and each.value.strip("*") in use.value:
            (place,) = after.places([each.site])
            return f"unless it is the new `{each.value}` at `{place.file}:{place.line}`"
    return ""


def _arrival(came: list[Finding], before: Version, after: Version) -> Change:
    if came[0].kind in _NEED_NO_ENTRY:
        return _change("introduced", after, came)
    if bare := _without_entry(came, after):
        return _change("undeclared", after, bare, _why_unknown(bare, after))
    example = next(each for each in came if after.entries_for(each))
    entries = after.entries_for(example)
    # An `assume` comment that names an old unknown brings no new use.
    raw = {each.value for each in after.inventory.findings if each.site == example.site}
    if example.value not in raw and raw & {each.value for each in before.inventory.findings}:
        return _change("declared", after, came, "named in an `assume` comment")
    if kept := [entry for entry in entries if entry in before.entries_for(example)]:
        return _change("introduced", after, came, f"under the existing entry `{kept[0][1]}`")
    return _change("introduced", after, came, _under(example, after))


def _why_unknown(findings: list[Finding], version: Version) -> str:
    causes = sorted({each.cause for each in findings if each.cause})
    notes = (
        f"`{place.file}:{place.line}`: {CAUSES[cause.kind]}"
        for cause in causes
        for place in version.places([cause.site])
    )
    return first_few(dict.fromkeys(notes), 2)


def _redeclared(
    old: list[Finding], new: list[Finding], before: Version, after: Version
) -> Iterator[Change]:
    was_bare, bare = _without_entry(old, before), _without_entry(new, after)
    if _is_idle_link(new, after):
        return
    if was_bare and not bare:
        example = next(each for each in new if after.entries_for(each))
        yield _change("declared", after, new, _under(example, after))
    elif bare and not was_bare and bare[0].rule != "fs.dynamic":  # any entry stands for <dynamic>
        yield _change("undeclared", after, bare, "an old use that its entry no longer covers")


def _without_entry(findings: list[Finding], version: Version) -> list[Finding]:
    # A write to a personal path is two findings at one site, and an entry answers only one.
    answered = {each.site for each in findings if version.entries_for(each)}
    return [each for each in findings if each.site not in answered]


def _under(finding: Finding, version: Version) -> str:
    _, label = version.entries_for(finding)[0]
    return "" if label.rstrip("/") == finding.value else f"under `{label}`"


def _change(verdict: Verdict, version: Version, found: Sequence[Finding], *notes: str) -> Change:
    first = next(iter(uses(found, found[0].kind)), found[0])
    what = "an injection point" if first.injected else _DESCRIPTIONS.get(first.rule, "")
    scope = "only in `dev` code" * all(each.dev for each in found)
    detail = "; ".join(filter(None, (what, *notes, scope)))
    places = version.places(each.site for each in found)
    return Change(verdict, first.kind, first.value, detail, places, entry=version.row_for(first))
