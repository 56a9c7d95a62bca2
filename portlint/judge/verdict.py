"""Applies directives, rules and severities to an inventory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from portlint.api.rules import Directive, FindingRule, Problem, ProjectRule, Survey
from portlint.contract import Change, Contract, Entry
from portlint.contract.breadth import Breadth
from portlint.contract.propose import Excess
from portlint.contract.usage import unread_files
from portlint.judge.blind_spots import Acceptance, BlindSpot, Past, blind_spot_of
from portlint.judge.directives import Instruction, allowing_anywhere, parse_directive, places_of
from portlint.judge.settle import apply_assumptions, settle
from portlint.judge.severities import Severities
from portlint.judge.wide_entries import without_wide_entry
from portlint.model.errors import PortlintError
from portlint.model.records import Finding, Inventory, Site
from portlint.model.results import Diagnostic
from portlint.rulebook import Rulebook


class Verdict(NamedTuple):
    """What a contract makes of an inventory. Everything is sorted by site."""

    findings: tuple[Finding, ...]
    """With assumed values in place. Those whose rule is off are still here."""
    diagnostics: tuple[Diagnostic, ...]
    """With no fixes yet: see `with_fixes`."""
    changes: Mapping[Diagnostic, Change]
    directives: tuple[Instruction, ...]
    """Those that took effect."""
    silenced: tuple[Diagnostic, ...]
    """What `allow` comments hid."""
    excess: Excess = lambda kind, entry: None
    """What a new entry would allow beyond the needs of these findings."""
    blind_spots: Acceptance | None = None


class Surroundings(NamedTuple):
    """What the judge may ask about the project's files, beyond those that were analysed."""

    shipped: Callable[[], Sequence[str]]
    may_be_needed: Callable[[str, Entry], bool]
    past: Past
    may_read_env: Callable[[str], object] | None = None


def judge(
    inventory: Inventory,
    contract: Contract,
    rulebook: Rulebook,
    severities: Severities,
    surroundings: Surroundings,
    uncovered: Iterable[tuple[str, tuple[str, ...]]] = (),
) -> Verdict:
    """Judge findings from anywhere: the engine's, or those observed in a running program."""
    instructions = [parse_directive(comment, rulebook.rules) for comment in inventory.comments]
    settled, used = apply_assumptions(
        [settle(finding) for finding in inventory.findings],
        [each for each in instructions if each.verb == "assume"],
    )
    findings = tuple(sorted(dict.fromkeys(settled), key=_order))
    allows: defaultdict[tuple[str, str], list[Instruction]] = defaultdict(list)
    for each in instructions:
        if each.verb == "allow":
            allows[each.comment.site.file, each.subject].append(each)

    raised: dict[Diagnostic, Change | None] = {}
    silenced = []
    survey = Survey(contract, findings, (), inventory.unreadable, tuple(uncovered), inventory.files)
    survey = survey._replace(may_read_env=surroundings.may_read_env)
    services = inventory.deployment.services if inventory.deployment else ()
    homes = (each.home.rstrip("/") for each in services if each.home)
    breadth = Breadth(findings, inventory.files, surroundings.shipped, homes)
    standing: list[tuple[str, Finding, Problem, BlindSpot | None]] = []
    spots: defaultdict[BlindSpot, list[Finding]] = defaultdict(list)
    for rule_id, finding, found in _finding_problems(survey, rulebook):
        severity = severities.of(rule_id, finding.site.file, found.severity)
        if severity == "off":  # It must stay off, and not become a warning about a wide entry.
            problem = found
        else:
            is_error = severity == "error"
            problem = without_wide_entry(found, finding, contract, breadth, is_error=is_error)
        nearby = (a for site in places_of(finding) for a in allows.get((site.file, rule_id), ()))
        if allowing := [allow for allow in nearby if allow.speaks_for(finding)]:
            used.update(allowing)
            silenced.append(_diagnose(rule_id, problem, finding, severities))
            continue
        is_open = severity != "off" and not problem.change
        spot = blind_spot_of(rule_id, finding, is_wide=problem != found) if is_open else None
        standing.append((rule_id, finding, problem, spot))
        if spot:
            spots[spot].append(finding)

    acceptance = Acceptance(spots, contract.unresolved, surroundings.past)
    for rule_id, finding, problem, spot in standing:
        judged = acceptance.judged(spot, problem) if spot else problem
        diagnostic = _diagnose(rule_id, judged, finding, severities)
        # What the evidence makes a mere note needs no entry, so `init` writes none.
        is_excused = judged.severity == diagnostic.severity == "note"
        raised[diagnostic] = None if is_excused else judged.change

    survey = survey._replace(
        deployment=inventory.deployment or survey.deployment,
        reach=inventory.reach or survey.reach,
        unread=tuple(unread_files(inventory)),
        may_be_needed=surroundings.may_be_needed,
        packages=inventory.packages,
        outdated=inventory.outdated,
        spare=+acceptance.spare,
    )
    top_of_contract = contract.document.site(0, 0)
    # The rules about comments come last, when it is known which ones were used.
    for rule_id, rule in sorted(rulebook.rules.items(), key=lambda r: r[0].startswith("comment.")):
        if isinstance(rule, ProjectRule):
            directives = (
                Directive(i.comment.site, i.text, i.fault, i in used) for i in instructions
            )
            survey = survey._replace(directives=tuple(directives))
            subject = Finding(top_of_contract, rule_id.partition(".")[0], rule_id, "")
            for problem in _run(rule_id, partial(rule.check, survey)):
                diagnostic = _diagnose(rule_id, problem, subject, severities)
                if allowing := allowing_anywhere(diagnostic, instructions):
                    used.update(allowing)
                    silenced.append(diagnostic)
                else:
                    raised[diagnostic] = problem.change

    # One read can be two findings, as when two callers give it different defaults.
    distinct = {
        (_order(each), each.why): each for each in reversed(raised) if each.severity != "off"
    }
    return Verdict(
        findings,
        diagnostics=tuple(distinct[key] for key in sorted(distinct)),
        changes={each: change for each in distinct.values() if (change := raised[each])},
        directives=tuple(each for each in instructions if each in used),
        silenced=tuple(silenced),
        excess=breadth.excess,
        blind_spots=acceptance,
    )


