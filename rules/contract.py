"""Rules about the contract's own entries."""

from collections.abc import Iterator

from portlint.api import Change, Entry, Problem, Survey, about_entry, accepting, project_rule, uses

_UNUSED = {"env": "nothing reads", "hosts": "nothing connects to", "writes": "nothing writes to"}
_NARROWER = {
    "env": "name the variables, or use a pattern with a fixed part, such as `APP_*`",
    "hosts": "name the hosts, or fix at least two labels, as in `*.example.org`",
    "writes": "name the folders that are written",
}


@project_rule("contract.unused", severity="warning")
def unused(survey: Survey) -> Iterator[Problem]:
    """The contract declares something that no code uses.

    A stale entry grants access for nothing, and hides the next real use from review. Remove it, or
    run `portlint update --prune`. If a dependency uses it or configuration supplies it, mark it
    `"external": true` with a `"reason"`. An entry that a partly known value could match counts as
    used. One that a lost value could match is only a note, and so is a host that an unknown or
    configured destination could be. An entry that a file outside the scan spells is kept. The rule
    is withheld when a source or deployment file could not be read, or a start-up script followed.

    It also fires on a count or a package under `"unresolved"` whose blind spot is gone, since a new
    one could take its place unseen.
    """
    if survey.unread:
        return
    for kind in _UNUSED:
        yield from _unused_entries(kind, survey)
    for kind in ("clock", "random"):
        yield from _unused_policy(kind, survey)
    yield from _gone_blind_spots(survey)


@project_rule("contract.broad", severity="error")
def broad(survey: Survey) -> Iterator[Problem]:
    """An entry is so wide that it declares nothing.

    These are a variable pattern with no letter or digit, a host pattern with fewer than two fixed
    labels (`*.com`), and a path that starts at `/` or `*` with no fixed folder. Such an entry would
    turn the check off, so it covers nothing. `./` is allowed.
    """
    for kind, advice in _NARROWER.items():
        entries = survey.contract.entries(kind)
        for entry in entries:
            if entries.is_vague(entry.value):
                why = f'`{entry.label}` is too broad to be an entry of "{kind}"'
                yield about_entry(kind, entry, why, advice)


@project_rule("contract.redundant", severity="note")
def redundant(survey: Survey) -> Iterator[Problem]:
    """An entry is repeated, or another entry covers it.

    Removing it changes nothing that the contract allows. An entry under a wider one is left alone
    when it says more, with a `"reason"` or `"required"` for example.
    """
    for kind in _UNUSED:
        entries = survey.contract.entries(kind)
        for entry in entries:
            others = (each for each in entries.covering(entry.value) if _supersedes(each, entry))
            if other := next(others, None):
                verb = "repeats" if other.value == entry.value else "is covered by"
                why = f"`{entry.label}` {verb} `{other.label}` on line {other.site.line}"
                advice = "merge the two entries" if entry.is_annotated else "remove this entry"
                yield about_entry(kind, entry, why, advice, remove=not entry.is_annotated)


def _supersedes(other: Entry, entry: Entry) -> bool:
    if (other.link and not entry.link) or (other.dev and not entry.dev):
        return False  # Exports leave the other out, so this one allows more.
    if other.value != entry.value:
        return not entry.is_annotated
    if (entry.link, entry.dev) != (other.link, other.dev):
        return True
    return (not other.is_annotated, other.site) < (not entry.is_annotated, entry.site)


def _unused_entries(kind: str, survey: Survey) -> Iterator[Problem]:
    entries, findings = survey.contract.entries(kind), uses(survey.findings, kind)
    unknowns = [each for each in findings if "*" in each.value or each.rule == "net.dynamic"]
    families = [f for f in survey.findings if (f.kind, f.rule) == (kind, "env.library")]
    for entry in entries.unused(each.value for each in (*findings, *families)):
        if entry.external or entries.is_vague(entry.value) or survey.may_be_needed(kind, entry):
            continue
        why = f"{_UNUSED[kind]} `{entry.label}`"
        advice = f'remove it from "{kind}", or mark it "external" with a "reason"'
        doubtful = False
        for unknown in entries.suspects(entry, unknowns)[:1]:
            place = f"{unknown.site.file}:{unknown.site.line}"
            why += f", unless it is the unknown value at {place}"
            advice += f", or name it at {place} in a `portlint: assume {kind}` comment"
            doubtful = kind == "hosts" or (
                unknown.cause is not None and unknown.cause.kind == "lost"
            )
        yield about_entry(kind, entry, why, advice, remove=not doubtful)._replace(doubtful=doubtful)


def _unused_policy(kind: str, survey: Survey) -> Iterator[Problem]:
    policy, findings = survey.contract.policy(kind), uses(survey.findings, kind)
    if policy.mode == "system" and not findings:
        yield Problem(
            f'"{kind}" is `system`, but nothing uses it',
            f'remove "{kind}", or set it to "none"',
            Change("set", kind, "none"),
            policy.site,
            kind,
            "system",
        )
    if policy.providers is not None:
        for entry in policy.providers.unused(f"./{each.site.file}" for each in findings):
            if not entry.external:
                why = f'`{entry.label}` is a provider of "{kind}", but makes no use of it'
                yield about_entry(kind, entry, why, 'remove it from "providers"', remove=True)


def _gone_blind_spots(survey: Survey) -> Iterator[Problem]:
    unknown = {each.package for each in survey.packages}
    for (kind, name), accepted in (survey.contract.unresolved or {}).items():
        if kind == "packages":
            left, why = int(name in unknown), f"`{name}` is no longer an unknown package"
        else:
            left = accepted.number - survey.spare.get((kind, name), 0)
            why = f'`{name}` has {left} of the {accepted.number} accepted blind spots in "{kind}"'
        if left < accepted.number:
            advice = f"lower the count to {left}" if left else 'remove it from "unresolved"'
            yield Problem(why, advice, accepting(kind, name, left), accepted.site, kind, name)
