"""The verdict `silenced`: what the check would still object to, but for something new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from portlint.commands.check.pairing import unpaired
from portlint.commands.diff.records import Change
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS, PACKAGES, uses
from portlint.judge import at_least
from portlint.model.records import Finding
from portlint.model.results import Diagnostic

_Hidden = Iterator[tuple[Finding | Diagnostic, str]]


def silences(before: Version, after: Version) -> Iterator[Change]:
    hidden: defaultdict[tuple[str, str], list[tuple[Finding | Diagnostic, str]]] = defaultdict(list)
    for find in (_by_allow, _by_assume, _by_acceptance, _by_external, _by_settings, _by_scope):
        for item, cause in find(before, after):
            hidden[item.kind, item.value].append((item, cause))
    for (kind, value), items in hidden.items():
        causes = "; ".join(dict.fromkeys(cause for _, cause in items))
        yield Change("silenced", kind, value, causes, after.places(item.site for item, _ in items))


def _by_allow(before: Version, after: Version) -> _Hidden:
    old, new = before.verdict.silenced, after.verdict.silenced
    for item in unpaired(before.project, old, after.project, new)[1]:
        for directive in after.verdict.directives:
            comment = directive.comment
            is_here = comment.first_line <= item.site.line <= comment.last_line
            if is_here and (comment.site.file, directive.subject) == (item.site.file, item.rule):
                yield item, f"by `{directive.text}`: {directive.reason}"


def _by_assume(before: Version, after: Version) -> _Hidden:
    new = _assumed(after)
    for item in unpaired(before.project, _assumed(before), after.project, new)[1]:
        yield item, new[item]


def _assumed(version: Version) -> dict[Finding, str]:
    """The findings whose place an `assume` took, each with that comment."""
    replaced = sorted({*version.inventory.findings} - {*version.verdict.findings}, key=_position)
    found = {}
    for directive in (each for each in version.verdict.directives if each.verb == "assume"):
        kind, site = directive.subject, directive.comment.site
        here = [*filter(directive.speaks_for, uses(replaced, kind))]
        # With no finding, the comment vouches for a use that analysis cannot see.
        for finding in here or [Finding(site, kind, "", "*")]:
            found[finding] = f"by `{directive.text}`: {directive.reason}"
    return found


def _position(finding: Finding) -> tuple[object, ...]:
    return finding[:4]


def _by_acceptance(before: Version, after: Version) -> _Hidden:
    old, new = _accepted(before), _accepted(after)
    for spot in unpaired(before.project, old, after.project, new)[1]:
        what = "a package whose needs are not known" if spot.kind == PACKAGES else "a blind spot"
        yield from ((each, f"{what}, accepted under `unresolved`") for each in new[spot])


def _accepted(version: Version) -> dict[Finding, Sequence[Finding | Diagnostic]]:
    """Each accepted blind spot as one finding at its cause, with the uses that it hides."""
    found: dict[Finding, Sequence[Finding | Diagnostic]] = {
        Finding(each.site, each.kind, each.rule, each.value): [each]
        for each in version.verdict.diagnostics
        if each.accepted and each.kind == PACKAGES
    }
    if acceptance := version.verdict.blind_spots:
        for spot in acceptance.accepted():
            found[Finding(spot.cause, spot.kind, "", "*")] = acceptance.spots[spot]
    return found


def _by_external(before: Version, after: Version) -> _Hidden:
    for kind in GRAMMARS:
        marked = {entry.value for entry in before.contract.entries(kind) if entry.external}
        for entry in after.unused(kind):
            if entry.external and entry.value not in marked:
                subject = Finding(entry.site, kind, "contract.unused", entry.label)
                yield subject, f"by `external`: {entry.reason}"


def _by_settings(before: Version, after: Version) -> _Hidden:
    """Judges today's code and contract under the earlier settings."""
    settings = after.project.settings._replace(env_readers=before.project.settings.env_readers)
    project = after.project._replace(settings=settings)
    checker = after.checker._replace(severities=before.checker.severities, project=project)
    contract = after.contract._replace(ambient_env=before.contract.ambient_env)
    today = {(each.site, each.rule, each.value): each for each in after.verdict.diagnostics}
    was, now = before.project.settings.fail_on, after.project.settings.fail_on
    for item in checker.judge(after.inventory, contract).diagnostics:
        level = after.checker.severities.of(item.rule, item.site.file)
        if not at_least(level, item.severity):
            yield item, f"`{item.rule}` was lowered from {item.severity} to {level}"
        elif (item.site, item.rule, item.value) not in today:
            setting = "env-readers" if item.rule == "env.scattered" else "ambient-env"
            yield item, f"by the `{setting}` setting"
        elif at_least(item.severity, was) and not at_least(level, now):
            yield item, f"`fail-on` was raised from {was} to {now}"


def _by_scope(before: Version, after: Version) -> _Hidden:
    scanned = set(after.inventory.files)
    # What the check would not have objected to, and still sees elsewhere, is not hidden.
    visible = {(each.kind, each.value) for each in after.verdict.findings}
    for item in after.out_of_sight:
        is_ambient = item.kind == "env" and after.contract.ambient_env.covers(item.value)
        is_off = before.checker.severities.of(item.rule, item.site.file) == "off"
        if is_ambient or is_off or ((item.kind, item.value) in visible and after.entries_for(item)):
            continue
        if item.site.file in scanned:
            yield item, "the new settings keep the analysis from seeing it"
        else:
            yield item, "the settings now exclude its file"