def _order(item: Finding | Diagnostic) -> tuple[Site, str, str]:
    return item.site, item.rule, item.value


def _finding_problems(survey: Survey, rulebook: Rulebook) -> Iterator[tuple[str, Finding, Problem]]:
    @cache
    def context(rule: FindingRule) -> tuple[object, ...]:
        return (rule.context(survey),) if rule.context else ()

    def check(rule: FindingRule, finding: Finding) -> Iterable[Problem]:
        return rule.check(finding, survey.contract, *context(rule))

    judges: dict[str, list[FindingRule]] = {rule_id: [] for rule_id in rulebook.rules}
    for rule in (each for each in rulebook.rules.values() if isinstance(each, FindingRule)):
        for judged in rule.judges:
            if judged not in judges:
                raise PortlintError(
                    f"the rule `{rule.info.id}` judges `{judged}`, which is no rule"
                )
            judges[judged].append(rule)
    for finding in survey.findings:
        if finding.rule not in judges:
            place = f"{finding.site.file}:{finding.site.line}"
            raise PortlintError(f"{place}: no module declares the rule `{finding.rule}` found here")
        for rule in judges[finding.rule]:
            for problem in _run(rule.info.id, partial(check, rule, finding)):
                yield rule.info.id, finding, problem


def _run(rule_id: str, check: Callable[[], Iterable[Problem]]) -> list[Problem]:
    try:
        problems = list(check() or ())
        if not all(isinstance(problem, Problem) for problem in problems):
            raise TypeError("it yielded something that is not a Problem")
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise PortlintError(f"the rule `{rule_id}` failed: {cause}") from error
    return problems


def _diagnose(rule: str, problem: Problem, finding: Finding, severities: Severities) -> Diagnostic:
    site = problem.site or finding.site
    severity = severities.of(rule, site.file, problem.severity)
    return Diagnostic(
        site,
        rule,
        severity="note" if problem.doubtful and severity != "off" else severity,
        kind=problem.kind or finding.kind,
        value=problem.value or finding.value,
        why=problem.why,
        help=problem.help,
        trace=problem.trace or finding.trace,
        cause=finding.cause,
        accepted=problem.accepted,
    )
